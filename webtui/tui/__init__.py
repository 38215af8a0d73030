"""The interactive app.

`shell` is the Textual app, and `screen` wires three things together: `research` (the thread and its jobs,
and the only way to the engine), `desk` (the panes) and the performers of the actions in `actions`.
"""

import gc
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webtui.config.settings import Settings


def run(settings: "Settings", start: str | None = None, offline: bool = False) -> None:
    """Run the app until the person quits. `start` is a URL or a question."""
    # Textual reads this on import. At its 60, a key that follows a spinner frame waits up to 17 ms to show.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    # Starting makes many objects and no garbage. The screen collects again after its first frame.
    gc.disable()
    try:
        from webtui.tui.app import WebtuiApp

        app = WebtuiApp(settings, start, offline)
        app.run()
    finally:
        gc.enable()
    if app.crash:
        raise app.crash
