"""microsocks, a SOCKS5 proxy."""

import re

from tests.real.programs.daemon import Daemon
from tests.support.servers import unused_port


class Microsocks(Daemon):
    def __init__(self, folder, *options):
        port = unused_port()
        super().__init__(folder, port, "microsocks", "-i", "127.0.0.1", "-p", str(port), *options)

    def url(self, scheme="socks5h", credentials=""):
        return f"{scheme}://{credentials}{'@' if credentials else ''}127.0.0.1:{self.port}"

    @property
    def targets(self):
        """Each host and port that it connected to, as the client named it."""
        return re.findall(r"connected to (\S+)", self.output)
