"""What both of our pages need from the template engine."""

from __future__ import annotations

from hil.games import find_game
from hil.grading import wording
from hil.grading.grade import bench_of, total
from hil.grading.output.labels import LABELS
from hil.grading.records import Status
from hil.grading.scoring import figure
from hil.language import Lang
from hil.reports.page import templates
from hil.reports.viewer_wording import VERDICTS


def render(template: str, lang: Lang, **values: object) -> bytes:
    page = templates(__package__).get_template(template)
    return page.render(
        lang=lang,
        words={name: label.say(lang) for name, label in LABELS.items()},
        wording=wording,
        verdicts=VERDICTS,
        figure=figure,
        total=total,
        bench=lambda marks: bench_of(marks).say(lang),
        title_of=lambda game: find_game(game).title.say(lang),
        tone=_tone,
        **values,
    ).encode(errors="replace")


def _tone(status: Status) -> str:
    if status in (Status.GRADED, Status.BASELINE):
        return ""
    return "warn" if status.is_open or status is Status.OVERRIDDEN else "bad"
