"""nginx, serving Python's documentation over TLS, with a path for each fault in nginx.conf."""

import json
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

from tests.real.programs.daemon import Daemon, python_docs
from tests.support.servers import unused_port

_MARKER = "/log-marker"


class Nginx(Daemon):
    def __init__(self, folder, certificate):
        port = self.plain_port = unused_port()
        while port == self.plain_port:
            port = unused_port()
        self._folder = folder
        self.files = folder / "files"
        """What a test writes here is served under /files/ and /uncompressed/."""
        self.files.mkdir()
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        config = Path(__file__).with_name("nginx.conf").read_text()
        for name, value in {"PORT": port, "PLAIN_PORT": self.plain_port, "DOCS": python_docs()}.items():
            config = config.replace(f"@{name}@", str(value))
        (folder / "nginx.conf").write_text(config)
        super().__init__(folder, port, "nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr")

    def url(self, path="/"):
        return f"https://127.0.0.1:{self.port}{path}"

    def plain_url(self, path="/"):
        return f"http://127.0.0.1:{self.plain_port}{path}"

    @property
    def seen(self):
        """The requests in the access log, with the fields that nginx.conf names."""
        # nginx logs a request after replying. It has one process, so by its next reply that is done.
        with closing(HTTPConnection("127.0.0.1", self.plain_port)) as connection:
            connection.request("GET", _MARKER)
            connection.getresponse()
        whole_lines = (self._folder / "access.log").read_text().split("\n")[:-1]
        return [SimpleNamespace(**json.loads(line)) for line in whole_lines if _MARKER not in line]

    @property
    def paths(self):
        return [request.path for request in self.seen]
