"""What a student is told about a maze."""

from hil.language import Text

TITLE = Text("Maze", "迷路")

REACHED = Text(
    "Reached the goal in {moves} moves and {requests} requests.",
    "{moves} 歩、{requests} 回の要求でゴールしました。",
)

JUMPED = Text(
    "Step {step} jumps from {here} to {there}, which is not next to it. "
    "The page lets that pass, but the course's rules and these tests do not.",
    "{step} 歩目で {here} から、隣ではない {there} へ飛び移ろうとしました。"
    "Web ページでは通りますが、授業のルールとこのテストでは反則です。",
)
JUMPED_HINT = Text(
    "Call moveTo() only for the cell above, below, left or right of where you are. "
    "To leave a dead end, walk back one cell at a time.",
    "moveTo() は今いるマスの上下左右だけに使いましょう。"
    "行き止まりから戻るときも 1 マスずつ戻ります。",
)

GAVE_UP = Text(
    "The sketch sent SOLVED at {here} after {moves} moves, but the goal is at {goal}.",
    "{moves} 歩進んだ {here} で SOLVED を送りましたが、ゴールは {goal} です。",
)
GAVE_UP_HINT = Text(
    "Keep going until moveTo() returns RESULT_GOAL. The goal is outside the 15 x 15 grid, in "
    "column 15 or row 15, and finding it with sense() is not enough: you must move onto it.",
    "moveTo() が RESULT_GOAL を返すまで続けましょう。ゴールは 15×15 の外側 (X=15 か Y=15) に"
    "あり、sense() で見つけるだけでなく、そこへ移動する必要があります。",
)

STEP_LIMIT = Text(
    "{limit:,} requests did not reach the goal. The page has no such limit, but these tests do.",
    "{limit:,} 回要求してもゴールに着きませんでした。"
    "Web ページに回数の上限はありませんが、このテストにはあります。",
)
STEP_LIMIT_HINT = Text(
    "The sketch is probably going round in circles. Remember the cells that you have visited, "
    "and update your position only when moveTo() did not hit a wall.",
    "同じ所を回り続けているようです。通ったマスを覚えておき、"
    "moveTo() が壁に当たらなかったときだけ現在位置を更新しましょう。",
)

UNKNOWN_CELL = Text(
    "The sketch asked about {there}, which the page's log does not reveal.",
    "スケッチが {there} について尋ねましたが、Web ページのログからはそのマスが分かりません。",
)

SILENCE_HINT = Text(
    "After START, keep calling sense() or moveTo() until moveTo() returns RESULT_GOAL. "
    "Check that solveMaze() is called, and that it does not return early.",
    "START を受け取ったら、moveTo() が RESULT_GOAL を返すまで sense() か moveTo() を"
    "呼び続けます。solveMaze() が呼ばれているか、途中で return していないか確かめましょう。",
)
