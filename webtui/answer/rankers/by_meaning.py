"""Ranking by meaning: a cross-encoder reads the question beside each of the best passages by words."""

from statistics import fmean

from webtui.answer.rankers.ranker import Match, Ranking
from webtui.core.journal import Journal
from webtui.core.markdown import without_markup
from webtui.core.text import one_line, shorten
from webtui.passages.gathering import Gathered
from webtui.passages.language import is_foreign_prose, may_be_english
from webtui.passages.ranking import Candidate
from webtui.ranker.service import RankerModel

_SCORED = 30
_WORDS_WEIGHT = 2.0
_MUCH_WEAKER = 6.0
_CONFIDENT = 2.5
_TITLE_LIMIT = 100


class MeaningRanker:
    def __init__(self, model: RankerModel, journal: Journal) -> None:
        self._model, self._journal = model, journal
        self._scores: dict[tuple[str, str], float] = {}

    async def rank(self, gathered: Gathered) -> Ranking | None:
        candidates = gathered.candidates[:_SCORED]
        texts = [as_read_by_model(gathered, candidate) for candidate in candidates]
        if not (candidates and may_be_english(gathered.question)) or is_foreign_prose(texts):
            return None
        scores = await self._scored(gathered.question, texts)
        if scores is None:
            return None
        most_words = candidates[0].score or 1
        totals = [
            score + _WORDS_WEIGHT * each.score / most_words
            for each, score in zip(candidates, scores, strict=True)
        ]
        best = max(totals)
        matches = [
            Match(each, 1 - (best - total) / _MUCH_WEAKER)
            for each, total in zip(candidates, totals, strict=True)
        ]
        matches.sort(key=lambda match: -match.strength)
        top, *rest = sorted(scores, reverse=True)[:6]
        return Ranking(gathered, matches, top + 0.5 * (top - fmean(rest or [top])) >= _CONFIDENT, "meaning")

    async def _scored(self, question: str, texts: list[str]) -> list[float] | None:
        """A second round of pages brings back most of the first round's passages, so scores are kept."""
        scorer = await self._model.scorer(self._journal)
        new = [text for text in dict.fromkeys(texts) if (question, text) not in self._scores]
        scores = await scorer(question, new) if scorer and new else []
        if not scorer or scores is None:
            return None
        self._scores.update(((question, text), score) for text, score in zip(new, scores, strict=True))
        return [self._scores[question, text] for text in texts]


def as_read_by_model(gathered: Gathered, candidate: Candidate) -> str:
    page, passage = gathered.pages[candidate.page], gathered.passage(candidate)

    def plain(start: int, end: int) -> str:
        return one_line(without_markup(page.cut.text[start:end], "*[#"))

    title = shorten(page.document.title, _TITLE_LIMIT)
    headings = [plain(*label.span) for label in passage.labels[-2:]]
    path = " > ".join(filter(None, [title, *(heading for heading in headings if heading not in title)]))
    header = plain(*passage.frame[0]) if passage.kind == "table" and passage.frame else ""
    return f"{path}: {header}{plain(*passage.span)}"
