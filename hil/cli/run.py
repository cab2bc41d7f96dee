"""`hil run`: play levels, each on a freshly started board."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from itertools import count, product
from pathlib import Path

import click

from hil.cli.options import exit_status, plain_console, with_settings
from hil.errors import UsageError
from hil.games import find_game
from hil.games.game import Level
from hil.match.result import Result
from hil.match.rig import Rig
from hil.replay.writer import RecordingWriter
from hil.reports.account import REFERENCE_ONLY, account, headline
from hil.reports.header import run_header
from hil.settings import MOST_NUMBERS, OPTIONS, Settings
from hil.verdict import Verdict

_MOST_GAMES_IN_A_PAGE = 200


@click.command("run")
@click.argument("game")
@click.argument("firmware", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each game.")
@click.option(
    "--html", type=click.Path(dir_okay=False, path_type=Path), help="Write a page to watch."
)
@with_settings(*(name for name in OPTIONS if name != "min_efficiency"))
def command(settings: Settings, game: str, as_json: bool, html: Path | None) -> int:
    """Play GAME (maze or snake) against FIRMWARE: a sketch folder, .ino or .zip.

    Without FIRMWARE, the reference plays. Of several games, the first of each kind of failure is
    drawn and the others get a line each.
    """
    total = len(settings.seed) * len(settings.level)
    most = _MOST_GAMES_IN_A_PAGE if html else MOST_NUMBERS
    if total > most:
        raise UsageError(f"that is {total:,} games, and the limit is {most:,}")
    levels = _levels(game.lower(), settings)
    # With --json, standard output holds nothing else.
    console = plain_console(stderr=as_json)
    verdicts: Counter[Verdict] = Counter()
    watched: list[Result] = []
    with Rig(settings) as rig:
        for line in run_header(rig, "--board usb"):
            console.print(line, style="dim")
        for level in levels:
            result = rig.play(level, sink=_writer(settings.record, level))
            if as_json:
                click.echo(json.dumps(result.summary(settings.lang)))
            elif total == 1 or not (result.passed or verdicts[result.verdict]):
                console.print(account(result, settings.lang))
            elif result.recording:
                console.print(headline(result, settings.lang))
            verdicts[result.verdict] += 1
            if html and result.recording:
                watched.append(result)
    if html and watched:
        from hil.reports.viewer import render_viewer

        html.parent.mkdir(parents=True, exist_ok=True)
        html.write_text(render_viewer(watched, settings.lang), encoding="utf-8")
    if total > 1:
        console.print(", ".join(f"{n} {verdict}" for verdict, n in verdicts.most_common()))
    if not rig.chosen:
        console.print(REFERENCE_ONLY.format(how=f"hil run {game} PATH").say(settings.lang))
    return exit_status(verdicts)


def _levels(name: str, settings: Settings) -> Iterator[Level]:
    game = find_game(name)
    # Dealing the extremes refuses a seed or a level out of range before any game is played.
    for extreme in (min, max):
        game.deal(extreme(settings.seed), extreme(settings.level))
    return (game.deal(seed, number) for seed, number in product(settings.seed, settings.level))


def _writer(folder: Path | None, level: Level) -> RecordingWriter | None:
    if folder is None:
        return None
    # An earlier run's recording may be the only one of a rare failure.
    stem = f"{level.game}-seed{level.seed}-level{level.number}"
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.jsonl" for n in count(1))
    return RecordingWriter(next(path for path in paths if not path.exists()))
