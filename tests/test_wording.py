"""What students read exists in both languages, with the same blanks to fill."""

import importlib
import string

from hil.language import Text
from tests.support import ROOT


def texts_in(value):
    if isinstance(value, Text):
        yield value
    elif isinstance(value, dict | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from texts_in(inner)


def texts_of(*packages):
    sources = (path for package in packages for path in ROOT.glob(f"{package}/**/*.py"))
    worded = (path.relative_to(ROOT) for path in sources if b"Text(" in path.read_bytes())
    modules = (importlib.import_module(".".join(path.with_suffix("").parts)) for path in worded)
    texts = {text for module in modules for text in texts_in(vars(module))}
    assert len(texts) > 100
    return texts


def blanks(form):
    try:
        return {name for _, name, _, _ in string.Formatter().parse(form) if name}
    except ValueError:
        return set()


def test_both_languages_have_the_same_blanks():
    assert [text for text in texts_of("hil") if blanks(text.en) != blanks(text.ja)] == []


def test_explanations_fit_a_cp932_console():
    words = "".join(text.en + text.ja for text in texts_of("hil/games", "hil/build", "hil/match"))
    assert {character for character in words if not character.encode("cp932", "ignore")} == set()
