"""Ranking passages against a query: BM25, plus what a passage's place on the page says about it."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from webtui.passages.blocks import Block
from webtui.passages.cutting import Page
from webtui.passages.query import Query
from webtui.passages.words import WORD

_K1, _B = 1.0, 0.5
_SHORTEST = 200  # a passage of a few words gains nothing by being shorter still
_LABEL_WEIGHTS = (1.5, 0.5)  # the nearest heading or term, then the one above it
_NEAR_WORDS = 3
_NEAR_BONUS = 0.5
_NAMED_BONUS = 0.5
_NEIGHBOUR_SHARE = 0.2
_OPENING_FACTOR = 1.15
_KIND_FACTORS = {"code": 0.7, "heading": 0.5, "term": 0.5}
_LINK_PENALTY = 0.9

_LINK_TARGET = re.compile(r"\]\([^()\s]*+\)")
_LINK = re.compile(r"\[[^\[\]]*+\]\([^()\s]*+\)")


class Ranked(NamedTuple):
    score: float
    page: int
    position: int
    """Its index in the page's passages."""
    closeness: Mapping[int, float]
    """For each term that it or its labels match, the closest match."""


class Ranking(NamedTuple):
    best_first: list[Ranked]
    """The passages that match at all, and their neighbours."""
    importance: list[float]
    """What each term is worth: the rarer on these pages, the more."""


class _Tally(NamedTuple):
    """The matches in one piece of text, by term number."""

    counts: dict[int, float]
    closeness: dict[int, float]
    near: dict[int, float]
    """Terms found just beside the query's next term."""
    words: int
    size: int


def rank(query: Query, pages: Sequence[Page]) -> Ranking:
    """Rank the passages of all `pages` together."""
    tallies = [list(_tallies(query, page)) for page in pages]
    everything = [tally for page in tallies for tally, _ in page]
    importance = _importance(query, everything)
    average_size = max(sum(tally.size for tally in everything) / max(len(everything), 1), 1)

    ranked = []
    for number, (page, page_tallies) in enumerate(zip(pages, tallies, strict=True)):
        scores = [
            _relevance(tally, label, importance, average_size) * _prior(page, position) if tally.counts else 0
            for position, (tally, label) in enumerate(page_tallies)
        ]
        # A page that has all of the question's words is likelier to be about it than one that has a few.
        page_weight = coverage(closest(tally.closeness for tally, _ in page_tallies), importance)
        for position, (tally, _) in enumerate(page_tallies):
            neighbours = scores[max(position - 1, 0) : position] + scores[position + 1 : position + 2]
            if score := scores[position] + _NEIGHBOUR_SHARE * max(neighbours, default=0):
                ranked.append(Ranked(score * page_weight, number, position, tally.closeness))
    return Ranking(sorted(ranked, key=lambda passage: -passage.score), importance)


def coverage(closeness: Mapping[int, float], importance: Sequence[float]) -> float:
    """The share of a question that is matched, from 0 to 1."""
    return sum(importance[term] * value for term, value in closeness.items()) / (sum(importance) or 1)


def closest(matches: Iterable[Mapping[int, float]]) -> dict[int, float]:
    """Each term's closest match in any of `matches`."""
    best: dict[int, float] = {}
    for closeness in matches:
        for term, value in closeness.items():
            best[term] = max(best.get(term, 0), value)
    return best


def closeness_in(query: Query, text: str) -> dict[int, float]:
    """Each term's closest match in `text`."""
    return _tally(query, text).closeness


def without_link_targets(markdown: str) -> str:
    return _LINK_TARGET.sub("]", markdown)


def _tally(query: Query, markdown: str) -> _Tally:
    text = without_link_targets(markdown)
    words = WORD.findall(text)
    tally = _Tally({}, {}, {}, len(words), len(text))
    last_seen: dict[int, tuple[int, float]] = {}
    for position, matches in enumerate(map(query.matches, words)):
        for term, closeness in matches:
            tally.counts[term] = tally.counts.get(term, 0) + closeness
            tally.closeness[term] = max(tally.closeness.get(term, 0), closeness)
            for other in (term - 1, term + 1):
                if other in last_seen and 0 < position - last_seen[other][0] <= _NEAR_WORDS:
                    pair = min(term, other)
                    tally.near[pair] = max(tally.near.get(pair, 0), closeness * last_seen[other][1])
            last_seen[term] = position, closeness
    return tally


def _tallies(query: Query, page: Page) -> Iterator[tuple[_Tally, _Tally | None]]:
    """For each passage, its matches with those of its labels added, and those of its nearest label alone."""
    known: dict[Block, _Tally] = {}
    for passage in page.passages:
        known = {
            label: known.get(label) or _tally(query, page.text[label.start : label.end])
            for label in reversed(passage.labels[-len(_LABEL_WEIGHTS) :])
        }
        tally = _tally(query, page.text[passage.start : passage.end])
        for label, weight in zip(known.values(), _LABEL_WEIGHTS, strict=False):
            for term, closeness in label.closeness.items():
                tally.counts[term] = tally.counts.get(term, 0) + weight * closeness
                tally.closeness[term] = max(tally.closeness.get(term, 0), closeness)
            tally.near.update(closest([tally.near, label.near]))
        yield tally, next(iter(known.values()), None)


def _importance(query: Query, tallies: Sequence[_Tally]) -> list[float]:
    """Inverse document frequency, in which a loose match counts for less than a passage."""
    found = [0.0] * len(query.terms)
    for tally in tallies:
        for term, closeness in tally.closeness.items():
            found[term] += closeness**2
    return [
        term.weight * math.log(1 + (len(tallies) - count + 0.5) / (count + 0.5))
        for term, count in zip(query.terms, found, strict=True)
    ]


def _relevance(
    tally: _Tally, label: _Tally | None, importance: Sequence[float], average_size: float
) -> float:
    saturation = _K1 * (1 - _B + _B * max(tally.size, _SHORTEST) / average_size)
    score = 0.0
    for term, closeness in tally.closeness.items():
        count = tally.counts[term] / closeness
        score += importance[term] * closeness * count * (_K1 + 1) / (count + saturation)
    for term, closeness in tally.near.items():
        score += _NEAR_BONUS * closeness * min(importance[term], importance[term + 1])
    if label and label.counts:
        # A label that says little but the question's words names the very thing that was asked about.
        named = sum(importance[term] * closeness for term, closeness in label.closeness.items())
        score += _NAMED_BONUS * named / max(label.words, len(label.counts))
    return score


def _prior(page: Page, position: int) -> float:
    """Prose explains better than code, a section's opening best of all, and a list of links not at all."""
    passage = page.passages[position]
    text = page.text[passage.start : passage.end]
    linked_share = 1 - len(_LINK.sub("", text)) / len(without_link_targets(text))
    opens_section = position == 0 or page.passages[position - 1].labels != passage.labels
    factor = _KIND_FACTORS.get(passage.kind, 1) * (1 - _LINK_PENALTY * linked_share)
    return factor * _OPENING_FACTOR if opens_section else factor
