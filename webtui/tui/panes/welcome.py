"""What a new thread shows: what to type, who will get the question, and who answers."""

from webtui.config.schema import Config
from webtui.core.answer import LOCAL
from webtui.engine.services import answerer_name, search_services
from webtui.render.flow import Span
from webtui.tui.actions import Action
from webtui.tui.keymap import Keymap
from webtui.tui.viewer.notice import Notice, Paragraph
from webtui.tui.widgets.painted import span


def welcome(config: Config, keymap: Keymap, problems: list[str], offline: bool, answerer: str) -> Notice:
    def key(action: Action) -> Span:
        return span(keymap.hint(action), "code")

    destinations = (
        _when_offline(key(Action.TOGGLE_OFFLINE))
        if offline
        else [_searchers(config), _answerer(config, answerer)]
    )
    return Notice(
        [span("Ask the web, and see the evidence", "title")],
        *([span("✗ ", "error"), span(problem)] for problem in problems),
        [
            "Type a question and press Enter. Paste a URL to read that page, and press ",
            key(Action.ASK_PAGE),
            " there to ask about it.",
        ],
        *destinations,
        ["In an answer, ", key(Action.OPEN), " opens the evidence and ", key(Action.GO_BACK), " comes back."],
    )


def _when_offline(toggle: Span) -> list[Paragraph]:
    return [
        ["You are ", span("offline", "strong"), ": nothing leaves this machine. ", toggle, " goes online."],
        ["Answers are excerpts from the library, which ", span("webtui library add URL", "code"), " fills."],
    ]


def _searchers(config: Config) -> Paragraph:
    first, *fallbacks = search_services(config)
    others = f"; if that fails, to {', then '.join(fallbacks)}." if fallbacks else "."
    return ["Your question goes to ", span(first, "strong"), others]


def _answerer(config: Config, name: str) -> Paragraph:
    if name != LOCAL:
        return ["Answers come from ", span(name, "strong"), "."]
    could_be_claude = config.model.provider == "auto" and answerer_name(config) == LOCAL
    offer = " Set ANTHROPIC_API_KEY to have Claude write them." if could_be_claude else ""
    return ["Answers come from ", span("the pages themselves", "strong"), f", as excerpts.{offer}"]
