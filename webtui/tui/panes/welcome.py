"""What a new thread shows: what to type, who will get the question, and who answers."""

from webtui.config.schema import Config
from webtui.core.answer import LOCAL
from webtui.engine.services import answerer_name, search_services
from webtui.render.flow import Span
from webtui.tui.keymap import Keymap
from webtui.tui.reader.notice import Notice
from webtui.tui.widgets.painted import span


def welcome(config: Config, keymap: Keymap, problems: list[str]) -> Notice:
    def key(action: str) -> Span:
        return span(keymap.hint(action), "code")

    first, *fallbacks = search_services(config)
    searchers = f"; if that fails, to {', then '.join(fallbacks)}." if fallbacks else "."
    answerer = [span(answerer_name(config), "strong"), span(".")]
    if answerer[0].text == LOCAL:
        answerer = [span("the pages themselves", "strong"), span(", as excerpts. ")]
        answerer += [span("Set ANTHROPIC_API_KEY to have Claude write them.")] * (
            config.model.provider == "auto"
        )
    return Notice(
        [span("Ask the web, and see the evidence", "title")],
        *([span("✗ ", "error"), span(problem)] for problem in problems),
        ["Type a question and press Enter. To read one page, press ", key("focus_fetch"), "."],
        ["Your question goes to ", span(first, "strong"), searchers],
        ["Answers come from ", *answerer],
        ["In an answer, ", key("open"), " opens the evidence and ", key("go_back"), " comes back."],
    )
