"""Deciding a request: deny beats ask, and ask beats allow, whatever the order or scope."""

from typing import Literal

from msgspec import Struct

from webtui.core.text import shorten
from webtui.core.url import Url
from webtui.policy.patterns import PatternSet

Effect = Literal["allow", "ask", "deny"]
Capability = Literal["web_fetch", "web_search", "web"]
Scope = Literal["administrator", "global", "agent"]
_STRENGTH: dict[Effect, int] = {"allow": 0, "ask": 1, "deny": 2}
_SCOPE_RANK: dict[Scope, int] = {"global": 0, "agent": 1, "administrator": 2}


class Rule(Struct, frozen=True):
    capability: Capability
    effect: Effect
    scope: Scope
    file: str
    key: str
    """Where it stands in its file, such as `agents.docs.rules[1]` or `agents.sealed.excludedTools`."""
    match: PatternSet = PatternSet()
    """Empty means everything."""
    exclude: PatternSet = PatternSet()

    def __str__(self) -> str:
        text = f"{self.effect} {self.capability}"
        for word, patterns in (("on", self.match.patterns), ("except", self.exclude.patterns)):
            if patterns:
                more = f" and {len(patterns) - 5:,} more" if len(patterns) > 5 else ""
                text += f" {word} {', '.join(pattern.text for pattern in patterns[:5])}{more}"
        return text

    @property
    def place(self) -> str:
        owner = "the administrator's policy " if self.scope == "administrator" else ""
        return f"{self.key} in {owner}{self.file}"

    @property
    def is_removable(self) -> bool:
        """False for the administrator's rules, and for those that `tools` or `excludedTools` imply."""
        return self.scope != "administrator" and self.key.endswith("]")

    def cover(self, url: Url | None) -> str | None:
        """The pattern by which this rule covers a fetch of `url`, or a search if that is None.

        It is empty for a rule with no patterns, and None where the rule does not apply.
        """
        if url is None:
            return "" if self.capability != "web_fetch" and not self.match else None
        if self.capability == "web_search":
            return None
        # Where a URL could be read two ways, the stricter reading wins.
        if self.effect == "allow":
            matched, excluded = self.match.permitting(url), self.exclude.restricting(url)
        else:
            matched, excluded = self.match.restricting(url), self.exclude.permitting(url)
        if excluded or (self.match and not matched):
            return None
        return matched.text if matched else ""


class Decision(Struct, frozen=True):
    effect: Effect
    reason: str
    """Names the rule, its file and the agent."""
    rule: Rule | None = None
    """None when the agent's default decided."""

    @property
    def denies_site(self) -> bool:
        """Denied for being this site, as opposed to fetching being off."""
        return self.effect == "deny" and bool(self.rule and (self.rule.match or self.rule.exclude))


class Policy(Struct, frozen=True):
    """All the rules in force for one agent."""

    agent: str
    file: str
    default: Effect
    rules: tuple[Rule, ...]

    def for_search(self) -> Decision:
        return self._decide(None)

    def for_fetch(self, *urls: Url) -> Decision:
        """The strictest decision among the URLs."""
        return max(map(self._decide, urls), key=lambda decision: _STRENGTH[decision.effect])

    def _decide(self, url: Url | None) -> Decision:
        covering = [(rule, pattern) for rule in self.rules if (pattern := rule.cover(url)) is not None]
        if not covering:
            reason = f'no rule matches, and the default of agent "{self.agent}" is {self.default}'
            return Decision(self.default, reason if self.default == "allow" else f"{reason} ({self.file})")
        rule, pattern = max(covering, key=lambda found: _precedence(found[0]))
        summary = f"{rule.effect} {rule.capability} on {pattern}" if pattern else shorten(str(rule), 120)
        return Decision(rule.effect, f'rule "{summary}" for agent "{self.agent}" ({rule.place})', rule)


def _precedence(rule: Rule) -> tuple[int, bool, int]:
    """The effect decides. The rest only picks which of several equal rules is named."""
    return _STRENGTH[rule.effect], bool(rule.match or rule.exclude), _SCOPE_RANK[rule.scope]
