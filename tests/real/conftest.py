"""Debian's nginx, tinyproxy, microsocks and searx, started by the tests on free loopback ports."""

from contextlib import closing

import pytest

from tests.real.programs.microsocks import Microsocks
from tests.real.programs.nginx import Nginx
from tests.real.programs.searx import Searx
from tests.real.programs.tinyproxy import Tinyproxy


@pytest.fixture(autouse=True)
def no_outside_search(home):
    home.configure(search={"backends": ["library"]})


@pytest.fixture
def start_nginx(started, authority, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.pem_file))
    return lambda certificate: started(Nginx(tmp_path_factory.mktemp("nginx"), certificate))


@pytest.fixture
def nginx(start_nginx, authority):
    return start_nginx(authority.issue_cert("127.0.0.1"))


@pytest.fixture
def start_tinyproxy(started, tmp_path_factory, monkeypatch):
    """Starts a proxy with the given lines of config, and names it in the environment."""

    def start(*directives):
        proxy = started(Tinyproxy(tmp_path_factory.mktemp("tinyproxy"), *directives))
        monkeypatch.setenv("HTTP_PROXY", proxy.url())
        monkeypatch.setenv("HTTPS_PROXY", proxy.url())
        return proxy

    return start


@pytest.fixture
def start_microsocks(started, tmp_path_factory):
    return lambda *options: started(Microsocks(tmp_path_factory.mktemp("microsocks"), *options))


@pytest.fixture(scope="session")
def running_searx(tmp_path_factory):
    with closing(Searx(tmp_path_factory.mktemp("searx"))) as server:
        yield server


@pytest.fixture
def searx(running_searx, nginx, home):
    """The configured search service. Its results are pages of `nginx`."""
    running_searx.start_over(nginx.url(""))
    home.configure(
        search={"backends": ["searxng"], "searxng_url": running_searx.url()},
        fetch={"local_hosts": ["127.0.0.1"]},
    )
    return running_searx
