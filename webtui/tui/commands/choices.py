"""How the next questions are answered. The header shows each choice, and none is saved."""

from collections.abc import Sequence
from typing import TypeVar

from webtui.core.answer import LOCAL
from webtui.core.choices import DEPTHS, SINCE, Depth
from webtui.engine.services import answerer_name
from webtui.tui.actions import Action, Handlers, Performer
from webtui.tui.base_app import BaseApp
from webtui.tui.session import Session

Value = TypeVar("Value")
_WITH_A_MODEL: dict[Depth, str] = {
    "quick": "one search, and one call to the model.",
    "normal": "the model searches and reads until it can answer.",
    "deep": "a plan, up to 30 searches and 40 pages, and a report.",
}
_WITH_EXCERPTS: dict[Depth, str] = {
    "quick": "with no model, the same as normal.",
    "normal": "excerpts from the best few pages.",
    "deep": "excerpts from 15 pages, grouped by source.",
}


class ChoiceCommands(Performer):
    def __init__(self, app: BaseApp, session: Session) -> None:
        self._app, self._session = app, session

    def handlers(self) -> Handlers:
        return {
            Action.CYCLE_SINCE: self._cycle_since,
            Action.CYCLE_DEPTH: self._cycle_depth,
            Action.TOGGLE_MODEL: self._toggle_model,
            Action.TOGGLE_OFFLINE: self._toggle_offline,
        }

    def _cycle_since(self) -> None:
        self._session.since = since = _after(self._session.since, (None, *SINCE))
        self._changed(f"Searches cover the past {since}." if since else "Searches cover any time.")

    def _cycle_depth(self) -> None:
        self._session.chosen_depth = depth = _after(self._session.depth, DEPTHS)
        meanings = _WITH_EXCERPTS if self._session.answerer == LOCAL else _WITH_A_MODEL
        self._changed(f"{depth.title()}: {meanings[depth]}")

    def _toggle_model(self) -> None:
        session = self._session
        if (model := answerer_name(session.settings.config)) == LOCAL:
            self._app.tell("There is no model: set ANTHROPIC_API_KEY, or [model] in the config.")
        elif session.offline:
            self._app.tell("Offline, answers are always excerpts.")
        else:
            session.use_model = not session.use_model
            self._changed(
                f"{model} answers." if session.use_model else "Answers are excerpts: no model is called."
            )

    def _toggle_offline(self) -> None:
        session = self._session
        session.offline = not session.offline
        if not session.offline:
            self._changed("Online.")
        elif session.running:
            self._changed("Offline from the next job on. Those that are running stay online.")
        else:
            self._changed("Offline: only the cache and the library are read.")

    def _changed(self, message: str) -> None:
        self._session.changed()
        self._app.tell(message)


def _after(value: Value, values: Sequence[Value]) -> Value:
    return values[(values.index(value) + 1) % len(values)]
