"""Answering without a model: the passages that best match the question, as the pages wrote them."""

from collections.abc import Sequence

from webtui.core.answer import LOCAL, Answer, Quote, Source
from webtui.core.markdown import escape
from webtui.passages.cutting import cut
from webtui.passages.query import Query
from webtui.passages.ranking import rank


def local_answer(question: str, sources: Sequence[Source]) -> Answer:
    """Up to three excerpts, best first."""
    read = [source for source in sources if source.reading]
    used = read or [source for source in sources if source.snippet]
    texts = [s.reading.document.markdown if s.reading else escape(s.snippet) for s in used]
    pages = [(text, cut(text)) for text in texts]
    ranked = rank(Query(question), pages)[:3]
    parts = [] if ranked and ranked[0].coverage > 0.4 else ["Sorry, no passage matched the question well."]
    quotes = []
    for row in ranked:
        source, passage = used[row.page], pages[row.page][1][row.index]
        body = texts[row.page][passage.start : passage.end][:600]
        label = "" if read else " (snippet-only)"
        parts += [f"**{escape(source.title)}**{label} [{source.n}]", "> " + body.replace("\n", "\n> ")]
        quotes.append(Quote(body[:125], source.n, bool(read), passage.start if read else None))
    return Answer("\n\n".join(parts), LOCAL, tuple(quotes))
