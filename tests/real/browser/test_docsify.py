import pytest

from tests.support.docsify import serve_docsify

pytestmark = pytest.mark.real


def test_a_documentation_app_is_read_route_by_route_and_cached(webtui, site):
    url = serve_docsify(site)
    front = webtui("fetch", url, "--json").json
    assert "## Install" in front["content"] and "```sh\nzelmora init --pool 8\n```" in front["content"]
    assert front["sources"][0]["via"] == "browser"
    assert all(seen.headers["User-Agent"].startswith("webtui/") for seen in site.seen)

    limits = webtui("fetch", f"{url}#/limits").out
    assert "| pool size | 8 |" in limits and "Install" not in limits

    site.seen.clear()
    assert webtui("fetch", url, "--json").json["content"] == front["content"]
    assert not site.seen
