"""The sketch survives the page's levels. Each step counts, so getting further earns more.

A simple sketch wins or loses a level largely by luck, which many levels even out. One seed's levels
share their rocks, and so their luck: that is why each level here has a seed of its own.
"""

import pytest

from hil import winnable_field


@pytest.mark.seeds(8)
@pytest.mark.parametrize("level", range(1, 5), ids="level{}".format)
def test_few_rocks(play, seed, level):
    play(winnable_field(seed ^ level, level)).assert_passed()


@pytest.mark.seeds(8)
@pytest.mark.parametrize("level", range(5, 10), ids="level{}".format)
def test_more_rocks(play, seed, level):
    play(winnable_field(seed ^ level, level)).assert_passed()


@pytest.mark.seeds(8)
@pytest.mark.parametrize("level", range(10, 14), ids="level{}".format)
def test_many_rocks(play, seed, level):
    play(winnable_field(seed ^ level, level)).assert_passed()
