"""Drop a recording, a capture or a page's log into this folder, and each game in it is a test."""

from pathlib import Path

import pytest

from hil import recorded_games

HERE = Path(__file__).parent


@pytest.mark.parametrize("game", recorded_games(HERE, without=HERE / "exact"))
def test_passes_the_recorded_level(play, game):
    """However the recorded game went, so that a failure that was fixed stays fixed."""
    game.play_again(play).assert_passed()


@pytest.mark.parametrize("game", recorded_games(HERE / "exact"))
def test_sends_the_recorded_reports(play, game, hil_firmware, hil_settings):
    game.assert_same_reports(play, hil_firmware.name, hil_settings.lang)
