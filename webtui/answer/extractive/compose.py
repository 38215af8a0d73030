"""Putting an answer together from ranked passages, as the pages wrote them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from webtui.answer.extractive.choosing import Pick, picks
from webtui.answer.extractive.comparisons import lacks_a_side
from webtui.answer.extractive.excerpts import around_match, block_quote, plain_sentences
from webtui.answer.extractive.intent import wants_list, wants_steps
from webtui.answer.extractive.labels import heading_titles, label_line, telling_version
from webtui.answer.extractive.shapes import Shape, shapes
from webtui.answer.extractive.warnings import edition_warning, opening_warnings
from webtui.answer.rankers.ranker import Ranking
from webtui.answer.rankers.readings import reading_of
from webtui.core.answer import LOCAL, Answer, Excerpt, Quote, Source
from webtui.core.blocks import Span
from webtui.core.choices import DEFAULT_EXCERPTS
from webtui.core.markdown import escape
from webtui.core.page import READING_LIMIT, Reading
from webtui.passages.copies import repeats, tokens
from webtui.passages.query import Query
from webtui.passages.ranking import closeness_in, coverage
from webtui.passages.reading import is_unchosen

ANSWER_LIMIT = 2000
_FURTHER_EXCERPTS = 9
_FURTHER_LIMIT = 1500
_EXCERPTS_A_SOURCE = 2
_BREAK = "\n\n"


class Wishes(NamedTuple):
    excerpts: int = DEFAULT_EXCERPTS
    by_source: bool = False
    """Show each source's best excerpts together, and have no limit on the answer's length."""
    already_shown: str = ""
    """Earlier answers, whose excerpts are not repeated."""
    own_words: str = ""
    """A follow-up as it was typed, without the subject that it was given."""


class Composed(NamedTuple):
    answer: Answer
    readings: dict[int, Reading]
    """By page number, for the pages whose passages were still to be chosen."""


def compose(ranking: Ranking, sources: Sequence[Source], wishes: Wishes) -> Composed:
    """The best excerpts, each under its label. `sources` has one for each page of the ranking."""
    if lacks_a_side(ranking.gathered):
        ranking = ranking._replace(confident=False)
    writer = _Writer(ranking, sources)
    warnings = opening_warnings(ranking, sources)
    room = ANSWER_LIMIT - sum(len(warning) + len(_BREAK) for warning in warnings)
    shown: list[tuple[int, Excerpt]] = []
    left: list[Pick] = []
    for pick in picks(ranking, wishes.already_shown, wishes.own_words):
        if wishes.by_source:
            is_wanted = sum(page == pick.page for page, _ in shown) < _EXCERPTS_A_SOURCE
            room = _FURTHER_LIMIT
        else:
            is_wanted = len(shown) < min(wishes.excerpts, DEFAULT_EXCERPTS)
        warning = "" if shown else edition_warning(ranking, sources, pick)
        excerpt = None
        if not shown or (is_wanted and pick.is_strong):
            excerpt = writer.take(pick, room - len(warning) - len(_BREAK), must_fit=not shown)
        if excerpt:
            warnings += filter(None, [warning])
            shown.append((pick.page, excerpt))
            room -= len(warning) + len(excerpt.text) + 2 * len(_BREAK)
        else:
            left.append(pick)

    if wishes.by_source:
        order = list(dict.fromkeys(page for page, _ in shown))
        shown.sort(key=lambda each: order.index(each[0]))
    asked_for = max(wishes.excerpts - len(shown), 0) if wishes.excerpts > DEFAULT_EXCERPTS else 0
    answer = Answer(
        _BREAK.join([*warnings, *(excerpt.text for _, excerpt in shown)]),
        LOCAL,
        tuple(excerpt.quote for _, excerpt in shown),
        ranking.confident,
        ranking.by,
        tuple(warnings),
        tuple(writer.further(left, asked_for)),
    )
    readings = {
        number: reading_of(ranking, number, writer.shown[number])
        for number, source in enumerate(sources)
        if source.reading and is_unchosen(source.reading)
    }
    return Composed(answer.with_more(asked_for), readings)


class _Writer:
    """Writes excerpts, and remembers what they showed so that none repeats another."""

    def __init__(self, ranking: Ranking, sources: Sequence[Source]) -> None:
        self._gathered, self._sources = ranking.gathered, sources
        question = self._gathered.question
        self._query, self._wants_all = Query(question), wants_list(question) or wants_steps(question)
        self.shown: list[list[Span]] = [[] for _ in sources]
        self._texts: list[tuple[int, str, str]] = []

    def further(self, left: Sequence[Pick], asked_for: int) -> Iterator[Excerpt]:
        """Those that were asked for, and then some to keep ready, as long as they count as one reading."""
        count = 0
        for pick in left:
            if count == asked_for + _FURTHER_EXCERPTS:
                return
            used = sum(end - start for start, end in self.shown[pick.page])
            has_room = count < asked_for or used + 2 * _FURTHER_LIMIT < READING_LIMIT
            if has_room and (excerpt := self.take(pick, _FURTHER_LIMIT)):
                count += 1
                yield excerpt

    def take(self, pick: Pick, room: int, must_fit: bool = False) -> Excerpt | None:
        """The fullest form that fits in `room`. With `must_fit`, one sentence does if nothing else will."""
        page = self._gathered.pages[pick.page]
        passage, text = page.cut.passages[pick.position], page.cut.text

        def may_show(span: Span) -> bool:
            overlaps = any(start < span[1] and span[0] < end for start, end in self.shown[pick.page])
            return not overlaps and page.may_show(span)

        if not pick.shape and (not may_show(passage.span) or self._is_repeat(pick)):
            return None
        forms = (
            [pick.shape] if pick.shape else list(shapes(page.cut, pick.position, may_show, self._wants_all))
        )
        if not (quote := self._quote(pick.page, forms[0])):
            return None
        label = self._label(pick.page, forms[0])
        # A table's header and a fence may be shown again, with other rows.
        forms = [
            shape
            for shape in forms
            if all(may_show(span) for span in shape.ranges if span not in passage.frame)
        ]
        for shape in forms:
            if len(excerpt := f"{label}{_BREAK}{block_quote(shape.markdown(text))}") <= room:
                break
        else:
            if not must_fit or pick.shape:
                return None
            shape, excerpt = (
                Shape(passage, [passage.span]),
                f"{label}{_BREAK}{block_quote(escape(quote.text))}",
            )
        if not shape.outline or shape.spans:
            self._texts.append((pick.page, self._subject(pick), shape.markdown(text)))
        self.shown[pick.page] += shape.ranges
        return Excerpt(excerpt, quote)

    def _is_repeat(self, pick: Pick) -> bool:
        """The same words about another version, or under another term, say something else."""
        pages = self._gathered.pages
        passage = pages[pick.page].cut.passages[pick.position]
        text = pages[pick.page].cut.text[passage.start : passage.end]
        return any(
            pages[page].edition.version == pages[pick.page].edition.version
            and (page != pick.page or subject == self._subject(pick))
            and repeats(text, earlier)
            for page, subject, earlier in self._texts
        )

    def _subject(self, pick: Pick) -> str:
        text, passages = self._gathered.pages[pick.page].cut
        return " ".join(
            word for label in passages[pick.position].labels[-1:] for word in tokens(text[slice(*label.span)])
        )

    def _label(self, number: int, shape: Shape) -> str:
        page = self._gathered.pages[number]
        headings = heading_titles(page.cut.text, shape.passage.labels)
        version = telling_version(self._gathered.pages, number)
        return label_line(self._sources[number], headings, version, bool(page.edition.notice))

    def _quote(self, number: int, shape: Shape) -> Quote | None:
        """The passage's best sentence, cut around the match."""
        source, text, passage = self._sources[number], self._gathered.pages[number].cut.text, shape.passage
        # Under `checkpoint_timeout`, the sentence to find is the one with the rest of the question.
        in_label = closeness_in(self._query, text[slice(*passage.labels[-1].span)]) if passage.labels else {}
        weights = [
            value / 4 if term in in_label else value for term, value in enumerate(self._gathered.importance)
        ]

        def worth(words: str) -> float:
            return coverage(closeness_in(self._query, words), weights)

        found = list(plain_sentences(text, passage))
        if not found:
            return None
        if passage.kind == "heading":  # "1. Unplug it" is one name, not two sentences
            found = [(" ".join(words for words, _ in found), passage.start)]
        sentence, offset = max(found, key=lambda each: worth(each[0]) * (0.1 if each[0].endswith("?") else 1))
        words = around_match(sentence, worth)
        # A snippet is the search service's word for what a page says, and nobody has checked it.
        is_read = bool(source.reading)
        return Quote(
            words, source.n, is_read, offset if is_read else None, sentence if sentence != words else ""
        )
