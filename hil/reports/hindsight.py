"""What the oracle has to say about a lost game."""

from __future__ import annotations

from hil.games.game import FatalStep
from hil.language import Text
from hil.match import oracle
from hil.match.result import Result
from hil.verdict import Verdict

_UNWINNABLE = Text(
    "Nobody can win this level, so losing it says little about the sketch.",
    "このレベルは誰にもクリアできません。負けてもスケッチのせいとは言えません。",
)
_FATAL = Text(
    "The game was lost at step {step}, with the move from {here} to {chosen}. "
    "Moving to {rescue} would have kept it winnable.",
    "勝てなくなったのは {step} 歩目、{here} から {chosen} へ進んだときです。"
    "{rescue} へ進んでいれば、まだクリアできました。",
)
_FATAL_LAST = Text(
    "Nothing was lost before step {step}: moving from {here} to {rescue} would have kept the "
    "game winnable.",
    "{step} 歩目の直前までは勝てる状態でした。{here} から {rescue} へ進んでいれば、"
    "まだクリアできました。",
)
_FATAL_BOUND = Text(
    "The game was lost at step {step} or earlier; the search ran out of time, so that is only a "
    "bound. It could still be won at step {open}, by moving from {here} to {rescue}.",
    "遅くとも {step} 歩目には勝てなくなっていました (探索が時間切れのため、これは上限です)。"
    "{open} 歩目に {here} から {rescue} へ進んでいれば、まだクリアできました。",
)


def fatal_step(result: Result) -> FatalStep | None:
    """For a game lost by its own moves, the step that lost it. Costly the first time."""
    if result.verdict is not Verdict.COLLIDED:
        return None
    return oracle.fatal_step(result.level, result.path)


def parting(result: Result, fatal: FatalStep) -> int:
    """The step at which the winning path leaves the sketch's."""
    pairs = enumerate(zip(result.path, fatal.rescue, strict=False))
    return next((step for step, (own, better) in pairs if own != better), len(result.path))


def hindsight(result: Result) -> Text | None:
    if result.won or result.recording is None or result.verdict is Verdict.RIG_ERROR:
        return None
    if result.winnable is False:
        return _UNWINNABLE
    fatal = fatal_step(result)
    if fatal is None or not fatal.rescue:
        return None
    step = parting(result, fatal)
    moves = {"step": fatal.step, "here": result.path[step - 1], "rescue": fatal.rescue[step]}
    if not fatal.exact:
        return _FATAL_BOUND.format(open=step, **moves)
    if step == len(result.path):
        return _FATAL_LAST.format(**moves)
    return _FATAL.format(chosen=result.path[step], **moves)
