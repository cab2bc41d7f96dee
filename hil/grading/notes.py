"""What a teacher is told beside a grade."""

from hil.language import Text

LATE = Text("late", "期限後の提出")
TEAM = Text("handed in together by {names}", "共同提出: {names}")
JOINED = Text("taken as one submission: {names}", "1 件の提出として扱いました: {names}")
APART = Text(
    "graded apart, but may be one person: {names}", "別々に採点しましたが、同一人物かも: {names}"
)
LATEST = Text("{name} is the latest of {count} versions", "{count} 版のうち最新の {name} を採点")
COPIES = Text(
    "equal sketches, taken as one student's: {names}",
    "同じ内容のスケッチを 1 人分として扱いました: {names}",
)
NOT_GRADED = Text("not graded: {names}", "採点していないファイル: {names}")
WHOLE_DOWNLOAD = Text(
    "if {name} is the class's download, give that file itself to hil grade",
    "{name} がクラス全体のダウンロードなら、そのファイルを hil grade に直接指定してください",
)
CONFIRM_WITH_GCC = Text(
    "built with zig's clang; confirm with --only and --toolchain gcc",
    "zig の clang でビルドしました。--only と --toolchain gcc で確認してください",
)
SET_BY_HAND = Text("set by hand from {score}", "教員が設定 (元の点数: {score})")
NO_SCORE = Text("no score", "なし")
REGRADED = Text(
    "regraded ({bench}); other results: {results}", "再採点 ({bench})。ほかの結果: {results}"
)
LAPSED = Text(
    "graded anew since its appeal; other results: {results}",
    "再採点の後に条件が変わり、採点し直しました。ほかの結果: {results}",
)

STARTER = Text("the starter", "配布スケッチ")
REFERENCE = Text("the reference", "見本のスケッチ")
AND_MORE = Text("{names} and {count} more", "{names} ほか {count} 人")
