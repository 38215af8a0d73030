"""Fetching from nginx through tinyproxy."""

import pytest

pytestmark = pytest.mark.real
PAGE = "/library/subprocess.html"


@pytest.fixture(params=["https", "http"])
def url(request, nginx):
    """A proxy tunnels the one and forwards the other."""
    return nginx.url(PAGE) if request.param == "https" else nginx.plain_url(PAGE)


def test_a_page_comes_through_the_proxy(webtui, nginx, start_tinyproxy, url):
    proxy = start_tinyproxy()
    result = webtui("fetch", url, "--trace")
    assert "Subprocess management" in result.out and proxy.url() in result.err
    assert proxy.requests == [f"CONNECT 127.0.0.1:{nginx.port}" if "https:" in url else f"GET {url}"]


def test_no_proxy_goes_around_it(webtui, start_tinyproxy, url, monkeypatch):
    proxy = start_tinyproxy()
    monkeypatch.setenv("NO_PROXY", "other.test, 127.0.0.1")
    assert "Subprocess management" in webtui("fetch", url).out
    assert proxy.requests == []


def test_a_refused_tunnel_is_blamed_on_the_proxy(webtui, nginx, start_tinyproxy):
    proxy = start_tinyproxy("ConnectPort 443")
    error = webtui("fetch", nginx.url(PAGE), "--json").error
    assert error["code"] == "proxy" and proxy.url() in error["message"] and "403" in error["message"]
    assert nginx.seen == []


def test_a_refused_plain_request_names_the_proxy(webtui, nginx, start_tinyproxy, tmp_path):
    (tmp_path / "blocked").write_text("127.0.0.1\n")
    proxy = start_tinyproxy(f'Filter "{tmp_path / "blocked"}"')
    error = webtui("fetch", nginx.plain_url(PAGE), "--json").error
    assert proxy.url() in error["message"] and "403" in error["message"]
    assert nginx.seen == []


def test_a_proxy_that_wants_a_password_says_so(webtui, nginx, start_tinyproxy, url):
    start_tinyproxy("BasicAuth ada opensesame")
    error = webtui("fetch", url, "--json").error
    assert error["code"] == "proxy" and "407" in error["message"]
    assert nginx.seen == []


@pytest.mark.parametrize(("password", "code"), [("opensesame", 0), ("letmein", 1)])
def test_a_password_goes_to_the_proxy_and_nowhere_else(
    webtui, nginx, start_tinyproxy, home, monkeypatch, url, password, code
):
    proxy = start_tinyproxy("BasicAuth ada opensesame")
    monkeypatch.setenv("HTTP_PROXY", proxy.url(f"ada:{password}"))
    monkeypatch.setenv("HTTPS_PROXY", proxy.url(f"ada:{password}"))
    result = webtui("fetch", url, "--trace")
    assert result.code == code
    assert password not in result.out + result.err and password.encode() not in home.all_bytes()
    assert [request.proxy_password for request in nginx.seen] == ([] if code else [""])


def test_a_stopped_proxy_is_not_bypassed(webtui, nginx, start_tinyproxy, url):
    start_tinyproxy().close()
    assert webtui("fetch", url, "--json").error["code"] == "proxy"
    assert nginx.seen == []
