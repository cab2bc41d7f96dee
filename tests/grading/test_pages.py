"""The pages in a real browser. The `tab` fixture fails on any script error or request."""

from tests.grading.conftest import MARKUP


def column(tab, number):
    return tab.locator(f"table.class tbody tr:visible td:nth-child({number})").all_inner_texts()


def test_the_teachers_page_sorts_filters_and_leads_to_the_feedback(graded, tab):
    tab.on("dialog", lambda dialog: tab.evaluate("throw 'a name ran as a script'"))
    tab.goto((graded.out / "index.html").as_uri())
    assert {"学生一", MARKUP, "=1+1", "(starter)"} <= set(column(tab, 1))
    assert sum(map(int, tab.locator(".histogram b").all_inner_texts())) == 8
    assert "Detours" in tab.locator(".common tbody tr").first.inner_text()

    for descending in (False, True):
        tab.get_by_role("button", name="Score").click()
        scores = list(map(float, column(tab, 2)))
        assert scores == sorted(scores, reverse=descending)
    tab.get_by_role("searchbox").fill("ＳＣＲＩＰＴ")
    assert column(tab, 1) == [MARKUP]

    tab.get_by_role("link", name=MARKUP).click()
    assert tab.locator("h1").inner_text() == MARKUP
    assert "The sketch crashed at step" in tab.locator(".fault").first.inner_text()


def test_feedback_plays_its_games_and_fits_a_phone(graded, tab):
    tab.set_viewport_size({"width": 380, "height": 700})
    tab.goto((graded.out / "feedback" / "student-03.html").as_uri())
    player = tab.locator(".player").first
    player.locator("[data-action=first]").click()
    start = player.locator(".step").inner_text()
    player.locator("[data-action=last]").click()
    assert int(start) < int(player.locator(".step").inner_text())
    tab.locator("summary").click()
    assert tab.locator(".games tbody tr").count() == 4
    assert tab.evaluate("document.documentElement.scrollWidth") <= 380


def test_the_teachers_page_has_its_notes_in_japanese(graded):
    graded.again("--lang=ja")
    page = (graded.out / "index.html").read_text(encoding="utf-8")
    assert "同じコード: 配布スケッチ" in page
    assert ".ino ファイルがありません" in page
