import random

from webtui.core.url import parse_url
from webtui.policy.patterns import PatternSet, parse_pattern
from webtui.policy.rules import Policy, Rule


def rule(effect, match=(), exclude=(), capability="web_fetch", scope="global"):
    patterns = (PatternSet(map(parse_pattern, texts)) for texts in (match, exclude))
    return Rule(capability, effect, scope, "config.toml", "rules[0]", *patterns)


def effect(rules, url, default="allow"):
    return Policy("default", "config.toml", default, tuple(rules)).for_fetch(parse_url(url)).effect


def test_deny_beats_ask_and_ask_beats_allow():
    rules = [rule("allow", ["a.test"]), rule("ask", ["b.a.test"]), rule("deny", ["c.b.a.test"])]
    hosts = ["a.test", "b.a.test", "c.b.a.test", "z.test"]
    assert [effect(rules, host, default="deny") for host in hosts] == ["allow", "ask", "deny", "deny"]


def test_exclude_makes_an_exception_to_its_own_rule_only():
    rules = [rule("deny", ["a.test"], exclude=["docs.a.test"])]
    assert [effect(rules, host) for host in ("a.test", "docs.a.test")] == ["deny", "allow"]
    assert effect([*rules, rule("deny", ["a.test"])], "docs.a.test") == "deny"


def test_a_web_rule_with_sites_leaves_search_alone():
    def searching(only):
        return Policy("default", "", "allow", (only,)).for_search().effect

    assert searching(rule("deny", ["a.test"], capability="web")) == "allow"
    assert searching(rule("deny", capability="web")) == "deny"
    assert searching(rule("deny")) == "allow"


def test_the_order_of_rules_never_matters():
    chance = random.Random(2)
    patterns = ["a.test", "*.a.test", "b.a.test", "a.test/x", "a.test:8080", "c.test"]
    urls = ["a.test", "b.a.test/x", "a.test/x/y", "a.test:8080", "c.test", "d.test"]
    for _ in range(200):
        rules = [
            rule(
                chance.choice(["allow", "ask", "deny"]),
                chance.sample(patterns, chance.randint(0, 2)),
                chance.sample(patterns, chance.randint(0, 1)),
                scope=chance.choice(["global", "agent"]),
            )
            for _ in range(4)
        ]
        shuffled = chance.sample(rules, len(rules))
        assert [effect(rules, url) for url in urls] == [effect(shuffled, url) for url in urls]


def test_no_other_spelling_gets_past_a_deny_rule():
    chance = random.Random(3)
    rules = [rule("deny", ["bücher.test:443/top/secret"])]

    def respelled(text):
        return "".join(
            chance.choice([c, c.upper(), f"%{ord(c):02x}"]) if c.isascii() and c.isalpha() else c
            for c in text
        )

    for _ in range(2000):
        host = chance.choice(
            ["bücher.test", "xn--bcher-kva.test", "bu\u0308cher.test", "ｂücher。test", "www.bücher.test"]
        )
        detour = chance.choice(["", "/.", "/x/..", "/x/%2E%2e", "/", "/../.."])
        url = "".join(
            [
                chance.choice(["", "https://", "HTTPS://", "https:\\\\", " https:///"]),
                chance.choice(["", "ann@", "allowed.test:pw@"]),
                respelled(host),
                chance.choice(["", "."]),
                chance.choice(["", ":443", ":0443"]),
                detour
                + "/"
                + respelled("top")
                + chance.choice(["/", "\\", "%2f", "//"])
                + respelled("secret"),
                chance.choice(["", "/", "/a", "?a", "#a", ";a"]),
            ]
        )
        assert effect(rules, url) == "deny", url
