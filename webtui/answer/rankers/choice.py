"""The rankers in the order in which they are tried, and what counts whichever of them ranks."""

from webtui.answer.rankers.by_meaning import MeaningRanker
from webtui.answer.rankers.by_words import WordRanker
from webtui.answer.rankers.ranker import Ranker, Ranking
from webtui.answer.rankers.standing import with_standing
from webtui.core.journal import Journal
from webtui.passages.gathering import Gathered
from webtui.ranker.service import RankerModel


class Rankers:
    def __init__(self, model: RankerModel, journal: Journal) -> None:
        self._in_order: list[Ranker] = [MeaningRanker(model, journal), WordRanker()]

    async def rank(self, gathered: Gathered) -> Ranking:
        for ranker in self._in_order:
            if ranking := await ranker.rank(gathered):
                return with_standing(ranking)
        raise AssertionError("ranking by words takes every question")
