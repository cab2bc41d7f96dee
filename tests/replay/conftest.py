import shutil

import pytest

from tests.support import missing

_OFFLINE = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, so it must not outlive the module."""
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    program = next(filter(None, map(shutil.which, names)), None) or missing("chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=_OFFLINE)
        yield chromium
        chromium.close()


@pytest.fixture
def tab(browser):
    """A page that fails its test on a script error or on any request beyond its own file."""
    page = browser.new_page()
    problems = []
    page.on("pageerror", problems.append)
    page.on("console", lambda said: said.type == "error" and problems.append(said.text))
    page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or problems.append(r.url))
    yield page
    page.close()
    assert problems == []
