import pytest

from webtui.core.errors import UsageError
from webtui.core.url import parse_url
from webtui.policy.patterns import BadPattern, DomainFilter, PatternSet, parse_pattern


@pytest.mark.parametrize(
    ("pattern", "url", "covered"),
    [
        ("docs.test", "docs.test", True),
        ("docs.test", "www.docs.test/a", True),
        ("docs.test", "otherdocs.test", False),
        ("docs.test", "docs.test.evil.test", False),
        ("*.docs.test", "docs.test", False),
        ("*.docs.test", "a.b.docs.test", True),
        (" HTTPS://Docs.Test./ ", "docs.test:8080/a", True),
        ("docs.test:443", "https://docs.test/", True),
        ("http://docs.test:80", "https://docs.test/", True),
        ("docs.test:8080", "https://docs.test/", False),
        ("docs.test/python", "docs.test/python", True),
        ("docs.test/python/", "docs.test/python/a?b", True),
        ("docs.test/python/*", "docs.test/python/a", True),
        ("docs.test/python#top", "docs.test/python", True),
        ("docs.test/python", "docs.test/pythonista", False),
        ("bücher.test", "xn--bcher-kva.test", True),
        ("::1", "http://[::1]:80/", True),
        ("127.0.0.1", "http://127.1/", True),
    ],
)
def test_what_a_pattern_covers(pattern, url, covered):
    patterns = PatternSet([parse_pattern(pattern)])
    assert bool(patterns.restricting(parse_url(url))) == bool(patterns.permitting(parse_url(url))) == covered


@pytest.mark.parametrize(
    "path", ["/Private/a", "//private", "/private%2Fa", "/private;x=1/a", "/open/..%2Fprivate"]
)
def test_a_path_that_servers_read_differently_is_restricted_but_not_permitted(path):
    url = parse_url(f"docs.test{path}")
    assert PatternSet([parse_pattern("docs.test/private")]).restricting(url)
    assert not PatternSet(map(parse_pattern, ["docs.test/private", "docs.test/open"])).permitting(url)


@pytest.mark.parametrize(
    ("pattern", "fix"),
    [
        ("", "host"),
        ("a.test, b.test", "own string"),
        ("a.test b.test", "own string"),
        ("*", "subdomains"),
        ("*a.test", "subdomains"),
        (".a.test", "subdomains"),
        ("a.test/*/b", "subdomains"),
        ("a.test/watch?v=1", "query"),
        ("a.test:0", "host"),
        ("ftp://a.test", "host"),
        ("https//a.test", "host"),
        ("htps//a.test", "host"),
        ("10.0.0.0/8", "range"),
    ],
)
def test_a_pattern_that_would_match_nothing_is_refused(pattern, fix):
    with pytest.raises(BadPattern, match=fix):
        parse_pattern(pattern)


def test_a_narrowed_filter_passes_only_what_both_do():
    both = DomainFilter(allowed=["docs.test"]).narrowed(DomainFilter(allowed=["api.docs.test", "other.test"]))
    assert [both.passes(parse_url(host)) for host in ("api.docs.test", "docs.test", "other.test")] == [
        True,
        False,
        False,
    ]


def test_the_two_domain_lists_cannot_be_combined():
    with pytest.raises(UsageError, match="cannot be combined"):
        DomainFilter(["a.test"], ["b.test"])


@pytest.mark.parametrize(
    "text", ["a.test", "*.a.test:8080/x/y.html", "https://a.test/x/", "https://a.test:443/"]
)
def test_the_quick_and_the_careful_parser_agree(text):
    assert parse_pattern(text) == parse_pattern(f" {text} ")


@pytest.mark.parametrize(
    ("allowed", "blocked", "sites", "not_sites", "meaning", "passing"),
    [
        ([], [], ["a.test"], ["b.a.test"], "only a.test, but not b.a.test", "a.test a.test/docs"),
        ([], ["b.a.test"], ["a.test"], [], "only a.test, but not b.a.test", "a.test a.test/docs"),
        ([], ["a.test"], [], ["c.test"], "not a.test, c.test", "d.test"),
        ([], [], ["c.test", "d.test"], [], "only c.test, d.test", "c.test d.test"),
        (["a.test", "c.test"], [], ["b.a.test"], [], "only b.a.test", "b.a.test b.a.test/docs"),
        (["b.a.test"], [], ["a.test"], [], "only b.a.test", "b.a.test b.a.test/docs"),
        (["a.test/docs"], [], ["*.a.test"], [], "only *.a.test/docs", "b.a.test/docs"),
        (["c.test"], [], ["d.test"], [], "only c.test, d.test", "c.test d.test"),
    ],
)
def test_site_terms_combine_with_each_other_and_with_a_list(
    allowed, blocked, sites, not_sites, meaning, passing
):
    domains = DomainFilter(allowed, blocked).with_terms(sites, not_sites)
    pages = ["a.test", "a.test/docs", "b.a.test", "b.a.test/docs", "c.test", "d.test"]
    assert str(domains) == meaning
    assert [page for page in pages if domains.passes(parse_url(f"https://{page}"))] == passing.split()


def test_narrowing_never_widens():
    domains = DomainFilter(["a.test"]).narrowed(DomainFilter(["c.test"]))
    assert not any(domains.passes(parse_url(f"https://{host}")) for host in ("a.test", "c.test"))
