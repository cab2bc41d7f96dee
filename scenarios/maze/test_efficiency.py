"""Moves and requests against the oracle: a score, which fails only under --hil-min-efficiency."""

import pytest

from hil import Maze


@pytest.mark.seeds(5)
def test_moves_against_the_oracle(play, seed, hil_settings):
    result = play(Maze.from_seed(seed, level=2))
    result.assert_efficient(hil_settings.min_efficiency)
