import pytest

from webtui.config.settings import load_settings
from webtui.core.errors import ConfigError
from webtui.core.url import parse_url

DENY = '[[rules]]\ncapability = "web_fetch"\neffect = "deny"\nmatch = ["bad.test"]\n'


def effect(url="bad.test", agent="default"):
    return load_settings().policy(agent).for_fetch(parse_url(url)).effect


def refusal(**options):
    with pytest.raises(ConfigError) as caught:
        load_settings(**options)
    return f"{caught.value} {caught.value.failure.hint}"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DENY,
        DENY.replace("\n", "\r\n"),
        DENY.rstrip(),
        DENY.replace('["bad.test"]', '"bad.test"'),
        DENY.replace("bad.test", "https://Bad.Test/"),
    ],
)
def test_the_config_as_people_save_it(home, text):
    home.config.write_bytes(text.encode())
    assert (effect(), effect("good.test")) == ("deny", "allow")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('theme = "a"\n\noops\n', ["line 3"]),
        (DENY.replace("match", "mtach"), ["line 4", "rules[0].mtach", '"match"']),
        (DENY.replace('"deny"', '"denny"'), ["line 3", 'Did you mean "deny"']),
        (DENY.replace('"deny"', '"Deny"'), ["line 3", 'Did you mean "deny"']),
        (DENY.replace('"deny"', "“deny”"), ["line 3", "straight quotes"]),
        (DENY.replace("rules", "rule"), ["line 1", '"rules"']),
        (DENY.replace("[[rules]]", "[rules]"), ["line 1", "[[rules]]"]),
        (DENY.replace('effect = "deny"\n', ""), ["line 1", "effect"]),
        (DENY.replace('["bad.test"]', "[]"), ["line 4", "empty"]),
        (DENY.replace('["bad.test"]', '[\n"a.test",\n"b.test, c.test",\n]'), ["line 6", "own string"]),
        (DENY + DENY.replace("web_fetch", "web_search"), ["line 8", "web_search rule cannot name sites"]),
        (DENY + 'default_agent = "docs"\n', ["line 5", "top of the file"]),
        ('[agents.a]\nexcluded_tools = ["web"]\n', ["line 2", "agents.a.excluded_tools", '"excludedTools"']),
        ('[agents.a]\nexcludedTools = ["wbe"]\n', ["line 2", '"web"']),
        (
            '[agents.a]\nrules = [\n{capability = "web", effect = "no"},\n]\n',
            ["line 3", "agents.a.rules[0].effect"],
        ),
        ('default_agent = "doc"\n[agents.docs]\n', ["line 1", 'Did you mean "docs"']),
        ('[fetch]\ntimeout_seconds = "30"\n', ["line 2", "expected a number"]),
        ("[fetch]\ntimeout_seconds = 0\n", ["line 2", "> 0"]),
        ("[fetch]\ntimeout_seconds = nan\n", ["line 2"]),
        ('[search]\nbackends = ["tavilly"]\n', ['"tavily"']),
        ('[search]\nbackends = "searxng"\n', ["searxng_url"]),
        ('[search]\nsearxng_url = "ftp://x"\n', ["line 2", "only http and https"]),
    ],
)
def test_a_mistake_is_named_with_its_file_line_and_fix(home, text, words):
    home.config.write_text(text)
    said = refusal()
    assert all(word in said for word in [str(home.config), *words]), said
    assert home.config.read_text() == text


@pytest.mark.parametrize(
    "line", ['api_key = "sk-hush-1"', 'api_key_env = "sk-hush-1"', 'base_url = "https://ann:hush@host/"']
)
def test_a_secret_in_the_file_is_refused_and_not_repeated(home, line):
    home.config.write_text(f"[model]\n{line}\n")
    assert "hush" not in refusal()


def test_a_file_that_cannot_be_read_is_an_error_not_an_empty_config(home):
    assert "No such file" in refusal(path=home.path / "missing.toml")
    home.config.symlink_to(home.path / "moved.toml")
    assert "Cannot read" in refusal()
    (home.path / "moved.toml").write_bytes(DENY.encode("utf-16"))
    assert "UTF-8" in refusal()


def test_an_unknown_agent_gets_the_nearest_name(home):
    home.configure("[agents.docs]")
    assert 'Did you mean "docs"' in refusal(agent="dcos")


@pytest.mark.parametrize(
    ("line", "fetch", "search"),
    [
        ('excludedTools = ["web"]', "deny", "deny"),
        ('excludedTools = "web_search"', "allow", "deny"),
        ('tools = ["web_search", "read", "shell"]', "deny", "allow"),
        ('tools = ["web"]\nexcludedTools = ["web_fetch"]', "deny", "allow"),
        ("tools = []", "deny", "deny"),
        ('default = "ask"', "ask", "ask"),
    ],
)
def test_an_agents_tools(home, line, fetch, search):
    home.configure(f"[agents.a]\n{line}")
    assert (effect(agent="a"), load_settings().policy("a").for_search().effect) == (fetch, search)
    assert effect() == "allow"


def test_the_administrator_can_only_restrict(home):
    home.admin_policy.write_text(DENY.replace("deny", "allow"))
    assert "can only restrict" in refusal()
    home.admin_policy.write_text("web_tool = false")
    assert "administrator's policy" in refusal()
    home.admin_policy.write_text("web_tools = false")
    home.rule("allow", "bad.test")
    assert "administrator's policy" in load_settings().policy("default").for_search().reason
    assert effect() == "deny"


def test_no_config_is_read_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "config.toml").write_text(DENY)
    monkeypatch.chdir(tmp_path)
    assert effect() == "allow"


@pytest.mark.parametrize(
    ("fetch", "limit"),
    [({}, 50_000_000), ({"max_bytes": 1000}, 1000), ({"max_bytes": 1000, "max_pdf_bytes": 5000}, 5000)],
)
def test_a_size_limit_that_the_user_set_binds_pdfs(home, fetch, limit):
    home.configure(fetch=fetch)
    assert home.settings().config.fetch.max_pdf_bytes == limit


def test_openai_needs_a_model_name_which_then_reads_pages_too(home, webtui):
    home.configure(model={"provider": "openai"})
    assert "model.main" in webtui("config", "show").err
    home.configure(model={"main": "small"})
    assert home.settings().config.model.reader == "small"


@pytest.mark.parametrize("key", ["public_ranges", "contact"])
def test_a_bad_network_setting_is_named(home, webtui, key):
    home.configure(fetch={key: "my vpn"})
    result = webtui("config", "show")
    assert result.code == 2 and f"line 2: fetch.{key}" in result.err


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("[fetch]\nrender = true", "auto, never, always"),
        ('depth = "deep"', "under [answer]"),
        ("[prices]\ngpt-4.1 = { input = 1, output = 2 }", '"gpt-4.1"'),
        ('[model]\nprovider = "ollama"', 'use "openai"'),
    ],
)
def test_a_likely_mistake_gets_its_own_hint(home, webtui, text, hint):
    home.config.write_text(text)
    assert hint in webtui("config", "show").err
