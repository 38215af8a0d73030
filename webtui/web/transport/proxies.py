"""Which proxy the environment names for a URL."""

from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from webtui.core.errors import ProxyError
from webtui.core.url import Url

PROXY_HINT = "Check HTTPS_PROXY and HTTP_PROXY, or add the host to NO_PROXY."


def proxy_for(url: Url) -> httpx.Proxy | None:
    """The proxy keeps its password apart from its `url`, which is safe to show."""
    proxies = getproxies_environment()
    address = (proxies.get(url.scheme) or proxies.get("all") or "").strip()
    if not address or any(
        proxy_bypass_environment(host, proxies) for host in (f"{url.host}:{url.port}", url.authority)
    ):
        return None
    try:
        proxy = httpx.Proxy(address if "://" in address else f"http://{address}")
    except (ValueError, httpx.InvalidURL) as error:
        raise ProxyError(f"The proxy that is set for {url.scheme} is not a valid URL.", PROXY_HINT) from error
    if "@" in str(proxy.url):  # the rest of a password, which must not be shown
        raise ProxyError(
            f"The proxy that is set for {url.scheme} is not a valid URL.", "Percent-encode its password."
        )
    if proxy.url.scheme not in ("http", "https") or not proxy.url.raw_host or (proxy.url.port or 0) > 65535:
        raise ProxyError(f"The proxy that is set for {url.scheme} is not an http or https proxy.", PROXY_HINT)
    return proxy
