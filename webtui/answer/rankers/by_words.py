"""Ranking by words: the order in which the passages were gathered. It needs no model, in any language."""

from webtui.answer.rankers.ranker import Match, Ranking
from webtui.passages.gathering import Gathered
from webtui.passages.ranking import coverage

_LEADING = 3
_MUCH_WEAKER = 0.55
"""A passage that scores less than this share of the first is not shown unasked."""
_ENOUGH_COVERAGE = 0.55
"""With less of the question matched than this, the match is weak."""
_ENOUGH_WITHOUT_SYNONYMS = 0.45
"""Other languages match fewer words of a good answer."""


class WordRanker:
    async def rank(self, gathered: Gathered) -> Ranking:
        return rank_by_words(gathered)


def rank_by_words(gathered: Gathered) -> Ranking:
    matched = [candidate for candidate in gathered.candidates if candidate.score]
    best_first = [
        Match(each, (each.score / matched[0].score - _MUCH_WEAKER) / (1 - _MUCH_WEAKER)) for each in matched
    ]
    return Ranking(gathered, best_first, bool(matched) and _is_confident(gathered), "words")


def _is_confident(gathered: Gathered) -> bool:
    leading, importance = gathered.candidates[:_LEADING], gathered.importance
    page = max((gathered.pages[each.page] for each in leading), key=lambda page: bool(page.edition.fits))
    # A page need not repeat the name and version in its title.
    implied = {term: value for term, value in page.in_title.items() if term not in page.closeness}
    in_passage = max(coverage({**implied, **candidate.closeness}, importance) for candidate in leading)
    # A paraphrase has its words scattered over the page. A question that the page cannot answer has not.
    on_page = coverage(implied | page.closeness, importance)
    enough = _ENOUGH_COVERAGE if gathered.question.isascii() else _ENOUGH_WITHOUT_SYNONYMS
    return (in_passage + on_page) / 2 >= enough
