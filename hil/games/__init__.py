"""The games. Each subpackage is one game and offers it as `GAME`. No I/O and no clock in here."""

from __future__ import annotations

import importlib
import pkgutil
from functools import cache
from typing import TYPE_CHECKING, Any

from hil.errors import UsageError

if TYPE_CHECKING:
    from hil.games.game import Game


@cache
def game_names() -> tuple[str, ...]:
    return tuple(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)


@cache
def find_game(name: str) -> Game[Any]:
    if name not in game_names():
        raise UsageError(f"there is no game {name!r}; choose one of {', '.join(game_names())}")
    game: Game[Any] = importlib.import_module(f"{__name__}.{name}").GAME
    return game
