"""What an answer says before its excerpts, when they should not be taken at face value."""

from collections.abc import Sequence

from webtui.answer.extractive.choosing import Pick
from webtui.answer.rankers.ranker import Ranking
from webtui.answer.rankers.standing import mentions
from webtui.core.answer import Source
from webtui.core.markdown import escape
from webtui.core.text import shorten
from webtui.passages.editions import versions_in
from webtui.passages.query import Query
from webtui.passages.ranking import Candidate, closest
from webtui.passages.words import is_unspaced

_NO_MATCH = "In what was read, no passage matched the question"


def opening_warnings(ranking: Ranking, sources: Sequence[Source]) -> list[str]:
    is_snippet_only = sources and not any(source.reading for source in sources)
    warnings = ["No page was read, so this answer is snippet-only."] if is_snippet_only else []
    return warnings if ranking.confident else [*warnings, _doubt(ranking)]


def edition_warning(ranking: Ranking, sources: Sequence[Source], first: Pick) -> str:
    """For a leading excerpt whose page is outdated, or about another version than the one asked for."""
    gathered = ranking.gathered
    edition, n = gathered.pages[first.page].edition, sources[first.page].n
    if edition.notice:
        return outdated_warning(n, edition.notice)
    asked = {version.number for version in versions_in(gathered.question)}
    if edition.fits is False and not mentions(gathered, Candidate(0, first.page, first.position, {}), asked):
        return f"⚠ Source {n} is about {edition.version}, which is not what the question names."
    return ""


def outdated_warning(n: int, notice: str) -> str:
    return f"⚠ Source {n} calls itself outdated or replaced: “{escape(notice)}”"


def _doubt(ranking: Ranking) -> str:
    gathered = ranking.gathered
    if not ranking.best_first:
        return f"{_NO_MATCH}. The text begins:" if gathered.candidates else f"{_NO_MATCH}."
    known = closest(each for page in gathered.pages for each in (page.closeness, page.in_title))
    unknown = [
        term.word
        for number, term in enumerate(Query(gathered.question).terms)
        if number not in known and term.weight == 1 and not (term.is_implied or is_unspaced(term.word))
    ]
    absent = f" (not found: {escape(shorten(', '.join(unknown), 80))})" if unknown else ""
    return f"{_NO_MATCH} well{absent}. The closest:"
