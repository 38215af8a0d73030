"""What the rules say about the download. It is no page, so only some of them concern it."""

from msgspec.structs import replace

from webtui.core.errors import Denied
from webtui.core.url import Url
from webtui.policy.rules import Decision, Policy


def check_unasked(policy: Policy, url: Url) -> None:
    """A download that starts by itself needs an outright allow."""
    decision = policy.for_fetch(url)
    if decision.effect != "allow":
        raise _refusal(url, decision, "`webtui setup` downloads it when you want it.")


def check_asked(policy: Policy, url: Url) -> None:
    """`webtui setup` is the person's own wish. The administrator binds it, as does a ban on the host."""
    binding = tuple(rule for rule in policy.rules if rule.scope == "administrator" or rule.match)
    decision = replace(policy, default="allow", rules=binding).for_fetch(url)
    if decision.effect == "deny":
        hint = "Run `webtui setup` on another machine, copy its folder, and name the copy in WEBTUI_MODELS."
        raise _refusal(url, decision, hint)


def _refusal(url: Url, decision: Decision, hint: str) -> Denied:
    return Denied(f"Not allowed to download the ranking model from {url.host}: {decision.reason}.", hint)
