import os
import stat

import pytest

from webtui.config import edit
from webtui.core.errors import ConfigError
from webtui.core.url import parse_url

NEW = {"capability": "web_fetch", "effect": "deny", "match": ["new.test"]}
SCATTERED = """\
# my config
theme   = "webtui-dark"  # for now

[[rules]]  # first
capability = "web_fetch"
effect = "deny"
match = ["a.test"]

# about the agent
[agents.docs]
instructions = '''
[not a table]
'''
rules = [
  { capability = "web_search", effect = "allow" },  # keep
]

[[rules]]
capability = "web_fetch"
effect = "ask"
match = "b.test"

# about the cache
[cache]
ttl_seconds = 5
"""
INLINE = 'rules = [{ capability = "web", effect = "ask" }]  # all\nagents = { docs = { default = "ask" } }\n'


def rule_for(home, host):
    return home.settings().policy("docs").for_fetch(parse_url(host)).rule


@pytest.mark.parametrize("agent", [None, "docs"])
@pytest.mark.parametrize(
    "text",
    [SCATTERED, "\ufeff" + SCATTERED.replace("\n", "\r\n"), "[agents.docs]\n"],
    ids=["plain", "windows", "bare"],
)
def test_adding_a_rule_and_removing_it_restores_every_byte(home, text, agent):
    home.config.write_bytes(text.encode())
    edit.add_rule(home.config, agent, NEW)
    added = rule_for(home, "new.test")
    assert (added.effect, added.scope) == ("deny", "agent" if agent else "global")
    edit.remove_rule(home.config, "docs", added)
    assert home.config.read_bytes() == text.encode()


@pytest.mark.parametrize("agent", [None, "docs"])
def test_a_rule_is_added_to_inline_tables(home, agent):
    home.config.write_text(INLINE)
    edit.add_rule(home.config, agent, NEW)
    assert rule_for(home, "new.test").effect == "deny"
    assert "# all" in home.config.read_text()


def test_removing_a_rule_keeps_the_comments_around_it(home):
    home.config.write_text(SCATTERED)
    edit.remove_rule(home.config, "docs", rule_for(home, "b.test"))
    assert rule_for(home, "b.test") is None
    assert home.config.read_text().endswith("]\n\n# about the cache\n[cache]\nttl_seconds = 5\n")


def test_saving_the_theme_changes_one_line(home):
    home.config.write_text(SCATTERED)
    edit.save_theme(home.config, "webtui-light")
    assert home.config.read_text() == SCATTERED.replace("webtui-dark", "webtui-light")


@pytest.mark.parametrize("text", [None, "[cache]\nttl_seconds = 5", "# only a comment"])
def test_the_theme_is_saved_where_none_was_set(home, text):
    if text:
        home.config.write_text(text)
    edit.save_theme(home.config, "webtui-light")
    assert home.settings().config.theme == "webtui-light"


def test_a_symlink_and_its_targets_mode_survive(home, tmp_path):
    target = tmp_path / "dotfiles.toml"
    target.write_text("[agents.docs]\n")
    target.chmod(0o640)
    home.config.symlink_to(target)
    edit.add_rule(home.config, None, NEW)
    assert home.config.is_symlink() and "new.test" in target.read_text()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert os.listdir(tmp_path) == ["dotfiles.toml"]


def test_an_edit_made_since_loading_is_kept(home):
    home.config.write_text(SCATTERED)
    loaded = rule_for(home, "b.test")
    home.config.write_text(
        SCATTERED.replace(
            "[[rules]]  # first", '[[rules]]\ncapability = "web_search"\neffect = "ask"\n[[rules]]'
        )
    )
    edit.remove_rule(home.config, "docs", loaded)
    assert [rule.effect for rule in home.settings().config.rules] == ["ask", "deny"]


def test_an_edit_made_during_the_save_is_kept(home, monkeypatch):
    home.config.write_text(SCATTERED)
    monkeypatch.setattr(os, "fsync", lambda descriptor: home.config.write_text("# rewritten\n"))
    with pytest.raises(ConfigError, match="changed while"):
        edit.add_rule(home.config, None, NEW)
    assert home.config.read_text() == "# rewritten\n"


def test_a_file_that_does_not_parse_is_never_replaced(home):
    home.config.write_text("[[rules\n")
    with pytest.raises(ConfigError, match="line 1"):
        edit.add_rule(home.config, None, NEW)
    assert home.config.read_text() == "[[rules\n"
