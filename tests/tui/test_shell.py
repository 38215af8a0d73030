"""Keys, menus, themes and the layout, in the running app."""

import os
import re
from pathlib import Path

import pytest

from webtui.tui.actions import ACTIONS
from webtui.tui.keymap import Keymap

HERE = Path(__file__).parent


def test_the_manual_lists_the_keys_as_they_are():
    assert Keymap({}, Path()).reference() in (HERE.parents[1] / "docs/app.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("size", [(80, 24), (20, 5)])
async def test_every_action_runs_with_nothing_open(open_app, size):
    async with open_app(size=size) as user:
        for action in [action for action in ACTIONS if action != "quit"]:
            assert user.app.perform(action), action
            await user.settle()
            await user.press("escape")
        assert user.app.screen is user.app.main


async def test_a_rebound_key_works_and_is_shown_in_the_footer_and_help(open_app, home):
    home.configure(keys={"focus_fetch": "ctrl+k"})
    async with open_app() as user:
        await user.sees("^k Fetch")
        await user.press("ctrl+o")
        assert user.app.focused.id == "question"
        await user.press("ctrl+k")
        assert user.app.focused.id == "url"
        await user.press("f1")
        await user.until(lambda: re.search(r"ctrl\+k .*focus_fetch", user.screen))


async def test_a_bad_theme_or_key_is_reported_and_the_app_starts(open_app, home):
    home.configure(theme="mine", keys={"focus_serch": "f12"})
    (home.path / "themes").mkdir()
    (home.path / "themes/mine.toml").write_text('[colors]\nprimary = "[/x]"')
    async with open_app(size=(100, 40)) as user:
        await user.sees("keys.focus_serch", "colors.primary", "Type a question")
        assert user.app.theme == "webtui-dark"


async def test_a_theme_colours_the_reader_and_is_remembered(open_app, home, site):
    (home.path / "themes").mkdir()
    (home.path / "themes/mine.toml").write_text('[reader]\nkeyword = "on #123456"')
    url = site.serve("/page", "```python\nimport os\n```", content_type="text/markdown")
    async with open_app(url) as user:
        await user.sees("import os")
        for name in ("webtui-terminal", "webtui-light", "mine"):
            await user.press("T")
            await user.enter(name)
            await user.until(lambda name=name: user.app.theme == name)
        await user.settle()
        await user.until(lambda: user.painted("keyword") == "import")
    async with open_app() as user:
        assert user.app.theme == "mine"


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_snapshots(open_app, home, search, proxy, tls_site, size):
    """To accept a change, run with WEBTUI_UPDATE_SNAPSHOTS=1 and read the diff."""
    page = (HERE / "snapshots/page.md").read_text(encoding="utf-8")
    tls_site.serve("/wal", page, content_type="text/markdown")
    search.add("https://docs.test/wal", "Write-ahead log", "Settings of the log and of checkpoints.")
    async with open_app(size=size) as user:
        await user.ask("time between checkpoints")
        # Timings and paths differ from run to run, so the trace is emptied.
        user.app.main.research.turn.steps.clear()
        user.app.main.research.changed()
        await user.settle()
        screens = [user.screen]
        await user.press("enter", "g")
        screens.append(user.screen)
    snapshot, text = HERE / f"snapshots/{size[0]}x{size[1]}.txt", "\n\n".join(screens) + "\n"
    if os.environ.get("WEBTUI_UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, encoding="utf-8")
    assert text == snapshot.read_text(encoding="utf-8")
