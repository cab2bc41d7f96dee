"""A played level drawn in characters. They are ASCII, so that any console can show them."""

from __future__ import annotations

from rich.text import Text as Styled

from hil.games.grid import Tile
from hil.language import Lang
from hil.match.result import Result
from hil.reports.marks import LEGEND, Mark, marks

_TILES: dict[str, tuple[str, str]] = {
    Tile.OPEN: (" .", "dim"),
    Tile.BLOCKED: ("##", "bright_black on bright_black"),
    Tile.OUTSIDE: ("  ", ""),
    Tile.UNKNOWN: (" ?", "dim"),
}
_MARK_STYLES: dict[str, str] = {
    Mark.START: "bold blue",
    Mark.GOAL: "bold green",
    Mark.HEAD: "bold yellow",
    Mark.FAULT: "bold red",
    Mark.FATAL: "bold red",
    Mark.RESCUE: "bold green",
}


def draw(result: Result, lang: Lang) -> Styled:
    rows, drawn = result.game.picture(result.level).rows, marks(result)
    columns = "".join(f"{x:2}  " for x in range(0, len(rows[0]), 2))
    text = Styled(f"   {columns.rstrip()}\n", no_wrap=True)
    text.stylize("dim")
    for y, row in enumerate(rows):
        text.append(f"{y:2} ", "dim")
        for x, tile in enumerate(row):
            if mark := drawn.get((x, y)):
                text.append(f" {mark}", _MARK_STYLES.get(mark, "cyan"))
            else:
                text.append(*_TILES[tile])
        text.rstrip()
        text.append("\n")
    used = [f"{mark} {words.say(lang)}" for mark, words in LEGEND.items() if mark in drawn.values()]
    return text.append("   " + "   ".join(used), "dim")
