"""Agents and rules: switching, seeing, denying a site, and the prompt of an `ask` rule."""

import asyncio
from collections.abc import Callable

from webtui.core.events import Approval, Choice
from webtui.core.text import counted, shorten
from webtui.core.url import absolute_url
from webtui.policy.rules import Rule
from webtui.tui.research import Research
from webtui.tui.shell import Shell
from webtui.tui.widgets.dialogs import Picker, Question, confirmation
from webtui.tui.widgets.painted import span
from webtui.tui.widgets.rows import Entry

_EFFECT_ROLES = {"allow": "success", "ask": "warning", "deny": "error"}


class Rules:
    def __init__(self, shell: Shell, research: Research, chosen_url: Callable[[], str]) -> None:
        self._shell, self._research, self._chosen_url = shell, research, chosen_url

    def do_switch_agent(self) -> None:
        self._reload()
        settings = self._research.settings
        entries = [
            Entry(
                name,
                [span(name, "strong"), span(f"  {settings.instructions(name)}", "muted")],
                [span(f"{counted(len(policy.rules), 'rule')} · otherwise {policy.default}", "muted")],
            )
            for name, policy in settings.policies.items()
        ]
        current = next(
            (index for index, entry in enumerate(entries) if entry.value == self._research.agent), 0
        )
        self._shell.pick(Picker("Agent", entries, cursor=current), self._switch_agent)

    def do_show_rules(self) -> None:
        self._reload()
        with self._shell.reporting():
            policy = self._research.engine.policy
            picker = Picker(
                f"Rules of agent {policy.agent} · when none matches: {policy.default}",
                [_entry(rule) for rule in policy.rules],
                hint="enter removes · esc closes",
                empty=f"No rules. {self._shell.keymap.hint('deny_site')} denies the site being read.",
            )
            self._shell.pick(picker, self._offer_removal)

    def do_deny_site(self) -> None:
        if not (url := absolute_url(self._chosen_url())):
            self._shell.tell("Choose a result or a source, or open a page, to deny its site.")
            return
        site, path = url.host.removeprefix("www."), self._research.settings.path
        text = f"Deny {site} and its subdomains, for every agent?\nThe rule is saved in {path}."
        self._shell.pick(confirmation("Deny site", text), lambda _: self._deny(str(url)))

    def _reload(self) -> None:
        with self._shell.reporting():
            self._research.engine.reload()

    def _switch_agent(self, name: str) -> None:
        with self._shell.reporting():
            self._research.engine.switch_agent(name)
        self._research.changed()

    def _deny(self, url: str) -> None:
        with self._shell.reporting():
            site = self._research.engine.deny_site(url)
            self._shell.tell(f"{site} is denied. {self._shell.keymap.hint('show_rules')} lists the rules.")
        self._research.changed()

    def _offer_removal(self, rule: Rule) -> None:
        if rule.is_removable:
            question = confirmation("Remove rule", f"Remove “{rule}”?\nIt is {rule.place}.")
            self._shell.pick(question, lambda _: self._remove(rule))
        else:
            self._shell.tell(f"That rule cannot be removed here. It is {rule.place}.")

    def _remove(self, rule: Rule) -> None:
        with self._shell.reporting():
            self._research.engine.remove_rule(rule)
            self._shell.tell("The rule was removed.")
        self._research.changed()


async def ask_approval(shell: Shell, approval: Approval) -> Choice:
    """Cancelling this takes the prompt away."""
    labels: dict[Choice, str] = {"no": "No", "once": "Once"}
    if approval.can_remember:
        labels["always"] = f"Always allow {approval.site or 'searches'}"
    text = f"Allow webtui to {shorten(approval.action, 400)}?\n\nWhy: {approval.reason}."
    question = Question("Approval", text, [Entry(choice, [span(label)]) for choice, label in labels.items()])
    answers: asyncio.Queue[Choice | None] = asyncio.Queue()
    shell.push_screen(question, answers.put_nowait)
    try:
        return await answers.get() or "no"
    except asyncio.CancelledError:
        question.close()
        raise


def _entry(rule: Rule) -> Entry[Rule]:
    effect, _, rest = str(rule).partition(" ")
    title = [span(f"{effect:<6}", _EFFECT_ROLES[rule.effect], "strong"), span(rest)]
    return Entry(rule, title, [span(rule.scope, "muted")], [[span(f"      {rule.place}", "muted")]])
