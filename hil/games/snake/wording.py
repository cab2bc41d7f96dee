"""What a student is told about a snake game."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from itertools import pairwise

from hil.games.grid import Cell
from hil.language import Text
from hil.verdict import Explanation

TITLE = Text("Snake", "スネーク")

SILENCE_HINT = Text(
    "Call sendDir() after CMD_START and after every CMD_TICK, even to go straight on. "
    "The page would keep the old direction, but the course asks for an answer every time.",
    "CMD_START と CMD_TICK を受け取るたびに、直進するときも sendDir() を呼んでください。"
    "ページは返事がなくても同じ向きに進みますが、課題では毎回答える決まりです。",
)


class Obstacle(Enum):
    """What the snake did, and one thing to try."""

    EDGE = (
        Text("left the field at {head}", "{head} から盤面の外に出ました"),
        Text(
            "Check that the next x and y are both from 0 to 15. "
            "Use a signed type: in a uint8_t, 0 - 1 is 255.",
            "次の x と y がどちらも 0〜15 に入っているか確かめてください。"
            "uint8_t では 0 - 1 が 255 になるので、符号付きの型を使いましょう。",
        ),
    )
    ROCK = (
        Text("hit the rock at {cell}", "{cell} の岩にぶつかりました"),
        Text(
            "Keep every CMD_ROCK (x is buf[1], y is buf[2]) until the next CMD_RESET. Rocks come "
            "about 10 ms apart, before CMD_START, and one not read in time is overwritten.",
            "CMD_ROCK（x は buf[1]、y は buf[2]）は次の CMD_RESET まですべて覚えておきましょう。"
            "岩は CMD_START の前に約 10 ms 間隔で届き、読むのが遅れると上書きされます。",
        ),
    )
    HEAD = (
        Text(
            "was sent (0, 0) and so ran into itself at {head}",
            "方向が (0, 0) だったため {head} で自分にぶつかりました",
        ),
        Text(
            "The snake cannot stand still. Make sure that every branch of your code sets dx or dy.",
            "スネークは止まれません。どの分岐を通っても dx か dy が設定されるようにしてください。",
        ),
    )
    NECK = (
        Text(
            "turned straight back into itself at {cell}", "逆戻りして {cell} で自分にぶつかりました"
        ),
        Text(
            "Mark the head's cell as taken on CMD_START and on every CMD_TICK, and never choose "
            "a taken cell. Note that dy = +1 is down.",
            "CMD_START と CMD_TICK のたびに頭のマスを使用済みにして、そのマスは選ばないでください。"
            "dy = +1 は下向きです。",
        ),
    )
    START = (
        Text("ran into its starting cell {cell}", "スタート地点 {cell} にぶつかりました"),
        Text(
            "The tail never moves, so mark the cell in CMD_START as taken too.",
            "しっぽは動きません。CMD_START で届くマスも使用済みにしてください。",
        ),
    )
    BODY = (
        Text("ran into itself at {cell}", "{cell} で自分にぶつかりました"),
        Text(
            "The tail never moves: keep every visited cell marked until CMD_RESET, "
            "and check the mark before each step.",
            "しっぽは動きません。通ったマスは CMD_RESET まで覚えておき、進む前に確かめてください。",
        ),
    )


_SURVIVED = Text("Survived all {target} steps.", "{target} 歩を最後まで進みました。")
_COLLIDED = Text(
    "On step {step} of {target} the snake {did}, although {way_out} was free.",
    "{target} 歩中 {step} 歩目に、{did}。{way_out} は空いていました。",
)
_MAYBE_GAVE_UP = Text(
    'The answer was "right", which many sketches give when they see no way out. If yours does, '
    "its map is wrong: see that CMD_RESET clears the last level's rocks and trail.",
    "返した向きは「右」でした。逃げ場がないときに右を返すスケッチなら、盤面の記録がずれています。"
    "CMD_RESET で前のレベルの岩と通った跡を消しているか確かめてください。",
)
_TRAPPED = Text(
    "The snake was trapped at {head} after {steps} of {target} steps: no neighbour was free.",
    "{target} 歩中 {steps} 歩進んだところで、{head} で行き止まりになりました。",
)
_TRAPPED_HINT = Text(
    "Before each step, count the cells that you could still reach from it, and avoid steps that "
    "cut the free cells in two.",
    "進む前にその先で届くマスの数を数え、空きマスを分断する向きを避けましょう。",
)
_ILLEGAL = Text(
    "On step {step} the sketch answered {direction} at {head}, which is {kind}. "
    "The page does not check this, but the rules allow only one cell up, down, left or right.",
    "{step} 歩目に {head} で返した方向 {direction} は{kind}です。"
    "ページはこれを検査しませんが、ルールで動けるのは上下左右に 1 マスだけです。",
)
_DIAGONAL = Text("a diagonal", "斜めの移動")
_DIAGONAL_HINT = Text(
    "Set both dx and dy on every tick: one to +1 or -1, the other to 0.",
    "毎回 dx と dy の両方を設定し、片方を +1 か -1、もう片方を 0 にしてください。",
)
_JUMP = Text("a jump", "マスを飛び越す移動")
_JUMP_HINT = Text(
    "sendDir() takes a direction, such as (1, 0) or (0, -1), and not the next cell's position.",
    "sendDir() に渡すのは (1, 0) や (0, -1) のような向きで、次のマスの座標ではありません。",
)


def survived(target: int) -> Explanation:
    return Explanation(_SURVIVED.format(target=target))


def trapped(path: Sequence[Cell], target: int) -> Explanation:
    what = _TRAPPED.format(head=path[-1], steps=len(path) - 1, target=target)
    return Explanation(what, hint=_TRAPPED_HINT)


def collided(
    path: Sequence[Cell], target: int, obstacle: Obstacle, cell: Cell, way_out: Cell
) -> Explanation:
    x, y = head = path[-1]
    did, hint = obstacle.value
    what = _COLLIDED.format(
        step=len(path), target=target, did=did.format(head=head, cell=cell), way_out=way_out
    )
    has_steered = any(after != (before[0] + 1, before[1]) for before, after in pairwise(path))
    maybe_gave_up = has_steered and cell == (x + 1, y)
    return Explanation(what, hint=hint, details=(_MAYBE_GAVE_UP,) if maybe_gave_up else ())


def illegal(path: Sequence[Cell], direction: Cell) -> Explanation:
    is_diagonal = abs(direction[0]) == abs(direction[1]) == 1
    kind, hint = (_DIAGONAL, _DIAGONAL_HINT) if is_diagonal else (_JUMP, _JUMP_HINT)
    what = _ILLEGAL.format(step=len(path), direction=direction, head=path[-1], kind=kind)
    return Explanation(what, hint=hint)
