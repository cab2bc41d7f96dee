"""What a student is told about a grade."""

from hil.grading.records import Status
from hil.language import Text
from hil.match.wording import RIG_FAULT
from hil.verdict import Explanation

STATUSES = {
    Status.GRADED: Text("Graded", "採点済み"),
    Status.OVERRIDDEN: Text("Set by the teacher", "教員が設定"),
    Status.BASELINE: Text("Baseline", "基準"),
    Status.BUILD_FAILED: Text("Build failed", "ビルド失敗"),
    Status.NO_SKETCH: Text("No sketch", "スケッチなし"),
    Status.AMBIGUOUS: Text("Several sketches", "スケッチが複数"),
    Status.UNREADABLE: Text("Unreadable", "読み込み不可"),
    Status.WRONG_GAME: Text("Wrong game", "別のゲーム"),
    Status.RIG_ERROR: Text("Not graded yet", "採点保留"),
    Status.PENDING: Text("Not graded yet", "未採点"),
}
CRITERIA = {
    "completion": Text("Completion", "達成度"),
    "efficiency": Text("Efficiency", "効率"),
    "latency": Text("Latency", "応答時間"),
}
CRITERIA_MEANING = {
    "completion": Text(
        "Reaching the goal, or the share of the steps survived.",
        "ゴールしたかどうか、または生き残った歩数の割合です。",
    ),
    "efficiency": Text(
        "Few moves and few requests. A sense counts as a request.",
        "歩数と要求回数の少なさです。sense も要求に数えます。",
    ),
    "latency": Text(
        "No late answer in a game. A lost game earns only the share that it completed.",
        "応答が一度も遅れなかったゲームの得点です。負けたゲームは達成度の分だけです。",
    ),
}

EMPTY = Text("The submission is empty.", "提出物が空です。")
NO_SKETCH = Text(
    "There is no .ino file among: {names}", "提出物に .ino ファイルがありません: {names}"
)
IT = Text("it", "提出物")
UNREADABLE = Text("The submission cannot be read: {reason}", "提出物を読み込めません: {reason}")
WRONG_GAME = Text(
    "There is no sketch for {game}, only one for {written_for}.",
    "{game}のスケッチがありません。提出されたのは{written_for}用です。",
)
HAND_IN_HINT = Text(
    "Hand in the sketch's folder as a .zip, or its .ino file.",
    "スケッチのフォルダを .zip にしたもの、または .ino ファイルを提出しましょう。",
)
MISNAMED_HINT = Text(
    "Take .txt off the end of the sketch's name.", "スケッチの名前の最後の .txt を消しましょう。"
)
AMBIGUOUS = Text(
    "There are several different sketches, and it is not clear which to grade: {names}",
    "内容の違うスケッチが複数あり、どれを採点すればよいか分かりません: {names}",
)
AMBIGUOUS_HINT = Text(
    "Hand in only the one that should count.", "採点してほしいものを 1 つだけ提出しましょう。"
)

DETOURS = Text("Detours", "遠回り")
SENSING = Text("Many requests", "要求が多い")
WASTEFUL = Text(
    "It reached the goal in {steps} moves, where the shortest path has {best}, and made "
    "{requests} requests. That is an efficiency of {efficiency:.2f}.",
    "最短 {best} 歩のところを {steps} 歩、要求 {requests} 回でゴールしました。"
    "効率は {efficiency:.2f} です。",
)
DETOUR_HINT = Text(
    "sense() works at any distance. Find the way with it first, and then walk only that way.",
    "sense() は離れたマスにも使えます。先に道を調べてから、その道だけを歩きましょう。",
)
SENSING_HINT = Text(
    "Ask about each cell at most once, and first about those nearer the goal, as A* does.",
    "同じマスを調べるのは 1 回だけにし、A* のようにゴールに近いマスから先に調べましょう。",
)

COST = Text("{points} points lost in {games} games", "{games} ゲームで {points} 点の失点")
COST_OF_ONE = Text("{points} points lost in one game", "1 ゲームで {points} 点の失点")
TOTAL = Text("Total", "合計")
FIX_FIRST = Text("First thing to fix", "最初に直すところ")
FIX_NEXT = Text("After that", "その次に")
FLAWLESS = Text("Full marks: there is nothing to fix.", "満点です。直すところはありません。")
GRADED_FILE = Text("Graded file", "採点したファイル")
PUBLIC_LEVELS = Text(
    "These were the public levels. Grading deals others, so your grade may differ a little.",
    "公開用のレベルで採点しました。本番は別のレベルを使うため、点数は少し変わることがあります。",
)
CLANG_IS_STRICTER = Text(
    "This was built with clang, which refuses some code that the Arduino IDE accepts. "
    "If the sketch builds in the IDE, tell your teacher.",
    "clang でビルドしました。Arduino IDE では通るコードがエラーになることがあります。"
    "IDE でビルドできる場合は先生に伝えてください。",
)
WATCH = Text(
    "To watch these games, add: --html feedback.html",
    "ゲームを再生して見るには --html feedback.html を付けます。",
)
NOT_USED = Text(
    "Not used, because they lie in the sketch's folder: {names}. To use them, add: --course .",
    "スケッチのフォルダにあるため使いません: {names}。使うには --course . を付けます。",
)


def rig_fault(reason: object) -> Explanation:
    return Explanation(RIG_FAULT.format(reason=reason))
