"""The words for each way in which a page is refused."""

from http import HTTPStatus

from webtui.core.errors import Denied, HttpStatusError, PrivateAddress, Redirected
from webtui.core.remedies import Remedy
from webtui.core.url import Url
from webtui.policy.rules import Decision
from webtui.web.github import LOGIN_HINT, wants_login


def denied(action: str, decision: Decision) -> Denied:
    message = f"Not allowed to {action}: {decision.reason}."
    if decision.rule and decision.rule.scope == "administrator":
        return Denied(message, "Only this machine's administrator can change that policy.")
    return Denied(message, "Change the rule, or use another agent.", remedy=Remedy.SHOW_RULES)


def private_address(host: str) -> PrivateAddress:
    return PrivateAddress(
        f"{host} is a private address, which webtui reads only from a URL that you type.",
        f'To let results, links and models reach it, add "{host}" to fetch.local_hosts.',
    )


def redirected(url: Url, destination: Url, remedy: Remedy = Remedy.FOLLOW_REDIRECT) -> Redirected:
    downgrade = (url.scheme, destination.scheme) == ("https", "http")
    what = "an unencrypted page" if downgrade else "another site"
    return Redirected(f"{url.address} redirects to {what}: {destination}", "", str(destination), remedy)


def bad_status(url: Url, status: int, proxy: str | None) -> HttpStatusError:
    name = next((f"{status} {known.phrase}" for known in HTTPStatus if known == status), str(status))
    # Over plain http, a proxy's own error page looks just like the site's.
    who = f"The site, or the proxy {proxy}," if proxy and url.scheme == "http" else "The site"
    if wants_login(url, status):
        hint = LOGIN_HINT
    elif status in (401, 403):
        hint = "It may want a login or refuse programs. Open the page in a browser."
    elif status == 429 or status >= 500:
        hint = "Try again later."
    else:
        hint = "Check the URL, or search for the page."
    return HttpStatusError(f"{who} answered {name} for {url.address}", hint, status)
