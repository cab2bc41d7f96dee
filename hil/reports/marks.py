"""A played level as a grid of marks, which the terminal and SVG each draw in their own way."""

from __future__ import annotations

from enum import StrEnum
from itertools import pairwise

from hil.games.grid import Cell
from hil.language import Text
from hil.match.result import Result
from hil.reports.hindsight import fatal_step, parting

ARROWS = {(1, 0): ">", (-1, 0): "<", (0, 1): "v", (0, -1): "^"}


class Mark(StrEnum):
    START = "S"
    GOAL = "G"
    HEAD = "@"
    FAULT = "X"
    FATAL = "!"
    RESCUE = "*"


LEGEND = {
    Mark.START: Text("start", "スタート"),
    Mark.GOAL: Text("goal", "ゴール"),
    Mark.HEAD: Text("last position", "最後の位置"),
    Mark.FAULT: Text("the move that failed", "失敗した移動先"),
    Mark.FATAL: Text("the fatal step", "勝てなくなった一歩"),
    Mark.RESCUE: Text("the better move", "よりよい一歩"),
}


def marks(result: Result) -> dict[Cell, str]:
    """A Mark for some cells, and for others on the path the arrow by which it last left them."""
    picture, path = result.game.picture(result.level), result.path
    drawn: dict[Cell, str] = {
        (x, y): ARROWS[next_x - x, next_y - y]
        for (x, y), (next_x, next_y) in pairwise(path)
        if (next_x - x, next_y - y) in ARROWS
    }
    if result.marked:
        drawn[result.marked] = Mark.FAULT
    if path:
        drawn[path[-1]] = Mark.HEAD
    if (fatal := fatal_step(result)) and fatal.rescue:
        drawn[fatal.rescue[parting(result, fatal)]] = Mark.RESCUE
        if fatal.exact and fatal.step < len(path):
            drawn[path[fatal.step]] = Mark.FATAL
    drawn[picture.start] = Mark.START
    if picture.goal and drawn.get(picture.goal) != Mark.FAULT:
        drawn[picture.goal] = Mark.GOAL
    width, height = len(picture.rows[0]), len(picture.rows)
    return {(x, y): mark for (x, y), mark in drawn.items() if 0 <= x < width and 0 <= y < height}
