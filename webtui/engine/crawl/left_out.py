"""The links that a crawl did not add, and why."""

from collections import Counter
from collections.abc import Iterator

from webtui.core.errors import FetchError, HttpStatusError, NeedsJavaScript, UnsupportedType, WebtuiError
from webtui.core.text import counted

_NEEDS_JAVASCRIPT = "needs JavaScript"


class LeftOut:
    """Links that were not wanted are counted. Those that failed are listed too."""

    def __init__(self) -> None:
        self._skipped: Counter[str] = Counter()
        self._failed: dict[str, str] = {}

    def skip(self, reason: str) -> None:
        self._skipped[reason] += 1

    def add_error(self, link: str, error: WebtuiError) -> None:
        reason = error.failure.code.replace("_", " ")
        if isinstance(error, HttpStatusError):
            self._failed[link] = f"status {error.status}"
        elif isinstance(error, NeedsJavaScript):
            self._failed[link] = _NEEDS_JAVASCRIPT
        elif isinstance(error, FetchError) and not isinstance(error, UnsupportedType):
            self._failed[link] = reason
        else:
            self.skip(reason)

    def notes(self) -> Iterator[str]:
        for reason, count in self._skipped.items():
            yield f"{counted(count, 'link')} skipped: {reason}"
        for link, reason in self._failed.items():
            yield f"failed: {link} ({reason})"
        if self._failed:
            with_browser = (
                ", with --render for JavaScript" if _NEEDS_JAVASCRIPT in self._failed.values() else ""
            )
            yield f"{counted(len(self._failed), 'page')} failed; to try again, run it again{with_browser}"
