"""What students read exists in both languages, with the same blanks to fill."""

import importlib
import string

import hil
from hil.language import Text
from tests.support import ROOT


def texts_in(value):
    if isinstance(value, Text):
        yield value
    elif isinstance(value, dict | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)


def blanks(form):
    try:
        return {name for _, name, _, _ in string.Formatter().parse(form) if name}
    except ValueError:
        return set()


def test_both_languages_have_the_same_blanks_and_fit_a_cp932_console():
    sources = (path for path in ROOT.glob("hil/**/*.py") if b"Text(" in path.read_bytes())
    names = (".".join(path.relative_to(ROOT).with_suffix("").parts) for path in sources)
    modules = map(importlib.import_module, names)
    texts = {text for module in modules for text in texts_in(vars(module))}
    assert len(texts) > 100
    assert [text for text in texts if blanks(text.en) != blanks(text.ja)] == []
    characters = {character for text in texts for character in text.en + text.ja}
    assert {c for c in characters if not c.encode("cp932", "ignore")} == set()


def test_every_public_name_can_be_imported():
    assert [getattr(hil, name).__name__ for name in hil.__all__] == hil.__all__
