"""The compile errors that beginners meet most, as GCC and clang word them and as we do."""

from __future__ import annotations

import re
from dataclasses import dataclass

from hil.build.includes import MISSING, OUTSIDE
from hil.language import Text


@dataclass(frozen=True)
class Mistake:
    pattern: str
    """Its one group, if it has any, is the `{name}` in the words."""
    what: Text
    hint: Text
    gcc_may_accept: bool = False

    def name_in(self, message: str) -> str | None:
        match = re.search(self.pattern, message)
        return None if match is None else next(filter(None, match.groups()), "")


MISSING_FILE = Mistake(
    MISSING + r' \w+ *["<]([^">]+)',
    Text(
        "The sketch includes {name}, but has no such file.",
        "{name} をインクルードしていますが、そのファイルがスケッチにありません。",
    ),
    Text(
        "Check the spelling, and hand in the whole sketch folder. Libraries are not installed.",
        "つづりを確かめ、スケッチのフォルダーごと提出してください。追加のライブラリは使えません。",
    ),
)
OUTSIDE_FILE = Mistake(
    OUTSIDE,
    Text(
        "This line may read a file outside the sketch's folder. The IDE allows that; we do not.",
        "この行はスケッチのフォルダーの外のファイルを読むおそれがあります。"
        "IDE ではできますが、ここでは禁止です。",
    ),
    Text(
        'Copy the file into the sketch\'s folder and name it directly: #include "name.h".',
        'ファイルをスケッチのフォルダーに入れ、#include "name.h" のように書いてください。',
    ),
)
UNDECLARED = Mistake(
    r"'([^']+)' (?:was not declared|does not name a type|undeclared|has not been declared)"
    r"|(?:undeclared identifier|unknown type name|no template named) '([^']+)'",
    Text("The name {name} is not known here.", "{name} という名前は、ここでは定義されていません。"),
    Text(
        "Check its spelling and capitals. A variable must be declared above its use, and exists"
        " only inside the braces in which it was declared.",
        "つづりと大文字・小文字を確かめてください。変数は使う場所より上で宣言します。"
        "波かっこの中で宣言した変数は、その中でしか使えません。",
    ),
)
NO_SEMICOLON = Mistake(
    r"\bexpected (?:',' or )?';'|expected initializer before",
    Text("A semicolon (;) seems to be missing.", "セミコロン (;) が抜けているようです。"),
    Text("End the statement with ;.", "文の終わりに ; を付けてください。"),
)
UNCLOSED_BRACE = Mistake(
    r"expected '}'|function.definition is not allowed",
    Text("A {{ is never closed.", "{{ に対応する }} がありません。"),
    Text(
        "Add the missing }}. The IDE's Auto Format (Ctrl+T) shows where the blocks end.",
        "足りない }} を書き足してください。IDE の自動整形 (Ctrl+T) でブロックの範囲が分かります。",
    ),
)
UNCLOSED_QUOTE = Mistake(
    r"missing terminating '?([\"'])",
    Text("The quote {name} is never closed.", "引用符 {name} が閉じられていません。"),
    Text(
        "Close it on the same line, with a half-width {name}.",
        "同じ行で、半角の {name} を使って閉じてください。",
    ),
)
OUTSIDE_FUNCTION = Mistake(
    r"expected declaration before '}'|extraneous closing brace"
    r"|expected unqualified-id(?: before '(?:if|else|for|while|do|switch|return)'|$)",
    Text("This line is outside every function.", "この行は、どの関数の中にも入っていません。"),
    Text(
        "Look above it for a }} too many, or move the line into a function.",
        "上に余分な }} がないか確かめるか、この行を関数の中に移してください。",
    ),
)
DEFINED_TWICE = Mistake(
    r"(?:redefinition|redeclaration) of '(?:[^'(]*[ *&])?([\w:]+)(?: ?[(\[][^']*)?'"
    r"|conflicting declaration '(?:[^'(]*[ *&])?([\w:]+)(?: ?[(\[][^']*)?'"
    r"|(\w+)(?: ?[(\[][^']*)?' redeclared as",
    Text("The name {name} is defined twice.", "{name} が二重に定義されています。"),
    Text(
        "Remove or rename one of the two. All the tabs of a sketch are one program.",
        "どちらかを消すか、名前を変えてください。タブはすべて 1 つのプログラムになります。",
    ),
)
NAME_TAKEN = Mistake(
    r"(?:expansion of|expanded from) macro '(\w+)'",
    Text(
        "The name {name} is already in use, by Arduino or by a #define.",
        "{name} という名前は、Arduino または #define ですでに使われています。",
    ),
    Text("Give yours another name.", "別の名前を付けてください。"),
)
DEFINE_WITH_SEMICOLON = Mistake(
    "",
    Text("A #define ends in a semicolon.", "#define の行がセミコロンで終わっています。"),
    Text(
        "Take the ; out: it is pasted in wherever the name is used.",
        "; を消してください。名前を使ったすべての場所に ; も貼り付けられてしまいます。",
    ),
)
CODE_FENCE = Mistake(
    "",
    Text("This line is Markdown, not code.", "この行はコードではなく Markdown の記号です。"),
    Text("Delete each line that starts with ```.", "``` で始まる行をすべて消してください。"),
)
ANY_OTHER = Mistake(
    "",
    Text("The compiler could not understand this line.", "コンパイラがこの行を解釈できません。"),
    Text(
        "Look at this line and the one before it. Fix the first error first: others often follow"
        " from it.",
        "この行と、その前の行を見直してください。最初のエラーを直すと、残りも消えることがよくあります。",
    ),
    gcc_may_accept=True,
)

MISTAKES = (
    MISSING_FILE,
    OUTSIDE_FILE,
    UNDECLARED,
    NO_SEMICOLON,
    UNCLOSED_BRACE,
    Mistake(
        r"expected '([)\]])'",
        Text("A closing {name} seems to be missing.", "閉じかっこ {name} が抜けているようです。"),
        Text(
            "Count the opening and closing brackets on this line.",
            "この行の開きかっこと閉じかっこの数を数えてください。",
        ),
    ),
    OUTSIDE_FUNCTION,
    UNCLOSED_QUOTE,
    Mistake(
        r"unterminated (?:/\* )?comment",
        Text(
            "A comment that starts with /* never ends.", "/* で始めたコメントが終わっていません。"
        ),
        Text("End it with */.", "*/ で閉じてください。"),
    ),
    DEFINED_TWICE,
    Mistake(
        r"no member named '(\w+)'|'(\w+)' is not a member of",
        Text("There is no member called {name}.", "{name} というメンバーはありません。"),
        Text(
            "Check its spelling and capitals against the class or struct.",
            "クラスや構造体の定義と、つづりや大文字・小文字を見比べてください。",
        ),
    ),
    Mistake(
        r"too (?:few|many) arguments",
        Text("This call has the wrong number of arguments.", "関数に渡す引数の数が違います。"),
        Text("Compare it with the function's definition.", "関数の定義と見比べてください。"),
    ),
    Mistake(
        r"no matching (?:member )?function for call",
        Text(
            "The arguments of this call do not suit the function.",
            "関数に渡している引数の数か型が合っていません。",
        ),
        Text(
            "Compare their number and their types with the function's definition.",
            "関数の定義と、引数の数と型を見比べてください。",
        ),
        gcc_may_accept=True,
    ),
    Mistake(
        r"jump to case label|cannot jump from switch",
        Text(
            "A variable is declared in the case above this one, without braces.",
            "この上の case の中で、波かっこなしで変数を宣言しています。",
        ),
        Text("Put {{ }} around that case's lines.", "その case の中身を {{ }} で囲んでください。"),
        gcc_may_accept=True,
    ),
    Mistake(
        r"lvalue required|not assignable|read-only|const-qualified|invalid array assignment",
        Text("The left side of = cannot be changed.", "= の左側は、代入できないものです。"),
        Text(
            "To compare, write ==. A constant or a whole array cannot be assigned to.",
            "比較なら == と書きます。定数や配列全体には代入できません。",
        ),
    ),
    Mistake(
        r"invalid use of non-static member function|member function must be called"
        r"|cannot convert '\w+::\w+' from type",
        Text("A function is named but not called.", "関数の名前だけで、呼び出していません。"),
        Text("Put () after its name.", "名前の後ろに () を付けてください。"),
    ),
    Mistake(
        r"cannot (?:convert|initialize|bind)|invalid conversion|incompatible|no viable conversion"
        r"|comparison between pointer",
        Text("A value has the wrong type here.", "値の型が合っていません。"),
        Text(
            "Make the two types named above the same.",
            "上のメッセージにある 2 つの型をそろえてください。",
        ),
        gcc_may_accept=True,
    ),
    ANY_OTHER,
)
