"""One submission's grade, as a Gradescope autograder reports it."""

from __future__ import annotations

import msgspec

from hil.games import find_game
from hil.grading import wording
from hil.grading.faults import find_faults
from hil.grading.grade import Grade
from hil.grading.output.feedback import MOST_REPLAYS, cost
from hil.language import Lang


def gradescope_results(grade: Grade, lang: Lang, seconds: float) -> bytes:
    tests = [
        {
            "name": f"{find_game(marks.game).title.say(lang)}: {wording.CRITERIA[name].say(lang)}",
            "score": marks.points[name],
            "max_score": worth,
            "status": "passed" if marks.points[name] == worth else "failed",
            "output": wording.CRITERIA_MEANING[name].say(lang),
            "output_format": "text",
            "visibility": "visible",
        }
        for marks in grade.marks
        for name, worth in marks.rubric.points.items()
    ]
    results = {
        "score": grade.score,
        "output": "\n\n".join(_paragraphs(grade, lang)),
        "output_format": "text",
        "execution_time": round(seconds),
        "tests": tests,
    }
    return msgspec.json.format(msgspec.json.encode(results)) + b"\n"


def _paragraphs(grade: Grade, lang: Lang) -> list[str]:
    paragraphs = [
        f"{wording.GRADED_FILE.say(lang)}: {marks.part.file} (SHA-256 {marks.part.sha256})"
        for marks in grade.marks
        if marks.part.file
    ]
    faults = find_faults(grade.marks)
    for fault in faults[:MOST_REPLAYS]:
        price = f" ({cost(fault).say(lang)})" if fault.games else ""
        paragraphs.append(f"{fault.title.say(lang)}{price}\n{fault.explanation.say(lang)}")
    if grade.needs_gcc:
        paragraphs.append(wording.CLANG_IS_STRICTER.say(lang))
    return paragraphs if faults else [*paragraphs, wording.FLAWLESS.say(lang)]
