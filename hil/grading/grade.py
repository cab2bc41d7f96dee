"""One student's grade: the result that stands, any others, and what the teacher should know."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from hil.grading.intake.contents import Found
from hil.grading.intake.submissions import Submission
from hil.grading.overrides import Override
from hil.grading.records import Attempt, Status
from hil.grading.scoring import Marks, figure
from hil.language import Lang
from hil.reports.viewer_wording import BOARDS

CONFIRM_WITH_GCC = "built with zig's clang; confirm with --only and --toolchain gcc"


def total(marks: Sequence[Marks]) -> float | None:
    scores = [each.score for each in marks]
    return None if not scores or None in scores else round(sum(filter(None, scores)), 2)


def bench_of(marks: Sequence[Marks], lang: Lang = "en") -> str:
    conditions = marks[0].part.conditions
    return f"{BOARDS[conditions.board].say(lang)}, {conditions.toolchain}"


@dataclass(frozen=True)
class Grade:
    submission: Submission
    marks: tuple[Marks, ...]
    """One for each game. Empty if the student has not been graded yet."""
    max_score: float
    others: tuple[tuple[Marks, ...], ...] = ()
    """After an appeal, the results that do not count, oldest first."""
    regraded: bool = False
    """The result that counts is an appeal's."""
    override: Override | None = None
    same_code: str = ""
    baseline: bool = False

    @property
    def student(self) -> str:
        return self.submission.student.label

    @property
    def status(self) -> Status:
        if self.override:
            return Status.OVERRIDDEN
        statuses = (marks.status for marks in self.marks)
        status = min(statuses, key=list(Status).index, default=Status.PENDING)
        return Status.BASELINE if self.baseline and not status.is_open else status

    @property
    def computed(self) -> float | None:
        return total(self.marks)

    @property
    def score(self) -> float | None:
        return self.override.score if self.override else self.computed

    @property
    def needs_gcc(self) -> bool:
        """clang refuses some code that the IDE's GCC lets through."""
        return any(
            marks.status is Status.BUILD_FAILED
            and marks.part.conditions.toolchain.startswith("zig")
            for marks in self.marks
        )

    @property
    def notes(self) -> list[str]:
        """For the teacher: they may name classmates."""
        notes = [m.problem.explanation.what.en.partition("\n")[0] for m in self.marks if m.problem]
        if self.needs_gcc:
            notes.append(CONFIRM_WITH_GCC)
        if self.override:
            notes.append(f"set by hand from {figure(self.computed) or 'no score'}")
            notes += filter(None, [self.override.reason])
        if self.others:
            results = (f"{figure(total(marks))} ({bench_of(marks)})" for marks in self.others)
            lapsed = "graded anew since its appeal"
            story = f"regraded ({bench_of(self.marks)})" if self.regraded else lapsed
            notes.append(f"{story}; other results: {', '.join(results)}")
        for marks in self.marks:
            found = self.submission.contents.by_game[marks.game]
            if isinstance(found, Found) and found.passed_over:
                notes.append(f"not graded: {', '.join(found.passed_over)}")
        return list(dict.fromkeys([*notes, *self.submission.notes]))


def standing(attempts: Sequence[Attempt]) -> Attempt | None:
    """The attempt that counts.

    An appeal stands until the class is graded on something else: other files of the student's,
    or other scenarios, seed or rules.
    """
    if not attempts:
        return None
    latest = attempts[-1]
    appeals = (a for a in reversed(attempts) if a.appeal and _basis(a) == _basis(latest))
    return next(appeals, latest)


def _basis(attempt: Attempt) -> list[tuple[object, ...]]:
    return [
        (part.sketch, c.game, c.scenarios, c.seed, c.rules)
        for part in attempt.parts
        for c in [part.conditions]
    ]
