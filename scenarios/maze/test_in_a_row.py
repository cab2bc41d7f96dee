"""The page never reboots the board, so one game must leave nothing behind for the next."""

import pytest

from hil import Maze


@pytest.mark.seeds(2)
def test_three_in_a_row(play, seed):
    results = [play(Maze.from_seed(seed, level)) for level in (1, 2, 3)]
    for result in results:
        result.assert_passed()


def test_reset_between_games(play, seed):
    first = play(Maze.from_seed(seed, level=2))
    second = play(Maze.from_seed(seed), reset=True)
    first.assert_passed()
    second.assert_passed()
