"""`host[:port][/path]` patterns, for rules, domain filters and `fetch.local_hosts`."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from copy import copy
from urllib.parse import unquote

from msgspec import Struct

from webtui.core.errors import UsageError
from webtui.core.secrets import without_credentials
from webtui.core.text import shorten
from webtui.core.url import Url, ip_literal, normal_host, normal_path

_ALREADY_NORMAL = re.compile(
    r"(?:https?://(?!.*:))?(\*\.)?((?:[a-z0-9-]{1,63}\.)+[a-z]{2,63})(?::([1-9]\d{0,3}))?((?:/\w[\w.-]*)*)/?",
    re.ASCII,
)
_PATTERN = re.compile(
    r"(?:(?P<scheme>https?)://)?(?P<star>\*\.)?(?:\[(?P<ipv6>[^\]]+)\]|(?P<host>[^/:?#\s*]+))(?::(?P<port>\d{1,5}))?"
    r"(?P<path>/[^?#\s*,]*?)?(?:/\*{1,2})?(?:#\S*)?",
    re.IGNORECASE,
)


class BadPattern(ValueError):
    """Its text says what is wrong and how to write it."""


class Pattern(Struct, frozen=True, gc=False):
    text: str
    host: str
    subdomains_only: bool = False
    port: int | None = None
    path: str = ""


def parse_pattern(text: str) -> Pattern:
    if plain := _ALREADY_NORMAL.fullmatch(text):  # block lists hold thousands of these
        star, name, number, path = plain.groups()
        return Pattern(text, name, star is not None, int(number) if number else None, path)
    bare = text.strip()
    if ":" in bare and ip_literal(bare):
        bare = f"[{bare}]"
    if not (parts := _PATTERN.fullmatch(bare)):
        raise _bad(text)
    try:
        host = normal_host(parts["ipv6"] or parts["host"])
    except ValueError as error:
        raise _bad(text) from error
    port = int(parts["port"]) if parts["port"] else None
    # A scheme that lost its colon, as in https//example.com, would be taken for a host.
    if (
        (port is not None and not 0 < port < 65536)
        or host in ("http", "https")
        or "//" in (parts["path"] or "")
    ):
        raise _bad(text)
    if ((parts["scheme"] or "").lower(), port) in (("http", 80), ("https", 443)):
        port = None
    # As a path, the "/8" of a range would silently match nothing.
    if ip_literal(host) and not port and re.fullmatch(r"/\d{1,3}", parts["path"] or ""):
        raise BadPattern(f'"{text}" is an address range, which patterns do not support; list each address')
    return Pattern(
        text.strip(), host, bool(parts["star"]), port, normal_path(parts["path"] or "").rstrip("/")
    )


def _bad(text: str) -> BadPattern:
    if "," in text or len(text.split()) > 1:
        fix = "give each site its own string"
    elif "?" in text:
        fix = "remove the query, from the ? on"
    elif "*" in text or text.startswith("."):
        fix = "write example.com for a site with its subdomains, or *.example.com for subdomains alone"
    else:
        fix = "write host[:port][/path], such as example.com/docs"
    return BadPattern(f'"{shorten(without_credentials(text), 100)}" is not a site pattern; {fix}')


class PatternSet:
    """Patterns indexed by host, so that a match costs the same among ten or ten thousand."""

    def __init__(self, patterns: Iterable[Pattern] = ()) -> None:
        self.patterns = list(patterns)
        self._by_host: dict[str, list[Pattern]] = {}
        for pattern in self.patterns:
            self._by_host.setdefault(pattern.host, []).append(pattern)

    def __bool__(self) -> bool:
        return bool(self.patterns)

    def restricting(self, url: Url) -> Pattern | None:
        """The pattern that covers `url` as any server might read its path. For what refuses."""
        paths = (_loosely(url.path), _resolved(url.path))
        for pattern in self._on_host(url):
            if any(_is_under(path, _loosely(pattern.path)) for path in paths):
                return pattern
        return None

    def permitting(self, url: Url) -> Pattern | None:
        """The pattern that covers `url` however a server reads its path. For what lets through."""
        for pattern in self._on_host(url):
            if _is_under(url.path, pattern.path) and _is_under(_resolved(url.path), _loosely(pattern.path)):
                return pattern
        return None

    def _on_host(self, url: Url) -> Iterator[Pattern]:
        host = url.host
        while host:
            for pattern in self._by_host.get(host, ()):
                if pattern.port in (None, url.port) and not (pattern.subdomains_only and host == url.host):
                    yield pattern
            host = host.partition(".")[2]


def _is_under(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def _loosely(path: str) -> str:
    """Some servers ignore case, decode %2F, merge slashes or drop `;parameters`."""
    decoded = unicodedata.normalize("NFC", unquote(path)).casefold()
    return re.sub(r"[/\\]+", "/", re.sub(r";[^/]*", "", decoded))


def _resolved(path: str) -> str:
    return posixpath.normpath(_loosely(path))


class DomainFilter:
    """The allowed or the blocked domains of a search."""

    def __init__(self, allowed: Iterable[str] = (), blocked: Iterable[str] = ()) -> None:
        try:
            self.allowed = PatternSet(map(parse_pattern, allowed))
            self.blocked = PatternSet(map(parse_pattern, blocked))
        except BadPattern as error:
            raise UsageError(f"{error}.", "A domain looks like python.org or github.com/python.") from error
        if self.allowed and self.blocked:
            raise UsageError("Allowed and blocked domains cannot be combined.", "Give one list or the other.")
        self._also: DomainFilter | None = None

    def narrowed(self, other: "DomainFilter") -> "DomainFilter":
        """What passes both. A service is told of this one's list, unless only `other` has one."""
        both = copy(self or other)
        both._also = other
        return both

    def __bool__(self) -> bool:
        return bool(self.allowed or self.blocked)

    def __str__(self) -> str:
        names = ", ".join(pattern.text for pattern in (self.allowed or self.blocked).patterns)
        return f"only {names}" if self.allowed else f"not {names}" if self.blocked else "any site"

    def passes(self, url: Url) -> bool:
        if self._also and not self._also.passes(url):
            return False
        return bool(self.allowed.permitting(url)) if self.allowed else not self.blocked.restricting(url)
