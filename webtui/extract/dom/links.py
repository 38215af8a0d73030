"""Making link targets absolute."""

import re
from urllib.parse import quote, urljoin

_WEB = ("https://", "http://")
_ORIGIN = re.compile(r"https?://[^/?#]+")
_UNSAFE = re.compile(r"[\x00-\x20\x7f-\xa0\u1680\u2000-\u206f\u3000()<>\\`|\"]")
_PLAIN = re.compile(r"(?:https?://|/(?![/.]))(?:[\w=?%#:,+~-]++|\.|/(?!\.)){0,200}+", re.ASCII)
_SIBLING = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)*/?(?:[?#].+)?")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_MAX_LENGTH = 2000


class Base:
    """The address that a page's links are relative to."""

    def __init__(self, url: str) -> None:
        self.url = url.partition("#")[0]
        origin = _ORIGIN.match(url)
        self.origin = origin[0] if origin else ""
        self._folder = self.origin + self.url.partition("?")[0][len(self.origin) :].rpartition("/")[0] + "/"
        self._is_plain = bool(_PLAIN.fullmatch(self.origin))

    def absolute(self, reference: str) -> str:
        """A web address that is safe between a link's parentheses, or "" for any other kind of target."""
        if self._is_plain and len(reference) <= _MAX_LENGTH and _PLAIN.fullmatch(reference):  # most links
            return self.origin + reference if reference[0] == "/" else reference
        url = self._join(reference.strip()) if len(reference) <= _MAX_LENGTH else ""
        if not url.startswith(_WEB):
            return ""
        if "&" in url:
            url = _ENTITY.sub("&amp;", url)
        return _UNSAFE.sub(_quoted, url)

    def _join(self, reference: str) -> str:
        # urljoin would be a tenth of the whole conversion, so the common forms go round it.
        if reference.startswith(_WEB):
            return reference
        if reference.startswith("#"):
            return self.url + reference
        if reference.startswith("/") and not reference.startswith("//") and "/." not in reference:
            return self.origin + reference
        if self.origin and _SIBLING.fullmatch(reference):
            return self._folder + reference
        try:
            scheme, colon, rest = urljoin(self.url, reference).partition(":")
        except ValueError:
            return ""
        return scheme.lower() + colon + rest


def _quoted(match: re.Match[str]) -> str:
    return quote(match[0])
