"""The page from which people take the bookmarklet."""

from __future__ import annotations

from hil.language import Lang, Text
from hil.replay.bookmarklet import SAVE, bookmarklet
from hil.reports.page import templates

_TITLE = Text("Record games on the Web page", "Web ページのゲームを記録する")
_NAME = Text("Record game", "ゲームを記録")
_STEPS = (
    Text(
        "Drag the button above to the bookmarks bar of Chrome or Edge. "
        "Ctrl+Shift+B (⌘+Shift+B on a Mac) shows the bar.",
        "上のボタンを Chrome か Edge のブックマークバーへドラッグします。"
        "バーは Ctrl+Shift+B (Mac では ⌘+Shift+B) で表示できます。",
    ),
    Text(
        "Open the game's page, and click the bookmark before you start a game. "
        "A red button appears in the corner.",
        "ゲームのページを開き、ゲームを始める前にブックマークをクリックします。"
        "画面の隅に赤いボタンが出ます。",
    ),
    Text(
        "Play as many games as you like, then click “{save}”. A reload discards the recording.",
        "好きなだけゲームをしてから「{save}」をクリックします。ページを再読み込みすると記録は消えます。",
    ).format(save=SAVE),
    Text("Judge and watch the saved file:", "保存したファイルを判定・再生します:"),
)
_PRIVACY = Text(
    "The recording stays on your computer; nothing is sent anywhere.",
    "記録はこのパソコンに保存されるだけで、どこにも送信されません。",
)


def render_bookmarklet(lang: Lang) -> str:
    page = templates().get_template("page_bookmarklet.html")
    words = {"title": _TITLE, "name": _NAME, "steps": _STEPS, "privacy": _PRIVACY}
    return page.render(lang=lang, address=bookmarklet(lang), **words)
