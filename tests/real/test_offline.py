"""Python's documentation is added to the library from nginx, and answers questions once nginx is gone."""

import shutil
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from tests.real.programs.nginx import Nginx
from tests.support.home import run_process
from tests.tui.user import User
from webtui.tui.app import WebtuiApp

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def indexed_home(tmp_path_factory, authority):
    home = tmp_path_factory.mktemp("indexed")
    (home / "config.toml").write_text('search.backends = ["library"]')
    variables = {"WEBTUI_HOME": str(home), "SSL_CERT_FILE": str(authority.pem_file)}
    with closing(Nginx(tmp_path_factory.mktemp("nginx"), authority.issue_cert("127.0.0.1"))) as nginx:
        added = run_process("library", "add", nginx.url(), "--max-pages", "1000", env=variables)
        assert added.code == 0, added.err
        requested = nginx.paths
    assert len(requested) == len(set(requested)), "a page was asked for twice"
    assert not [path for path in requested if "?" in path], "a regular expression was taken for a link"
    assert run_process("cache", "clear", env=variables).code == 0
    return home


@pytest.fixture(autouse=True)
def library(home, indexed_home):
    shutil.copytree(indexed_home, home.path, dirs_exist_ok=True)


def test_the_whole_site_was_added(webtui):
    (site,) = webtui("library", "list", "--json").json["sites"]
    assert site["pages"] > 490 and site["waiting"] == 0


@pytest.mark.parametrize(
    ("question", "page", "evidence"),
    [
        ("What does a negative returncode of a child process mean?", "subprocess", "terminated by signal"),
        ("What is the default maxsize of lru_cache?", "functools", "128"),
        ("How do I make a dataclass frozen?", "dataclasses", "frozen"),
        ("Which exception does json.loads raise for an invalid document?", "json", "JSONDecodeError"),
        ("How do I delete an entire directory tree?", "shutil", "rmtree"),
    ],
)
def test_a_question_is_answered_offline(webtui, question, page, evidence):
    result = webtui("ask", question, "--offline", "--json").json
    quoted = {quote["source"] for quote in result["answer"]["quotes"]}
    urls = [source["url"] for source in result["sources"] if source["n"] in quoted]
    assert evidence in result["answer"]["text"]
    assert any(url.endswith(f"/library/{page}.html") for url in urls), urls


async def test_the_app_answers_from_the_library(home):
    app = WebtuiApp(home.settings(), None)
    async with app.run_test(size=(160, 45)) as pilot:
        user = User(app, pilot)
        await user.ask("How do I delete an entire directory tree?")
        await user.sees("rmtree", "] shutil — High-level")


def pages_found(webtui, *arguments):
    results = webtui("search", *arguments, "--offline", "--json").json["results"]
    return [urlsplit(result["url"]).path for result in results]


def test_a_page_on_the_subject_beats_one_that_mentions_it(webtui):
    assert pages_found(webtui, "How do I convert a string to a datetime?")[0] == "/library/datetime.html"


def test_lists_of_links_do_not_crowd_out_the_pages_that_they_list(webtui):
    found = pages_found(webtui, "How do I copy a file?", "--limit", 5)
    assert "/library/shutil.html" in found and not any("index" in path for path in found)


def test_pages_with_only_some_common_words_fill_a_short_list(webtui):
    found = pages_found(webtui, "zyzzyva file", "--allow-domain", "127.0.0.1/tutorial", "--limit", 5)
    assert len(set(found)) == 5 and all(path.startswith("/tutorial/") for path in found)
