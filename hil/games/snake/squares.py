"""The field's cells as the numbers 0 to 255, row by row, so that a path fits in `bytes`."""

from __future__ import annotations

from hil.games.grid import Cell, neighbours

SIZE = 16
CELLS: tuple[Cell, ...] = tuple((x, y) for y in range(SIZE) for x in range(SIZE))
SQUARE_OF: dict[Cell, int] = {cell: square for square, cell in enumerate(CELLS)}

ADJACENT: tuple[tuple[int, ...], ...] = tuple(
    tuple(SQUARE_OF[near] for near in neighbours(cell) if near in SQUARE_OF) for cell in CELLS
)
# As on a chessboard. Every step changes colour, which limits how long a path can be.
COLOUR = bytes((x + y) % 2 for x, y in CELLS)
