"""GitHub shows a file inside an application, and serves its text from another host."""

import re

from msgspec.structs import replace

from webtui.core.url import Url

LOGIN_HINT = "If the repository is private, GitHub wants a login: read it with the `gh` command (`gh api`)."
_SITE = ("github.com", "www.github.com")
_RAW_HOST = "raw.githubusercontent.com"
_BLOB = re.compile(r"(/[^/]+/[^/]+)/(?:blob|raw)(/[^/]+/.+)")


def raw_form(url: Url) -> Url:
    blob = _BLOB.fullmatch(url.path) if url.authority in _SITE else None
    return replace(url, scheme="https", host=_RAW_HOST, path=blob[1] + blob[2], query="") if blob else url


def wants_login(url: Url, status: int) -> bool:
    # A private repository answers 404, so as not to show that it exists.
    return url.host in (*_SITE, "api.github.com", _RAW_HOST) and status in (401, 403, 404)


def is_login_page(url: Url) -> bool:
    return url.host in _SITE and url.path == "/login"
