"""The cookies of one redirect chain. Some sites redirect for ever until theirs comes back."""

from collections import defaultdict
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from io import BytesIO
from typing import Any, cast
from urllib.request import Request
from urllib.response import addinfourl

from webtui.core.url import Url

_MAX_COOKIES_A_REPLY = 50


class Cookies:
    def __init__(self) -> None:
        # A browser shares cookies between ports, but to webtui another port is another site.
        self._jars: defaultdict[int | None, CookieJar] = defaultdict(_strict_jar)

    def keep(self, url: Url, set_cookie: list[str]) -> None:
        headers = Message()
        for value in set_cookie[:_MAX_COOKIES_A_REPLY]:
            if value.isascii() and value.isprintable():
                headers["Set-Cookie"] = value
        response = cast(Any, addinfourl(BytesIO(), headers, url.address))
        self._jars[url.explicit_port].extract_cookies(response, Request(url.address))

    def header_for(self, url: Url) -> str:
        request = Request(url.address)
        self._jars[url.explicit_port].add_cookie_header(request)
        return request.get_header("Cookie", "")


def _strict_jar() -> CookieJar:
    """A cookie with no Domain stays on its host, and none is set for a suffix such as co.uk."""
    policy = DefaultCookiePolicy
    return CookieJar(policy(strict_domain=True, strict_ns_domain=policy.DomainStrictNonDomain))
