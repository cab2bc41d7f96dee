"""What a student is told about time, silence, crashes and memory, in any game."""

from hil.boards.events import Trap
from hil.language import Text

LATE = Text(
    "The answer for step {step} took {took:.1f} ms, and the budget is {budget:g} ms.",
    "{step} 歩目の応答に {took:.1f} ms かかりました (制限は {budget:g} ms)。",
)
MISSED = Text(
    "There was no answer for step {step} before the page moved on.",
    "{step} 歩目の応答がないまま、Web ページが先へ進みました。",
)
MISSED_HINT = Text(
    "Answer every tick, and before the next one. Without an answer the page goes on as before.",
    "毎回、次の TICK が来る前に応答しましょう。応答がないと、Web ページは前と同じ動きを続けます。",
)
LATE_COUNT = Text(
    "{late} of {answers} answers were late (step {steps}).",
    "{answers} 回の応答のうち {late} 回が遅れました ({steps} 歩目)。",
)
LATE_IS_STRICTER = Text(
    "The game was won. The page has no such budget, but these tests do.",
    "ゲームはクリアしています。Web ページにこの時間制限はありませんが、このテストにはあります。",
)
TIME_IN = Text("  {ms:8.1f} ms in {where}", "  {ms:8.1f} ms: {where}")
TIME_IN_CALL = Text(
    "  {ms:8.1f} ms in {where}, calling {inside}", "  {ms:8.1f} ms: {where} ({inside} の呼び出し)"
)
DELAY_HINT = Text(
    "Remove the delay(), or make it shorter. The page already waits for your answer.",
    "delay() を消すか短くしましょう。Web ページは応答を待ってくれます。",
)
SLOW_ARITHMETIC_HINT = Text(
    "This chip has no hardware for *, /, % or float, so each takes many steps. "
    "Use whole numbers, shifts and tables in the inner loop.",
    "このチップには掛け算・割り算・float の回路がなく、どれも時間がかかります。"
    "内側のループでは整数、シフト、表を使いましょう。",
)
SLOW_HINT = Text(
    "Do less between two answers: keep results instead of working them out again.",
    "応答と応答の間の計算を減らしましょう。同じ計算を繰り返さず、結果を覚えておきます。",
)
OVERRUN = {
    "computing": Text(
        "Stopped at step {step} after {limit} s of computing. "
        "The page has no such limit, but these tests do.",
        "計算時間が合計 {limit} 秒に達したため {step} 歩目で打ち切りました。"
        "Web ページにこの上限はありませんが、このテストにはあります。",
    ),
    "playing": Text(
        "Stopped at step {step} after {limit} s. The page has no such limit, but these tests do.",
        "{limit} 秒たったため {step} 歩目で打ち切りました。"
        "Web ページにこの上限はありませんが、このテストにはあります。",
    ),
}

HUNG = Text(
    "No answer came for step {step} in {seconds:.0f} s. "
    "The page has no such limit, but these tests do.",
    "{step} 歩目の応答が {seconds:.0f} 秒たってもありません。"
    "Web ページにこの上限はありませんが、このテストにはあります。",
)
LISTENING = Text(
    "The sketch read our last report and is waiting for another, without having answered it.",
    "スケッチは最後のレポートを読みましたが、応答しないまま次のレポートを待っています。",
)
NOT_ATTACHED = Text("The sketch never started USB.", "スケッチが USB 通信を開始していません。")
NOT_ATTACHED_HINT = Text(
    "Call begin() on your {header} object in setup(), before anything that waits.",
    "setup() の最初で {header} のオブジェクトの begin() を呼びましょう。",
)
LOOP_HINT = Text(
    "Look for a loop that never ends. One classic is a uint8_t counter that is compared with 256, "
    "or with >= 0, which is always true.",
    "終わらないループがないか探しましょう。よくあるのは、uint8_t の変数を < 256 や >= 0 で"
    "比べている場合です (いつも真になります)。",
)
STUCK_IN_HINTS = {
    "delay": Text(
        "It is inside delay(). Shorten that, or look for a loop round it that never ends.",
        "delay() の中にいます。短くするか、それを含むループが終わるか確かめましょう。",
    ),
    "new": Text(
        "On this board new has only 256 bytes, delete gives none back, and new hangs when they "
        "run out. Use an array of fixed size.",
        "このボードの new は 256 バイトしか使えず、delete しても戻りません。"
        "使い切ると止まるので、固定長の配列を使いましょう。",
    ),
}

TRAPS: dict[Trap, Text] = {
    "bad_read": Text(
        "it read from {address:#010x}, where there is no memory",
        "メモリのない {address:#010x} 番地を読みました",
    ),
    "bad_write": Text(
        "it wrote to {address:#010x}, which is not RAM",
        "RAM ではない {address:#010x} 番地に書き込みました",
    ),
    "bad_jump": Text(
        "it jumped to {address:#010x}, where there is no function",
        "関数のない {address:#010x} 番地へジャンプしました",
    ),
    "misaligned": Text(
        "it used {address:#010x} for a value of several bytes, and that address is not aligned",
        "境界のそろっていない {address:#010x} 番地で複数バイトの値を読み書きしました",
    ),
    "illegal_instruction": Text(
        "it ran into something at {address:#010x} that is not an instruction",
        "{address:#010x} 番地で、命令ではないものを実行しました",
    ),
    "breakpoint": Text(
        "it reached a place that the compiler had marked as impossible",
        "コンパイラが「来るはずがない」と判断した場所に来ました",
    ),
}
CRASHED = Text(
    "The sketch crashed at step {step}: {trap}.", "{step} 歩目でクラッシュしました: {trap}。"
)
_INDEX_HINT = Text(
    "Check the array indexes and pointers on that line. An index may be negative or too large.",
    "その行の配列の添字とポインタを確かめましょう。添字が負や大きすぎる値になっていませんか。",
)
_SMASH_HINT = Text(
    "Writing past the end of a local array destroys the function's way back. Check the indexes "
    "of its arrays, and that every function that should return a value does.",
    "ローカル配列の範囲外に書き込むと、関数の戻り先が壊れます。配列の添字と、"
    "値を返すはずの関数に必ず return があるかを確かめましょう。",
)
NULL_HINT = Text(
    "A pointer on that line is null. Check that it was set, and that malloc() did not return NULL.",
    "その行のポインタがヌルです。値を入れたか、malloc() が NULL を返していないか確かめましょう。",
)
TRAP_HINTS: dict[Trap, Text] = {
    "bad_read": _INDEX_HINT,
    "bad_write": _INDEX_HINT,
    "bad_jump": _SMASH_HINT,
    "illegal_instruction": _SMASH_HINT,
    "misaligned": Text(
        "Do not cast a pointer into a byte array to a wider type; copy with memcpy() instead. "
        "If there is no cast, a pointer was overwritten or never set.",
        "バイト配列へのポインタを大きい型にキャストせず、memcpy() でコピーしましょう。"
        "キャストがないなら、ポインタが壊れているか初期化されていません。",
    ),
    "breakpoint": Text(
        "Check that every function that should return a value does, and that no pointer is null.",
        "値を返すはずの関数に必ず return があるか、ヌルポインタを使っていないか確かめましょう。",
    ),
}

STACK_OVERFLOW = Text(
    "At step {step} the stack grew into the variables: the 2,048 bytes of RAM ran out.",
    "{step} 歩目でスタックが変数の領域に達しました。2,048 バイトの RAM が足りません。",
)
RECURSION_HINT = Text(
    "{depth} calls were under way at once. Replace the recursion with a loop and a small array.",
    "関数呼び出しが {depth} 段になっていました。再帰をループと小さな配列に書き換えましょう。",
)
ARRAYS_HINT = Text(
    "Make arrays smaller, local ones too: uint8_t takes a quarter of the room of int.",
    "ローカル変数も含めて配列を小さくしましょう。uint8_t なら int の 4 分の 1 で済みます。",
)
HEAP_HINT = Text(
    "String and malloc() hold {heap:,} B. Do not let a String grow: use a small fixed array.",
    "String や malloc() が {heap:,} B を使っています。"
    "String を伸ばし続けず、小さな配列にしましょう。",
)
RAM_BUDGET = Text(
    "RAM: variables {variables:,} B + heap {heap:,} B leave {room:,} B for the stack, which had "
    "reached {stack:,} B when the sketch was stopped. It may need more still.",
    "RAM: 変数 {variables:,} B + ヒープ {heap:,} B で、スタックに使えるのは {room:,} B です。"
    "止めた時点でスタックは {stack:,} B あり、さらに必要かもしれません。",
)
LARGEST = Text("Largest variables: {names}.", "大きい変数: {names}。")
THIN_MARGIN = Text(
    "Only {left} B of RAM were left at the deepest point. On a real board the USB interrupt may "
    "need {needed} B more, so the sketch could fail there.",
    "いちばん深いところで RAM の残りが {left} B でした。実機では USB 割り込みがさらに最大 "
    "{needed} B 使うため、動かないおそれがあります。",
)

STOPPED_AT = Text("It was last in {where}.", "最後にいた場所は {where} です。")
AT_PLACE = Text.verbatim("{what} ({where})")
OVERWRITTEN = Text(
    "The report {report} was overwritten before the sketch read it ({count} lost in all). "
    "The board holds only one report at a time.",
    "レポート {report} が、スケッチが読む前に次のレポートで上書きされました (合計 {count} 件)。"
    "ボードが保持できるレポートは 1 件だけです。",
)
OVERWRITTEN_HINT = Text(
    "Let loop() come round quickly: take delay() and long work out of it, and read each report "
    "as soon as available() is true.",
    "loop() が速く回るようにしましょう。delay() や長い処理をなくし、"
    "available() が true になったらすぐにレポートを読みます。",
)
STALE = Text(
    "The sketch wins this level on a board that has just started, so something is probably left "
    "over from the previous game.",
    "起動直後のボードではこのレベルをクリアできます。前のゲームの状態が残っているようです。",
)
STALE_HINT = Text(
    "The page does not restart the board between games. "
    "Clear your global and static variables at the start of every game.",
    "Web ページはゲームの間にボードを再起動しません。"
    "ゲームが始まるたびに、グローバル変数と static 変数を初期化しましょう。",
)
NEVER_CAME_BACK_HINT = Text(
    "The page does not restart the board between games. After a game, return to loop() and read "
    "the next reports.",
    "Web ページはゲームの間にボードを再起動しません。"
    "ゲームが終わったら loop() に戻り、次のレポートを読みましょう。",
)
WRONG_GAME = Text(
    "This sketch is written for {written_for}, but it was given {played}.",
    "このスケッチは{written_for}用ですが、{played}で実行されました。",
)
WRONG_GAME_HINT = Text(
    "Check that it is the right file, or play its own game: hil run {name}",
    "ファイルが正しいか確かめるか、hil run {name} で実行しましょう。",
)

RIG_FAULT = Text(
    "The test bench failed, which says nothing about the sketch: {reason}",
    "テスト環境側の問題で、スケッチのせいではありません: {reason}",
)
INCOMPLETE = Text(
    "The recording is incomplete: it stops after {steps} steps, so the game cannot be judged.",
    "記録が不完全です。{steps} 歩進んだところで途切れているため、判定できません。",
)
AFTER_THE_END = Text(
    "After the game was won, the sketch failed. {what}",
    "クリアした後で問題が起きました。{what}",
)
UNVERIFIED = Text(
    "The board was not flashed, so it was not checked that this sketch is the one that ran.",
    "ボードに書き込んでいないため、動いたのがこのスケッチかどうかは確認していません。",
)
TEXT_CUT = Text(
    "The debug text was too long, and only its beginning was kept.",
    "デバッグ出力が長すぎるため、最初の部分だけを残しました。",
)
