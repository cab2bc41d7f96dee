"""Maze Solver: walk from the start to an exit, asking about one cell at a time."""

from hil.games.maze.game import MazeGame
from hil.games.maze.level import Maze

GAME = MazeGame()

__all__ = ["GAME", "Maze"]
