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
    """The sites that a search keeps to, and those that it leaves out. Leaving out wins."""

    def __init__(self, allowed: Iterable[str] = (), blocked: Iterable[str] = ()) -> None:
        self.allowed, self.blocked = PatternSet(_domains(allowed)), PatternSet(_domains(blocked))
        if self.allowed and self.blocked:
            raise UsageError("Allowed and blocked domains cannot be combined.", "Give one list or the other.")
        self._also: tuple[DomainFilter, ...] = ()

    def with_terms(self, sites: Iterable[str], not_sites: Iterable[str]) -> "DomainFilter":
        """This filter with a query's `site:` and `-site:` terms.

        Where the terms overlap the allowed sites, they narrow them. Where they have nothing in common,
        either will do, as with two terms: nobody asks for a search that can find nothing.
        """
        named = _domains(sites)
        both = copy(self)
        both.allowed = PatternSet(_overlap(self.allowed.patterns, named) or [*self.allowed.patterns, *named])
        both.blocked = PatternSet([*self.blocked.patterns, *_domains(not_sites)])
        return both

    def narrowed(self, other: "DomainFilter") -> "DomainFilter":
        """What passes both, so that a model's own filter can never widen the person's."""
        both = copy(self)
        ours, theirs = self.allowed.patterns, other.allowed.patterns
        both.allowed = PatternSet(_overlap(ours, theirs) or ours or theirs)
        both.blocked = PatternSet([*self.blocked.patterns, *other.blocked.patterns])
        both._also = (self, other)
        return both

    def __bool__(self) -> bool:
        return bool(self.allowed or self.blocked)

    def __str__(self) -> str:
        lists = (("only", self.allowed.patterns), ("not", self.blocked.patterns))
        parts = [
            f"{word} {', '.join(each.text for each in patterns)}" for word, patterns in lists if patterns
        ]
        return ", but ".join(parts) or "any site"

    def passes(self, url: Url) -> bool:
        if self.blocked.restricting(url) or not all(other.passes(url) for other in self._also):
            return False
        return not self.allowed or bool(self.allowed.permitting(url))


def _domains(texts: Iterable[str]) -> list[Pattern]:
    try:
        return [parse_pattern(text) for text in texts]
    except BadPattern as error:
        raise UsageError(f"{error}.", "A domain looks like python.org or github.com/python.") from error


def _overlap(ours: list[Pattern], theirs: list[Pattern]) -> list[Pattern]:
    """What is left of each pair of patterns when both must match."""
    return list(dict.fromkeys(both for one in ours for other in theirs if (both := _common(one, other))))


def _common(one: Pattern, other: Pattern) -> Pattern | None:
    wide, narrow = sorted((one, other), key=lambda pattern: (len(pattern.host), pattern.subdomains_only))
    short, long = sorted((one.path, other.path), key=len)
    ports = {one.port, other.port} - {None}
    if not f".{narrow.host}".endswith(f".{wide.host}") or not _is_under(long, short) or len(ports) > 1:
        return None
    port = ports.pop() if ports else None
    host = f"[{narrow.host}]" if ":" in narrow.host else narrow.host
    text = f"{'*.' if narrow.subdomains_only else ''}{host}{f':{port}' if port else ''}{long}"
    return Pattern(text, narrow.host, narrow.subdomains_only, port, long)
