"""Words that students read, always in both English and Japanese."""

from __future__ import annotations

import locale
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Lang = Literal["en", "ja"]


@dataclass(frozen=True, slots=True)
class Text:
    en: str
    ja: str

    @classmethod
    def verbatim(cls, words: str) -> Text:
        """Words that have no translation, such as a compiler's."""
        return cls(words, words)

    @classmethod
    def join(cls, separator: str, parts: Sequence[Text]) -> Text:
        return cls(separator.join(p.en for p in parts), separator.join(p.ja for p in parts))

    def __str__(self) -> str:
        return self.en

    def say(self, lang: Lang) -> str:
        return self.ja if lang == "ja" else self.en

    def format(self, **values: object) -> Text:
        """Fill the placeholders. A value that is a Text goes in in the matching language."""

        def fill(lang: Lang) -> str:
            return self.say(lang).format_map(
                {name: v.say(lang) if isinstance(v, Text) else v for name, v in values.items()}
            )

        return Text(fill("en"), fill("ja"))


def locale_lang() -> Lang:
    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    # Windows sets none of those, and calls its locale "Japanese_Japan".
    name = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "ja" if name.lower().startswith("ja") else "en"
