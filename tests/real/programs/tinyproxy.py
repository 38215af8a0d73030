"""tinyproxy, a forwarding proxy."""

import re

from tests.real.programs.daemon import Daemon
from tests.support.servers import unused_port


class Tinyproxy(Daemon):
    def __init__(self, folder, *directives):
        port = unused_port()
        lines = [f"Port {port}", "Listen 127.0.0.1", "LogLevel Connect", *directives]
        (folder / "tinyproxy.conf").write_text("\n".join(lines) + "\n")
        super().__init__(folder, port, "tinyproxy", "-d", "-c", "tinyproxy.conf")

    def url(self, credentials=""):
        return f"http://{credentials}{'@' if credentials else ''}127.0.0.1:{self.port}"

    @property
    def requests(self):
        """Each request's method and target."""
        return re.findall(r"Request \(file descriptor \d+\): (\S+ \S+)", self.output)
