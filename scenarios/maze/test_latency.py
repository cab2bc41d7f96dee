"""Every answer comes within the budget. To give a test its own: @pytest.mark.budget(50)."""

import pytest

from hil import Maze


@pytest.mark.seeds(3)
def test_answers_in_time(play, seed):
    # Far exits give a search the most to think about between two requests.
    mazes = [Maze.from_seed(seed, level) for level in (1, 2, 3)]
    farthest = max(mazes, key=lambda m: abs(m.goal[0] - m.start[0]) + abs(m.goal[1] - m.start[1]))
    play(farthest).assert_passed()
