"""Python's documentation is added to the library from nginx, and answers questions once nginx is gone."""

import shutil
from contextlib import closing

import pytest

from tests.real.programs.nginx import Nginx
from tests.support.home import run_process

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def indexed_home(tmp_path_factory, authority):
    home = tmp_path_factory.mktemp("indexed")
    (home / "config.toml").write_text('search.backends = ["library"]')
    variables = {"WEBTUI_HOME": str(home), "SSL_CERT_FILE": str(authority.pem_file)}
    with closing(Nginx(tmp_path_factory.mktemp("nginx"), authority.issue_cert("127.0.0.1"))) as nginx:
        added = run_process("library", "add", nginx.url(), "--max-pages", "1000", env=variables)
        assert added.code == 0, added.err
        assert len(nginx.paths) == len(set(nginx.paths)), "a page was asked for twice"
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
