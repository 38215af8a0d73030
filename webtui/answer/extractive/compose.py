"""Answering without a model: the passages that best match the question, as the pages wrote them."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from webtui.answer.extractive.excerpts import (
    around_match,
    block_quote,
    label_line,
    plain_sentences,
    section_title,
)
from webtui.core.answer import LOCAL, Answer, Quote, Source
from webtui.core.markdown import escape, fenced
from webtui.core.text import one_line, shorten
from webtui.passages.blocks import Kind, Span
from webtui.passages.context import in_context
from webtui.passages.cutting import CutPage, Passage, cut
from webtui.passages.query import Query
from webtui.passages.ranking import Ranked, closeness_in, closest, coverage, rank
from webtui.passages.selection import GAP, joined, merged
from webtui.passages.words import is_unspaced

ANSWER_LIMIT = 2000
_MAX_EXCERPTS = 3
_MAX_CANDIDATES = 20
_SNIPPET_LIMIT = 600
_MUCH_WEAKER = 0.55
"""An excerpt that scores less than this share of the first is left out."""
_ENOUGH_COVERAGE = 0.55
"""With less of the question matched than this, the answer says that no passage matched."""
_ENOUGH_WITHOUT_SYNONYMS = 0.45
"""Other languages match fewer words of a good answer."""
_NO_MATCH = "In what was read, no passage matched the question"


def local_answer(question: str, sources: Sequence[Source]) -> Answer:
    """Up to three excerpts, best first, each under its section and `[n]`."""
    read = [source for source in sources if source.reading]
    with_snippets = [source for source in sources if source.snippet.strip()]
    evidence = _Evidence(question, read or with_snippets)

    parts = [] if read or not with_snippets else ["No page was read, so this answer is snippet-only."]
    if doubt := evidence.doubt():
        parts.append(doubt)
    quotes: list[Quote] = []
    for ranked in evidence.candidates:
        if len(quotes) == _MAX_EXCERPTS:
            break
        quote = evidence.quote(ranked)
        # Versions and mirrors of a page say the same thing.
        if any(quote.text == earlier.text for earlier in quotes):
            continue
        room = ANSWER_LIMIT - sum(len(part) + len("\n\n") for part in parts)
        last_resort = "" if quotes else quote.text  # the best passage is shown even if only this fits
        if excerpt := evidence.take_excerpt(ranked, room, last_resort):
            parts.append(excerpt)
            quotes.append(quote)
    return Answer("\n\n".join(parts), LOCAL, tuple(quotes))


class _Evidence:
    """One question's ranking of some sources, and what has been shown of them so far."""

    def __init__(self, question: str, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._pages = [_page(source) for source in sources]
        self._query = Query(question)
        self._ranking = rank(self._query, self._pages)
        self._shown: list[list[Span]] = [[] for _ in sources]

        available = islice(filter(self._is_available, self._ranking.best_first), _MAX_CANDIDATES)
        matched = list(filter(self._has_words, available))
        self._leading = matched[:_MAX_EXCERPTS]
        strong = [ranked for ranked in matched if ranked.score >= _MUCH_WEAKER * matched[0].score]
        # Asked about `checkpoint_timeout`, another setting that only mentions it would mislead.
        if strong and strong[0].defines_name:
            strong = [ranked for ranked in strong if ranked.defines_name]
        opening = filter(self._has_words, filter(self._is_available, self._in_page_order()))
        self.candidates = strong or list(islice(opening, 1))

    def doubt(self) -> str:
        """A warning if the best passages match too little of the question. Otherwise empty."""
        if not self._leading:
            return f"{_NO_MATCH}. The text begins:" if self.candidates else f"{_NO_MATCH}."
        best_first, importance = self._ranking
        in_passage = max(coverage(ranked.closeness, importance) for ranked in self._leading)
        # A paraphrase has its words scattered over the page. A question that the page cannot answer has not.
        on_page = closest(ranked.closeness for ranked in best_first if ranked.page == self._leading[0].page)
        in_english = all(term.word.isascii() for term in self._query.terms)
        enough = _ENOUGH_COVERAGE if in_english else _ENOUGH_WITHOUT_SYNONYMS
        if (in_passage + coverage(on_page, importance)) / 2 >= enough:
            return ""
        known = closest(ranked.closeness for ranked in best_first)
        unknown = [
            term.word
            for number, term in enumerate(self._query.terms)
            if number not in known and term.weight == 1 and not is_unspaced(term.word)
        ]
        absent = f" (not found: {escape(shorten(', '.join(unknown), 80))})" if unknown else ""
        return f"{_NO_MATCH} well{absent}. The closest:"

    def quote(self, ranked: Ranked) -> Quote:
        """The passage's best sentence, cut around the match."""
        source, (text, passages) = self._sources[ranked.page], self._pages[ranked.page]
        passage = passages[ranked.position]
        # Under `checkpoint_timeout`, the sentence to find is the one with the rest of the question.
        in_label = closeness_in(self._query, text[slice(*passage.labels[-1].span)]) if passage.labels else {}
        weights = [
            value / 4 if term in in_label else value for term, value in enumerate(self._ranking.importance)
        ]

        def worth(words: str) -> float:
            return coverage(closeness_in(self._query, words), weights)

        sentence, offset = max(plain_sentences(text, passage), key=lambda found: worth(found[0]))
        words = around_match(sentence, worth)
        # A snippet is the search service's word for what a page says, and nobody has checked it.
        return Quote(words, source.n, True, offset) if source.reading else Quote(words, source.n, False)

    def take_excerpt(self, ranked: Ranked, room: int, last_resort: str) -> str:
        """The passage under its label, with as much context as fits in `room`. Empty if shown before."""
        if not self._is_available(ranked):
            return ""
        source, page = self._sources[ranked.page], self._pages[ranked.page]
        passage = page.passages[ranked.position]
        title = section_title(page.text, passage.labels) or source.title or source.url
        label = label_line(title, source.n, snippet_only=not source.reading)
        terms = [
            term.span for term in passage.labels[-1:] if term.kind == "term" and _was_read(source, term.span)
        ]
        bare = [*terms, *passage.frame, passage.span]
        context = in_context(page, ranked.position, lambda span: self._may_show(ranked.page, span))
        for spans in (bare + context, bare):
            excerpt = f"{label}\n\n{block_quote(_as_markdown(page.text, spans, passage.kind))}"
            if len(excerpt) <= room:
                self._shown[ranked.page] += spans
                return excerpt
        return f"{label}\n\n{block_quote(escape(last_resort))}" if last_resort else ""

    def _in_page_order(self) -> Iterator[Ranked]:
        for number, page in enumerate(self._pages):
            yield from (Ranked(0, number, position, {}) for position in range(len(page.passages)))

    def _has_words(self, ranked: Ranked) -> bool:
        text, passages = self._pages[ranked.page]
        return any(plain_sentences(text, passages[ranked.position]))

    def _is_available(self, ranked: Ranked) -> bool:
        return self._may_show(ranked.page, self._pages[ranked.page].passages[ranked.position].span)

    def _may_show(self, page: int, span: Span) -> bool:
        overlaps = any(start < span[1] and span[0] < end for start, end in self._shown[page])
        return not overlaps and _was_read(self._sources[page], span)


def _as_markdown(text: str, spans: Sequence[Span], kind: Kind) -> str:
    spans = merged(text, spans)
    body = joined(text, spans, mark_ends=False)
    if kind == "lines":
        return fenced(body)
    # Starting or stopping between blocks needs no mark. Doing so inside a paragraph does.
    (start, _), (_, end) = spans[0], spans[-1]
    starts_inside = start > 0 and text[start - 1] != "\n"
    stops_inside = bool(text[end : end + 4].partition("\n")[0].strip())
    return f"{GAP} " * starts_inside + body + f" {GAP}" * stops_inside


def _was_read(source: Source, span: Span) -> bool:
    return not source.reading or any(
        start <= span[0] and span[1] <= end for start, end in source.reading.spans
    )


def _page(source: Source) -> CutPage:
    """The whole document, since it tells rare words from common ones better than the part that was read."""
    if not source.reading:
        text = escape(shorten(one_line(source.snippet), _SNIPPET_LIMIT))
        return CutPage(text, [Passage(0, len(text), "paragraph")] if text else [])
    text, passages = cut(source.reading.document.markdown, source.reading.document.verbatim)
    edges = [edge for span in source.reading.spans for edge in span]
    return CutPage(text, [part for passage in passages for part in _divided(text, passage, edges)])


def _divided(text: str, passage: Passage, edges: Sequence[int]) -> Iterator[Passage]:
    """`passage` in parts that were each read entirely or not at all."""
    inside = [edge for edge in edges if passage.start < edge < passage.end]
    for start, end in pairwise([passage.start, *inside, passage.end]):
        if text[start:end].strip():
            yield passage._replace(start=start, end=end)
