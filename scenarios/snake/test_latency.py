"""Every tick is answered within the budget. To give a test its own: @pytest.mark.budget(50)."""

import pytest

from hil import winnable_field


# An empty field gives a flood fill the most to do, and a crowded one a search.
@pytest.mark.seeds(2)
@pytest.mark.parametrize("level", [1, 13], ids="level{}".format)
def test_answers_in_time(play, seed, level):
    play(winnable_field(seed, level)).assert_passed()
