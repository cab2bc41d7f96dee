"""Why what was handed in is no sketch. Each is one line, and starts with the file or folder."""

from hil.language import Text

NO_SUCH_PATH = Text(
    "{label}: there is no such file or folder", "{label}: そのファイルやフォルダーはありません"
)
NOT_A_SKETCH = Text(
    "{label} is not a sketch; give a sketch folder, an .ino file or a .zip",
    "{label} はスケッチではありません。スケッチのフォルダー、.ino、.zip のどれかを指定してください",
)
NO_SKETCH = Text(
    "{label} holds no sketch (.ino file){remedy}",
    "{label} にスケッチ (.ino ファイル) がありません{remedy}",
)
MISNAMED = Text("; take .txt off the name of {name}", "。{name} の名前から .txt を消してください")
SEVERAL = Text(
    "{label} holds more than one sketch ({names}); choose one",
    "{label} にスケッチが複数あります ({names})。1 つを選んでください",
)
EACH_WHOLE = Text("{names} each have a setup()", "{names} のそれぞれに setup() があります")
TOO_WIDE = Text(
    "{label} holds too many files to search; give the sketch's own folder",
    "{label} はファイルが多すぎて探せません。スケッチのフォルダーを指定してください",
)
TOO_MANY = Text(
    "{label} has more than the limit of {limit:,} files",
    "{label} のファイル数が上限の {limit:,} を超えています",
)
TOO_MANY_SOURCES = Text(
    "{label} has more than the limit of {limit} source files",
    "{label} のソースファイルの数が上限の {limit} を超えています",
)
TOO_MUCH_SOURCE = Text(
    "{label} has more than the limit of {limit:g} MiB of source",
    "{label} のソースが上限の {limit:g} MiB を超えています",
)
TOO_LARGE = Text(
    "{label} unpacks to more than the limit of {limit:g} MiB",
    "{label} は、展開すると上限の {limit:g} MiB を超えます",
)
TOO_DEEP = Text(
    "{label}: ZIPs are nested more than {limit} deep",
    "{label}: ZIP の入れ子が上限の {limit} 段を超えています",
)
LONG_PATH = Text(
    "{label}: the path of {name} is longer than the limit of {limit} characters",
    "{label}: {name} のパスが上限の {limit} 文字を超えています",
)
CLASH = Text(
    "{label}: rename {name}; another name differs only in its case or its signs",
    "{label}: 大文字・小文字や記号だけが違う名前があります。{name} の名前を変えてください",
)
TWO_OF_A_NAME = Text(
    "{label} holds two different files named {name}",
    "{label} に、内容の違う {name} が 2 つあります",
)
DAMAGED = Text(
    "{label} is damaged or is not a ZIP; make it again",
    "{label} は壊れているか、ZIP ではありません。作り直してください",
)
PASSWORD = Text(
    "{label} has a password; make it again without one",
    "{label} にはパスワードが付いています。パスワードなしで作り直してください",
)
COMPRESSION = Text(
    "{label} uses an unusual compression; make it again with Deflate",
    "{label} の圧縮方式には対応していません。Deflate で作り直してください",
)
