"""Giving each side of a comparison an excerpt."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from webtui.answer.rankers.ranker import Match
from webtui.core.markdown import without_markup
from webtui.passages.copies import tokens
from webtui.passages.forums import is_prose
from webtui.passages.gathering import Gathered
from webtui.passages.query import PART_OF_NAME, Query
from webtui.passages.ranking import Candidate, closeness_in
from webtui.passages.words import query_words

_LONGEST_QUESTION = 300
_SIDE_WORDS = 3
_CHOICE = re.compile(r"(.+?) or (.+)", re.IGNORECASE)
_COMPARISONS = (
    re.compile(
        r"\b(?:differences?\b.* between|compare|comparison of) (.+?) (?:and|with|to|vs\.?) (.+)",
        re.IGNORECASE,
    ),
    re.compile(
        r"(.+?) (?:vs\.?|versus|compared? (?:to|with)|differ(?:s|ent)? from|(?:better|worse) than) (.+)",
        re.IGNORECASE,
    ),
)


class Comparison(NamedTuple):
    terms: tuple[int, int]
    """For each side, the query's term that tells it from the other."""
    is_explicit: bool
    """Unlike "A or B", which need not compare them."""
    is_general: bool
    """It asks how they differ, and names nothing to compare them by."""


def comparison_in(question: str) -> Comparison | None:
    matches = (pattern.search(question[:_LONGEST_QUESTION]) for pattern in (*_COMPARISONS, _CHOICE))
    if not (found := next(filter(None, matches), None)):
        return None
    before, after = ([word.casefold() for word in query_words(side)] for side in found.groups())
    terms = [term.word.casefold() for term in Query(question).terms]

    def naming(words: Sequence[str], others: Sequence[str]) -> int | None:
        own = (token for word in words[:_SIDE_WORDS] if word not in others for token in [word, *tokens(word)])
        return next((terms.index(word) for word in own if word in terms), None)

    first, second = naming(before[::-1], after), naming(after, before)
    if first is None or second is None or first == second:
        return None
    is_explicit = found.re is not _CHOICE
    has_more = len(after) > len(before) or len(query_words(question)) > len(before) + len(after) + 2
    return Comparison((first, second), is_explicit, is_explicit and not has_more)


def lacks_a_side(gathered: Gathered) -> bool:
    comparison = comparison_in(gathered.question)
    known = {term for page in gathered.pages for term in page.closeness | page.in_title}
    return bool(comparison and comparison.is_explicit and not known.issuperset(comparison.terms))


def each_side_first(gathered: Gathered, matches: list[Match]) -> list[Match]:
    comparison = comparison_in(gathered.question)
    if not (comparison and matches):
        return matches
    query, best = Query(gathered.question), matches[0].candidate
    sides = comparison.terms, comparison.terms[::-1]

    def named_above(candidate: Candidate) -> set[int]:
        page, labels = gathered.pages[candidate.page], gathered.passage(candidate).labels
        heading = closeness_in(query, " ".join(page.cut.text[slice(*each.span)] for each in labels[-1:]))
        return {term for term, value in (*page.in_title.items(), *heading.items()) if value >= PART_OF_NAME}

    def is_about(candidate: Candidate, term: int, rival: int) -> bool:
        above = named_above(candidate)
        return candidate.closeness.get(term, 0) >= PART_OF_NAME or (term in above and rival not in above)

    # A page on one of them mentions the other in passing. What each is says more.
    openings = [_opening_of_its_page(gathered, term, rival) for term, rival in sides]
    if comparison.is_general and all(openings) and not named_above(best).issuperset(comparison.terms):
        return [*(Match(each, 1) for each in openings if each), *matches]
    in_order = [*(match.candidate for match in matches), *gathered.candidates]
    missing = [side for side in sides if not is_about(best, *side)]
    found = (next((each for each in in_order if is_about(each, *side)), None) for side in missing)
    return [matches[0], *(Match(each, 1) for each in found if each), *matches[1:]]


def _opening_of_its_page(gathered: Gathered, term: int, rival: int) -> Candidate | None:
    """The first sentences of the page with the shortest title that names one side and not the other."""
    numbers = [
        n
        for n, page in enumerate(gathered.pages)
        if page.in_title.get(term, 0) >= PART_OF_NAME and rival not in page.in_title
    ]
    if not numbers:
        return None
    number = min(numbers, key=lambda n: len(gathered.pages[n].document.title))
    page = gathered.pages[number]
    for position, passage in enumerate(page.cut.passages):
        text = without_markup(page.cut.text[passage.start : passage.end])
        if passage.kind == "paragraph" and is_prose(text) and "." in text and page.may_show(passage.span):
            return Candidate(0, number, position, {})
    return None
