"""The viewer's own words."""

from hil.language import Text
from hil.verdict import Verdict

VERDICTS = {
    Verdict.PASSED: Text("Passed", "合格"),
    Verdict.TOO_SLOW: Text("Too slow", "時間超過"),
    Verdict.COLLIDED: Text("Collided", "衝突"),
    Verdict.ILLEGAL_MOVE: Text("Illegal move", "反則"),
    Verdict.GAVE_UP: Text("Gave up", "途中で終了"),
    Verdict.STEP_LIMIT: Text("Too many requests", "要求回数の超過"),
    Verdict.HUNG: Text("No answer", "応答なし"),
    Verdict.CRASHED: Text("Crashed", "クラッシュ"),
    Verdict.STACK_OVERFLOW: Text("Stack overflow", "スタックあふれ"),
    Verdict.BUILD_FAILED: Text("Build failed", "ビルド失敗"),
    Verdict.RIG_ERROR: Text("Not judged", "判定なし"),
}
BOARDS = {
    "virtual": Text("virtual board", "仮想ボード"),
    "usb": Text("USB board", "USB ボード"),
    "page": Text("on the Web page", "Web ページでの実行"),
}

GAMES = Text("{count} games", "{count} ゲーム")
WARNING = Text("Warning: {warning}", "注意: {warning}")
BUDGET = Text("budget {ms:g}\xa0ms", "制限 {ms:g}\xa0ms")

STEPS = Text("Steps", "歩数")
SHORTEST = Text("Shortest", "最短")
TARGET = Text("Target", "目標")
EFFICIENCY = Text("Efficiency", "効率")
FIRST_ANSWER = Text("First answer", "最初の応答")
MEDIAN = Text("Median answer", "応答の中央値")
SLOWEST = Text("Slowest", "最も遅い応答")

SHORTEST_PATH = Text("Shortest path", "最短経路")
WINNING_PATH = Text("A winning path", "クリアできる経路")
FATAL_STEP = Text("Fatal step: {step}", "敗因: {step} 歩目")
FATAL_BOUND = Text("Lost by step {step}", "敗因: {step} 歩目以前")
LATE_ANSWER = Text("Late answer: step {step}", "遅れた応答: {step} 歩目")

LABELS = {
    "board": Text("The level and the sketch's path", "レベルとスケッチの経路"),
    "position": Text("Position in the game", "再生位置"),
    "first": Text("To the start", "最初へ"),
    "back": Text("One step back", "1 歩戻る"),
    "play": Text("Play or pause", "再生・一時停止"),
    "forward": Text("One step on", "1 歩進む"),
    "last": Text("To the end", "最後へ"),
    "speed": Text("Speed", "再生速度"),
    "step": Text("Step", "歩数"),
    "walked": Text("The sketch", "スケッチ"),
    "sensed": Text("Asked about", "調べたマス"),
    "unknown": Text("Unknown", "不明"),
    "latency": Text("Time to answer", "応答時間"),
    "log": Text("Reports", "レポート"),
    "directions": Text("→ to the board　← from it", "→ ボードへ　← ボードから"),
    "shortcuts": Text(
        "Keys: Space play · ← → step · ↑ ↓ report · Home, End · F fatal step or late answer · "
        "O best path",
        "キー操作: Space 再生 · ← → 1 歩ずつ · ↑ ↓ レポート 1 件ずつ · Home, End · "
        "F 敗因・遅れた応答 · O 経路の表示",
    ),
    "needs_script": Text(
        "Turn on JavaScript to watch this game.", "再生するには JavaScript を有効にしてください。"
    ),
}
