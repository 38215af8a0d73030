"""The look of both sizes. To accept a change, run with WEBTUI_UPDATE_SNAPSHOTS=1 and read the diff."""

import os

import pytest

from tests.tui.turns import SNAPSHOTS, finished_turn
from webtui.core.outcome import Thread


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_the_start_an_answer_and_a_page(open_app, size):
    async with open_app(size=size) as user:
        screens = [user.screen]
        user.app.main.session.use_thread(Thread(turns=[finished_turn()]))
        for keys in (["f3"], ["enter", "g"]):
            await user.press(*keys)
            screens.append(user.screen)
    snapshot, text = SNAPSHOTS / f"{size[0]}x{size[1]}.txt", "\n\n".join(screens) + "\n"
    if os.environ.get("WEBTUI_UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, encoding="utf-8")
    assert text == snapshot.read_text(encoding="utf-8")
