"""Fetching and searching through microsocks."""

import pytest

from tests.support.servers import unused_port

pytestmark = pytest.mark.real
PAGE = "/library/subprocess.html"


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_the_proxy_is_given_the_name(webtui, start_nginx, authority, start_microsocks, monkeypatch, scheme):
    nginx, proxy = start_nginx(authority.issue_cert("localhost")), start_microsocks()
    monkeypatch.setenv("ALL_PROXY", proxy.url(scheme))
    for url in (nginx.url(PAGE), nginx.plain_url(PAGE)):
        assert "Subprocess management" in webtui("fetch", url.replace("127.0.0.1", "localhost")).out
    assert proxy.targets == [f"localhost:{nginx.port}", f"localhost:{nginx.plain_port}"]
    assert [request.protocol for request in nginx.seen] == ["HTTP/2.0", "HTTP/1.1"]


@pytest.mark.parametrize(("credentials", "code"), [("ada:open%40sesame", 0), ("ada:sesame", 1), ("", 1)])
def test_a_password_goes_to_the_proxy_alone(
    webtui, nginx, start_microsocks, home, monkeypatch, credentials, code
):
    proxy = start_microsocks("-u", "ada", "-P", "open@sesame")
    monkeypatch.setenv("ALL_PROXY", proxy.url(credentials=credentials))
    result = webtui("fetch", nginx.url(PAGE), "--trace", "--json")
    assert result.code == code and (not code or result.error["code"] == "proxy")
    assert "sesame" not in result.out + result.err and b"sesame" not in home.all_bytes()


def test_a_site_that_is_down_behind_it(webtui, start_microsocks, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", start_microsocks().url())
    error = webtui("fetch", f"http://127.0.0.1:{unused_port()}/", "--json").error
    assert error["code"] == "proxy" and "Connection refused" in error["message"]


def test_a_question_goes_through_it_whole(webtui, searx, nginx, start_microsocks, monkeypatch):
    proxy = start_microsocks()
    monkeypatch.setenv("ALL_PROXY", proxy.url())
    assert "signal" in webtui("ask", "negative returncode").out
    assert set(proxy.targets) == {f"127.0.0.1:{searx.port}", f"127.0.0.1:{nginx.port}"}
