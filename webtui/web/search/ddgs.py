"""The `ddgs` package, an optional extra that scrapes several search sites."""

from functools import partial
from importlib.util import find_spec

from webtui.background.threads import in_thread
from webtui.core.answer import Hit
from webtui.core.errors import SearchFailed
from webtui.core.secrets import without_credentials
from webtui.core.text import shorten
from webtui.web.search.query import Query, ResultPage

# Its own default would send every query to Wikipedia and Grokipedia first.
_ENGINES = "duckduckgo,brave,mojeek,startpage,yahoo"


def is_installed() -> bool:
    return find_spec("ddgs") is not None


class Ddgs:
    async def search(self, query: Query, page: int) -> ResultPage:
        if not is_installed():
            raise SearchFailed(
                "the ddgs extra is not installed", "Install webtui again with its [ddgs] extra."
            )
        return await in_thread(partial(_search, query, page))


def _search(query: Query, page: int) -> ResultPage:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        rows = DDGS(timeout=5).text(query.text, backend=_ENGINES, max_results=query.limit, page=page + 1)
    except DDGSException as error:
        said = shorten(without_credentials(str(error)), 200)
        message = f'it gave nothing, and cannot tell being blocked from having no results ("{said}")'
        raise SearchFailed(message, "Try again later, or with other words.") from error
    return ResultPage(
        [Hit(row.get("title", ""), row.get("href", ""), row.get("body", "")) for row in rows], more=True
    )
