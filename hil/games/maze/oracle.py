"""The best that can be done in a maze: the shortest path, and par for requests."""

from __future__ import annotations

from functools import lru_cache

from hil.games.grid import Cell, distance, neighbours
from hil.games.maze.level import Maze, distances
from hil.games.maze.protocol import Code


def shortest_path(maze: Maze) -> tuple[Cell, ...]:
    """From the start to the goal; empty if there is none."""
    found = distances(maze)
    if maze.goal not in found:
        return ()
    path = [maze.goal]
    while path[-1] != maze.start:
        path.append(next(c for c in neighbours(path[-1]) if found.get(c) == found[path[-1]] - 1))
    return tuple(reversed(path))


@lru_cache(maxsize=512)
def par_requests(maze: Maze) -> int:
    """Requests enough for any A* search to find the shortest path and walk it.

    That is one sense for each cell that could lie on a path as short, for all that the search
    knows when it gets there, and one move a step. So par does not depend on how ties are broken.
    """
    found = distances(maze)
    shortest = found[maze.goal]
    worth_sensing = {
        near
        for cell, moves in found.items()
        for near in neighbours(cell)
        if moves + 1 + distance(near, maze.goal) <= shortest
        and maze.code(near) not in (Code.OUT, Code.START)
    }
    return len(worth_sensing) + shortest
