import re

import hil
from tests.support import ROOT


def test_every_public_name_exists_and_is_documented():
    manual = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [getattr(hil, name).__name__ for name in hil.__all__] == hil.__all__
    assert [name for name in hil.__all__ if not re.search(rf"[` ]{name}\b", manual)] == []


def test_scenarios_use_only_the_public_api():
    """Teachers keep their copies, so whatever those import has to go on working."""
    sources = (path.read_text(encoding="utf-8") for path in ROOT.glob("scenarios/**/*.py"))
    assert re.findall(r"(?:from|import) hil\.\S+", "".join(sources)) == []
