"""Drop a recording, a capture or a page's log into this folder, and each game in it is a test.

The firmware must pass the recorded level, however the recorded game went, so a failure that was
fixed stays fixed. For a file in `exact/`, it must instead send the very same reports.
"""

from pathlib import Path

import pytest

from hil import UsageError, winnable
from hil.games import find_game
from hil.games.grid import Tile
from hil.replay.compare import compare
from hil.replay.load import load_games
from hil.reports.comparison import finding

HERE = Path(__file__).parent
FILES = sorted(
    path for path in HERE.rglob("*") if path.suffix.lower() in (".jsonl", ".txt", ".log")
)
EXACT = [path for path in FILES if path.is_relative_to(HERE / "exact")]


def games_in(paths):
    """Test parameters. A file that cannot be read fails a test of its own and spoils no other."""
    for path in paths:
        name = path.relative_to(HERE).as_posix()
        try:
            games = load_games(path)
        except UsageError as problem:
            yield pytest.param(problem, id=name)
            continue
        for number, game in enumerate(games, 1):
            rules = game.header.rules
            marks = [pytest.mark.game(game.header.level.game)]
            if game.header.board != "page":
                marks.append(pytest.mark.budget(rules.budget_ms, first=rules.first_budget_ms))
            yield pytest.param(game, marks=marks, id=f"{name}-{number}" if games[1:] else name)


@pytest.fixture
def kept(request):
    if isinstance(request.param, UsageError):
        pytest.fail(str(request.param), pytrace=False)
    return request.param


def play_again(play, header):
    """The recorded level, after the games that the board had played before it."""
    for game in (*header.earlier, header):
        if winnable(game.level) is False:
            pytest.skip("nobody can win this level, or one that came before it")
        result = play(game.level, reset=game.reset)
    return result


@pytest.mark.parametrize("kept", [*games_in(f for f in FILES if f not in EXACT)], indirect=True)
def test_passes_the_recorded_level(play, kept):
    for game in (*kept.header.earlier, kept.header):
        if Tile.UNKNOWN in "".join(find_game(game.level.game).picture(game.level).rows):
            pytest.skip("a page's log reveals only part of this level; record with the bookmarklet")
    play_again(play, kept.header).assert_passed()


@pytest.mark.parametrize("kept", [*games_in(EXACT)], indirect=True)
def test_sends_the_recorded_reports(play, kept, hil_firmware, hil_settings):
    if kept.result is None:
        pytest.fail("this log holds no reports to compare; move it out of exact/", pytrace=False)
    if kept.header.firmware not in ("", hil_firmware.name):
        pytest.skip(f"recorded from another sketch, {kept.header.firmware!r}")
    comparison = compare(kept.result, play_again(play, kept.header))
    if not comparison.matches:
        pytest.fail(finding(comparison, hil_settings.lang, kept.lines).plain, pytrace=False)
