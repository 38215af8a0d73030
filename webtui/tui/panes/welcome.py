"""What a new thread shows: what to type, who will get the question, and who answers."""

from webtui.config.schema import Config
from webtui.core.answer import LOCAL
from webtui.engine.services import answerer_name, search_services
from webtui.render.flow import Span
from webtui.tui.keymap import Keymap
from webtui.tui.reader.notice import Notice, Paragraph
from webtui.tui.widgets.painted import span


def welcome(config: Config, keymap: Keymap, problems: list[str], offline: bool) -> Notice:
    def key(action: str) -> Span:
        return span(keymap.hint(action), "code")

    destinations = (
        _when_offline(key("toggle_offline")) if offline else [_searchers(config), _answerer(config)]
    )
    return Notice(
        [span("Ask the web, and see the evidence", "title")],
        *([span("✗ ", "error"), span(problem)] for problem in problems),
        ["Type a question and press Enter. To read one page, press ", key("focus_fetch"), "."],
        *destinations,
        ["In an answer, ", key("open"), " opens the evidence and ", key("go_back"), " comes back."],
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


def _answerer(config: Config) -> Paragraph:
    if (name := answerer_name(config)) != LOCAL:
        return ["Answers come from ", span(name, "strong"), "."]
    offer = " Set ANTHROPIC_API_KEY to have Claude write them." if config.model.provider == "auto" else ""
    return ["Answers come from ", span("the pages themselves", "strong"), f", as excerpts.{offer}"]
