"""Helpers that several test modules share."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


def shared(name):
    """A path in the course material beside the checkout; the test is skipped without it."""
    if not (SHARED / name).exists():
        pytest.skip(f"needs ../shared/{name}")
    return SHARED / name


def page_data(name):
    return json.loads(shared(f"page/{name}").read_text(encoding="utf-8"))
