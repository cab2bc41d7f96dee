"""The page's level generator, draw for draw."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass
from functools import cache, lru_cache

from hil.games.dice import Dice
from hil.games.grid import Cell, distance
from hil.games.snake.squares import CELLS

ROCKS_PER_LEVEL = 3
# The next level's rocks would leave no cell to start on.
LAST_LEVEL = (len(CELLS) - 1) // ROCKS_PER_LEVEL + 1

_START_SHARE = 0.5
_ROCK_SHARE = 0.25
_NO_ROCK_IN_SIGHT = bytes([255]) * len(CELLS)


@dataclass(frozen=True, slots=True)
class Deal:
    """A level, and what the generator needs to go on from it."""

    start: Cell
    rocks: tuple[Cell, ...]
    clearance: bytes
    """For each square, the distance to the nearest rock."""
    dice: Dice


def page_target(rocks: int) -> int:
    """The steps that the page asks for on a level with that many rocks."""
    return 160 + rocks // ROCKS_PER_LEVEL


@lru_cache(maxsize=2048)
def deal(seed: int, number: int) -> Deal:
    rocks: tuple[Cell, ...]
    if number == 1:
        dice, rocks, clearance = Dice(seed), (), _NO_ROCK_IN_SIGHT
    else:
        before = deal(seed, number - 1)
        dice, rocks, clearance = copy(before.dice), before.rocks, before.clearance
        for _ in range(ROCKS_PER_LEVEL):
            rock = _spread(dice, clearance, _ROCK_SHARE)
            rocks += (rock,)
            clearance = bytes(map(min, clearance, _distances_from(rock)))
    return Deal(_spread(dice, clearance, _START_SHARE), rocks, clearance, dice)


def _spread(dice: Dice, clearance: bytes, share: float) -> Cell:
    """One of the `share` of the free cells that lie farthest from the rocks."""
    free = len(CELLS) - clearance.count(0)
    choices = free if free == len(CELLS) else max(1, int(free * share))
    farthest_first = sorted(range(len(CELLS)), key=clearance.__getitem__, reverse=True)
    return CELLS[farthest_first[dice.pick(choices)]]


@cache
def _distances_from(rock: Cell) -> bytes:
    return bytes(distance(rock, cell) for cell in CELLS)
