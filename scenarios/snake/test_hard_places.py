"""Fields that are the same for every seed, each aimed at one mistake."""

from pathlib import Path

import pytest

from hil import Field

DRAWN = sorted((Path(__file__).parent / "drawn").glob("[!.]*.[tT][xX][tT]"))
BORDER_STARTS = {
    "top-left": (0, 0),
    "top": (7, 0),
    "top-right": (15, 0),
    "right": (15, 7),
    "bottom-right": (15, 15),
    "bottom": (8, 15),
    "bottom-left": (0, 15),
    "left": (0, 8),
}


@pytest.mark.parametrize("place", BORDER_STARTS)
def test_from_the_border(play, place):
    play(Field(name=place, start=BORDER_STARTS[place], target=160)).assert_passed()


@pytest.mark.parametrize("drawing", DRAWN, ids=lambda path: path.stem)
def test_drawn(play, drawing):
    """To add a field, put a text file in drawn/."""
    text = drawing.read_text(encoding="utf-8", errors="replace")
    play(Field.from_text(text, name=drawing.stem)).assert_passed()
