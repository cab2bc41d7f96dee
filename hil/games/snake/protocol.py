"""The Snake Solver page's reports and pace."""

from __future__ import annotations

from enum import IntEnum

from hil.games.grid import Cell

RESET_PAUSE_US = 30_000
ROCK_PAUSE_US = 10_000
TICK_US = 100_000
REST_US = 2_500_000


class Command(IntEnum):
    """To the board."""

    START = 0x01
    TICK = 0x02
    ROCK = 0x03
    RESET = 0x05


DIR = 0x10
"""The board's one answer."""

RIGHT: Cell = (1, 0)
HEADINGS: dict[Cell, str] = {RIGHT: "right", (-1, 0): "left", (0, 1): "down", (0, -1): "up"}

_SIGNED = tuple(byte if byte < 128 else byte - 256 for byte in range(256))


def direction_in(report: bytes) -> Cell:
    return _SIGNED[report[1]], _SIGNED[report[2]]


def describe(report: bytes, *, from_board: bool) -> str | None:
    report = report.ljust(3, b"\0")
    if from_board:
        if report[0] != DIR:
            return None
        direction = direction_in(report)
        return f"DIR {direction} {HEADINGS.get(direction, '')}".rstrip()
    if report[0] not in tuple(Command):
        return None
    command = Command(report[0])
    return command.name if command is Command.RESET else f"{command.name} {tuple(report[1:3])}"
