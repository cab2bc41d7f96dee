"""The sketch reaches the goal, whatever the maze."""

from itertools import count
from pathlib import Path

import pytest

from hil import Maze

DRAWN = sorted((Path(__file__).parent / "drawn").glob("[!.]*.[tT][xX][tT]"))


def test_the_pages_first_maze(play):
    play(Maze.from_seed(42)).assert_passed()


@pytest.mark.seeds(6)
def test_from_the_corner(play, seed):
    play(Maze.from_seed(seed)).assert_passed()


@pytest.mark.seeds(7)
@pytest.mark.parametrize("exit_axis", [0, 1], ids=["right", "bottom"])
def test_from_the_edge(play, seed, exit_axis):
    # Each maze after a seed's first starts opposite the previous one's exit.
    later_mazes = (Maze.from_seed(seed, level) for level in count(2))
    maze = next(maze for maze in later_mazes if maze.goal[exit_axis] == 15)
    play(maze).assert_passed()


@pytest.mark.parametrize("drawing", DRAWN, ids=lambda path: path.stem)
def test_drawn(play, drawing):
    """To add a maze, put a text file in drawn/."""
    text = drawing.read_text(encoding="utf-8", errors="replace")
    play(Maze.from_text(text, name=drawing.stem)).assert_passed()
