"""How a URL is changed before it is requested."""

from msgspec.structs import replace

from webtui.core.url import Url, is_loopback
from webtui.policy.patterns import PatternSet
from webtui.web.github import raw_form


def spellings(url: Url, local_hosts: PatternSet, allow_http: bool = False) -> tuple[Url, Url]:
    """The URL over https where that is due, and the URL to request. Both must pass the rules."""
    if url.scheme == "http" and not (allow_http or is_loopback(url.host) or local_hosts.permitting(url)):
        url = replace(url, scheme="https", explicit_port=None if url.port == 443 else url.explicit_port)
    return url, raw_form(url)
