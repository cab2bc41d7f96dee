"""One game, told in full for a terminal."""

from __future__ import annotations

from dataclasses import replace

from rich.text import Text as Styled

from hil.build.image import FLASH_BYTES, RAM_BYTES
from hil.games import find_game
from hil.games.game import Level
from hil.language import Lang, Text
from hil.match.debug_text import printable
from hil.match.result import Result
from hil.reports.hindsight import hindsight
from hil.reports.log import debug_log
from hil.reports.picture import draw
from hil.verdict import Explanation, Verdict

REFERENCE_ONLY = Text(
    "This was the reference firmware: no sketch of yours was tested. To test one: {how}",
    "見本のファームウェアを実行しました。あなたのスケッチは未テストです。テストするには: {how}",
)

_SEEDED = Text("{game}, seed {seed}, level {number}", "{game} シード {seed} レベル {number}")
_NUMBERED = Text("{game}, level {number}", "{game} レベル {number}")
_NAMED = Text('{game} "{name}"', "{game}「{name}」")
_STEPS = Text("steps {steps} (best {best})", "歩数 {steps} (目標 {best})")
_EFFICIENCY = Text("efficiency {score:.2f}", "効率 {score:.2f}")
_LATENCY = Text(
    "Latency: median {latency.median:.1f}, p99 {latency.p99:.1f}, max {latency.max:.1f} ms of "
    "{rules.budget_ms:g}; first answer {latency.first:.1f} ms of {rules.first_budget_ms:g}",
    "応答時間: 中央値 {latency.median:.1f}, p99 {latency.p99:.1f}, 最大 {latency.max:.1f} ms (制限 "
    "{rules.budget_ms:g})、最初の応答 {latency.first:.1f} ms (制限 {rules.first_budget_ms:g})",
)
_MEMORY = Text(
    "Memory: flash {flash} B of {flash_size:,}; variables {ram} B and peak stack {stack} B of "
    "{ram_size:,}",
    "メモリ: フラッシュ {flash} B / {flash_size:,}、変数 {ram} B とスタック最大 {stack} B / "
    "{ram_size:,}",
)
_WARNING = Text("Warning: ", "注意: ")
_DEBUG = Text(
    "Debug text, by step (the last {shown} of {total} lines):",
    "デバッグ出力 (全 {total} 行のうち最後の {shown} 行、[ ] は歩数):",
)
_DEBUG_LINES_SHOWN = 12
_DEBUG_LINE_WIDTH = 200


def verdict_style(verdict: Verdict) -> str:
    colours = {Verdict.PASSED: "green", Verdict.TOO_SLOW: "yellow", Verdict.RIG_ERROR: "magenta"}
    return f"bold {colours.get(verdict, 'red')}"


def level_title(level: Level) -> Text:
    game = find_game(level.game).title
    if level.name is not None:
        return _NAMED.format(game=game, name=printable(level.name))
    if level.number is None:
        return game
    form = _NUMBERED if level.seed is None else _SEEDED
    return form.format(game=game, seed=level.seed, number=level.number)


def headline(result: Result, lang: Lang) -> Styled:
    parts = [level_title(result.level)]
    if result.recording:
        parts.append(_STEPS.format(steps=result.steps, best=result.best_steps or "?"))
    if result.won and result.score.efficiency is not None:
        parts.append(_EFFICIENCY.format(score=result.score.efficiency))
    verdict = (result.verdict.value, verdict_style(result.verdict))
    if result.recording is None:
        return Styled.assemble(verdict, f": {printable(result.header.firmware)}")
    return Styled.assemble(verdict, ": ", "; ".join(part.say(lang) for part in parts))


def account(result: Result, lang: Lang, explanation: Explanation | None = None) -> Styled:
    """The verdict, the picture, the reason and the figures. `explanation` replaces the game's."""
    lines: list[Styled | str] = [headline(result, lang)]
    if result.recording:
        lines += ["", draw(result, lang), ""]
    explanation = explanation or result.explanation
    if afterthought := hindsight(result):
        explanation = replace(explanation, details=(*explanation.details, afterthought))
    lines += map(printable, explanation.lines(lang))
    for warning in result.warnings:
        lines.append(Styled(_WARNING.say(lang) + printable(warning.say(lang)), "yellow"))
    lines += [Styled(figures.say(lang), "dim") for figures in _figures(result)]
    if shown := debug_log(result, _DEBUG_LINES_SHOWN):
        lines.append(_DEBUG.format(shown=len(shown), total=len(result.debug)).say(lang))
        lines += [line[:_DEBUG_LINE_WIDTH] for line in shown]
    return Styled("\n").join(Styled.assemble(line) for line in lines)


def _figures(result: Result) -> list[Text]:
    figures = []
    if result.latency:
        figures.append(_LATENCY.format(latency=result.latency, rules=result.header.rules))
    if memory := result.memory:
        sizes = (memory.flash, memory.static_ram, memory.peak_stack)
        flash, ram, stack = ("?" if size is None else f"{size:,}" for size in sizes)
        figures.append(
            _MEMORY.format(
                flash=flash, ram=ram, stack=stack, flash_size=FLASH_BYTES, ram_size=RAM_BYTES
            )
        )
    return figures
