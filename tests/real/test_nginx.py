"""Fetching from nginx: what a real server does well, and the faults that it can produce."""

import json
import os
from datetime import UTC, datetime

import pytest
import trustme

from tests.real.programs.daemon import python_docs
from tests.support.codings import CODINGS, bomb
from tests.support.servers import article

pytestmark = pytest.mark.real
PAGE = "/library/subprocess.html"


def test_a_gzipped_page_reads_the_same_as_a_plain_one(webtui, nginx):
    (nginx.files / "page.html").symlink_to(python_docs() / "library/subprocess.html")
    gzipped, plain = (
        webtui("fetch", nginx.url(f"/{folder}/page.html"), "--mode", "full").out.replace(f"/{folder}/", "/")
        for folder in ("files", "uncompressed")
    )
    assert [request.encoding for request in nginx.seen] == ["gzip", ""]
    assert gzipped == plain and "Popen.returncode" in plain


def test_a_stale_page_is_revalidated_by_its_etag(webtui, nginx, home):
    home.configure(cache={"ttl_seconds": 0})
    first, second = (webtui("fetch", nginx.url(PAGE), "--json").json for _ in range(2))
    assert [(request.status, bool(request.etag)) for request in nginx.seen] == [(200, False), (304, True)]
    assert second["content"] == first["content"] and second["sources"][0]["cached"]


def test_a_stale_page_that_changed_is_read_again(webtui, nginx, home):
    home.configure(cache={"ttl_seconds": 0})
    file = nginx.files / "news.html"
    for modified, news in enumerate(("It rains.", "It snows."), 1):
        file.write_text(article("News", news))
        os.utime(file, (modified, modified))  # nginx makes its ETag from this time and the size
        assert news in webtui("fetch", nginx.url("/files/news.html")).out


def test_a_folder_without_its_slash_is_followed(webtui, nginx):
    assert webtui("fetch", nginx.url("/tutorial"), "--json").json["sources"][0]["url"] == nginx.url(
        "/tutorial/"
    )
    assert [request.status for request in nginx.seen] == [301, 200]


@pytest.mark.parametrize(
    ("path", "code", "cause", "requests"),
    [
        ("/reset", "network", "closed the connection", 2),
        ("/bad-gateway", "http_status", "502", 2),
        ("/missing.html", "http_status", "404", 1),
        ("/ping", "too_many_redirects", "10 times", 11),
        ("/_static/py.png", "unsupported_type", "image/png", 1),
    ],
)
def test_each_fault_has_its_own_error_and_only_transient_ones_are_retried(
    webtui, nginx, path, code, cause, requests
):
    result = webtui("fetch", nginx.plain_url(path), "--json")
    assert (result.code, result.error["code"]) == (1, code)
    assert cause in result.error["message"] and result.error["hint"]
    assert len(nginx.seen) == requests


def test_a_dripping_page_meets_the_deadline_and_is_not_cached(webtui, nginx, home):
    home.configure(fetch={"timeout_seconds": 1.5})
    url = nginx.plain_url(f"/drip{PAGE}")
    assert webtui("fetch", url, "--json").error["code"] == "timeout"
    assert webtui("fetch", url, "--json", "--offline").error["code"] == "offline"


@pytest.mark.parametrize("folder", ["uncompressed", "files"], ids=["by its length", "once inflated"])
def test_an_oversized_file_is_refused(webtui, nginx, folder):
    with (nginx.files / "huge.html").open("wb") as sparse:
        sparse.truncate(500_000_000)
    error = webtui("fetch", nginx.url(f"/{folder}/huge.html"), "--json").error
    assert error["code"] == "too_large" and "10,000,000" in error["message"]


@pytest.mark.parametrize(
    ("certify", "cause"),
    [
        (lambda trusted: trusted.issue_cert("other.test"), "mismatch"),
        (
            lambda trusted: trusted.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1, tzinfo=UTC)),
            "expired",
        ),
        (lambda trusted: trustme.CA().issue_cert("127.0.0.1"), "issuer"),
    ],
    ids=["another name", "expired", "unknown authority"],
)
def test_a_wrong_certificate_gets_no_request(webtui, start_nginx, authority, certify, cause):
    nginx = start_nginx(certify(authority))
    error = webtui("fetch", nginx.url(PAGE), "--json").error
    assert error["code"] == "tls" and cause in error["message"]
    assert nginx.seen == []


def test_https_to_a_plain_port_does_not_fall_back(webtui, nginx):
    error = webtui("fetch", nginx.plain_url(PAGE).replace("http:", "https:"), "--json").error
    assert error["code"] == "tls" and "--allow-http" in error["hint"]
    assert PAGE not in nginx.paths


def test_http2_is_spoken_and_its_connection_is_used_again(webtui, nginx):
    assert webtui("fetch", *(nginx.url(f"/about.html?{number}") for number in range(12))).code == 0
    assert {request.protocol for request in nginx.seen} == {"HTTP/2.0"}
    assert len({request.connection for request in nginx.seen}) <= 4


def test_requests_that_are_given_up_cost_the_sites_others_nothing(webtui, nginx, home):
    home.configure(fetch={"timeout_seconds": 4})
    with (nginx.files / "huge.html").open("wb") as sparse:
        sparse.truncate(500_000_000)
    expected = {f"/drip{PAGE}": "timeout", "/reset": "network", "/files/huge.html": "too_large"}
    expected |= {"/uncompressed/huge.html": "too_large", "/_static/py.png": "unsupported_type"}
    expected |= {f"/about.html?{number}": None for number in range(8)}
    lines = map(json.loads, webtui("fetch", *map(nginx.url, expected), "--json").out.splitlines())
    assert [None if line["ok"] else line["error"]["code"] for line in lines] == list(expected.values())


def test_a_server_that_ends_http2_with_each_reply_is_read(webtui, nginx):
    assert "Subprocess management" in webtui("fetch", nginx.url(f"/last-request{PAGE}")).out


@pytest.mark.parametrize("name", CODINGS)
def test_each_encoding_is_read_and_its_bomb_refused(webtui, nginx, name):
    coding, compress = CODINGS[name]
    (nginx.files / "page").write_bytes(compress((python_docs() / PAGE[1:]).read_bytes()))
    (nginx.files / "bomb").write_bytes(bomb(name))
    assert "Popen.returncode" in webtui("fetch", nginx.url(f"/coded/page?as={coding}"), "--mode", "full").out
    assert webtui("fetch", nginx.url(f"/coded/bomb?as={coding}"), "--json").error["code"] == "too_large"
    assert {(request.protocol, request.encoding) for request in nginx.seen} == {("HTTP/2.0", coding)}
