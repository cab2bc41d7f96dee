"""The snake game, as the rest of the harness sees it."""

from __future__ import annotations

from collections.abc import Sequence

from hil.games.game import FatalStep, Game, Score, Solution
from hil.games.grid import Cell, Picture
from hil.games.referee import Rules
from hil.games.snake import oracle, protocol, wording
from hil.games.snake.level import Field
from hil.games.snake.page_log import SnakePage
from hil.games.snake.referee import SnakeReferee


class SnakeGame(Game[Field]):
    name = "snake"
    title = wording.TITLE
    level_type = Field
    header = "SnakeHID.h"
    reference = "SnakeReference"
    rest_us = protocol.REST_US
    silence_hint = wording.SILENCE_HINT
    slow_oracle = True
    page = SnakePage()

    def deal(self, seed: int, number: int) -> Field:
        return Field.from_seed(seed, number)

    def referee(self, level: Field, rules: Rules) -> SnakeReferee:
        return SnakeReferee(level, rules)

    def solve(self, level: Field, work: float) -> Solution:
        return oracle.solve(level, work)

    def fatal_step(self, level: Field, path: Sequence[Cell], work: float) -> FatalStep | None:
        return oracle.fatal_step(level, path, work)

    def best_steps(self, level: Field) -> int:
        return level.target

    def score(self, level: Field, path: Sequence[Cell], requests: int, won: bool) -> Score:
        return Score(completion=len(path[1:]) / level.target)

    def picture(self, level: Field) -> Picture:
        return level.picture()

    def describe(self, report: bytes, *, from_board: bool) -> str | None:
        return protocol.describe(report, from_board=from_board)
