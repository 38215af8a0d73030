"""Loopback servers with real sockets: a site, a proxy, and a search service."""

import json
import select
import socket
import socketserver
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Seen:
    """A request that a server got."""

    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body)


class Exchange(BaseHTTPRequestHandler):
    """What a route is given: `request`'s details in `seen`, and ways to answer."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        if self.server.tls:
            self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def finish(self):
        super().finish()
        self.connection.close()

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.seen = Seen(self.command, self.path, self.headers, body)
        self.server.seen.append(self.seen)
        self.server.answer(self)

    do_POST = do_CONNECT = do_GET

    def reply(self, body="", status=200, content_type="text/html; charset=utf-8", headers=None):
        if isinstance(body, dict):
            body, content_type = json.dumps(body), "application/json"
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {
            "Content-Type": content_type,
            "Content-Length": len(data),
            **(headers or {}),
        }.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def raw(self, data):
        """Send bytes as they are. The connection closes when the route returns."""
        self.close_connection = True
        self.wfile.write(data)

    def drip(self, start, piece=b"x"):
        self.raw(start)
        while not self.server.closing.wait(0.05):
            self.raw(piece)

    def reset(self):
        self.close_connection = True
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.rfile.close()
        self.connection.close()

    def stall(self):
        self.close_connection = True
        self.server.closing.wait()


class Site(socketserver.ThreadingTCPServer):
    """`routes` maps a path to a function of the `Exchange`. Any other path goes to `otherwise`."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.tls = tls
        self.port = self.server_address[1]
        self.routes = {}
        self.otherwise = lambda exchange: exchange.reply("no such page", 404)
        self.seen = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, path="/", host="127.0.0.1"):
        return f"{'https' if self.tls else 'http'}://{host}:{self.port}{path}"

    def serve(self, path, body="", **reply):
        """Answer `path` as `Exchange.reply` would, and give its URL."""
        return self.route(path, lambda exchange: exchange.reply(body, **reply))

    def redirect(self, path, location, status=302):
        return self.serve(path, status=status, headers={"Location": location})

    def route(self, path, *routes):
        """Several routes answer one request each, and the last one all the rest."""
        waiting = list(routes)
        self.routes[path] = lambda exchange: (waiting.pop(0) if len(waiting) > 1 else waiting[0])(exchange)
        return self.url(path)

    @property
    def paths(self):
        return [seen.path for seen in self.seen]

    def answer(self, exchange):
        self.routes.get(exchange.seen.path, self.otherwise)(exchange)

    def handle_error(self, request, address):
        pass  # clients hang up on purpose

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class Proxy(Site):
    """Tunnels every CONNECT to one site, whatever host it names. Behind it, any name is a public site."""

    def __init__(self, site):
        super().__init__()
        self.site = site

    def answer(self, exchange):
        if exchange.command != "CONNECT":
            return self.site.answer(exchange)
        exchange.raw(b"HTTP/1.1 200 Connection established\r\n\r\n")
        return self.relay(exchange.connection)

    def relay(self, client):
        with socket.create_connection(("127.0.0.1", self.site.port)) as upstream, suppress(OSError):
            other = {client: upstream, upstream: client}
            while not self.closing.is_set():
                for ready in select.select(list(other), [], [], 0.1)[0]:
                    if not (data := ready.recv(65536)):
                        return
                    other[ready].sendall(data)


class Socks(Proxy):
    """The same in SOCKS5. `asked` lists the hosts and ports, and `logins` the users and passwords."""

    def __init__(self, site):
        super().__init__(site)
        self.asked, self.logins = [], []

    def url(self, scheme="socks5h", login=""):
        return f"{scheme}://{login and login + '@'}127.0.0.1:{self.port}"

    def finish_request(self, client, address):
        def read(count):
            return client.recv(count, socket.MSG_WAITALL)

        method = read(read(2)[1])[-1]
        client.sendall(bytes([5, method]))
        if method == 2:
            self.logins.append((read(read(2)[1]).decode(), read(read(1)[0]).decode()))
            client.sendall(b"\x01\x00")
        host = read(read(1)[0]).decode() if read(4)[3] == 3 else socket.inet_ntoa(read(4))
        self.asked.append((host, int.from_bytes(read(2))))
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        self.relay(client)


class Searxng(Site):
    """Lists `results`, ten a page, for any query."""

    def __init__(self):
        super().__init__()
        self.results = []
        self.route("/search", self._search)

    def add(self, url, title="", snippet="", **others):
        self.results.append({"url": url, "title": title, "content": snippet, **others})
        return url

    @property
    def queries(self):
        return [seen.query["q"] for seen in self.seen]

    def _search(self, exchange):
        first = (int(exchange.seen.query.get("pageno", 1)) - 1) * 10
        exchange.reply({"results": self.results[first : first + 10], "unresponsive_engines": []})


def article(title, *paragraphs):
    """A small HTML page. A paragraph that starts with a tag is used as it is."""
    body = "".join(text if text.startswith("<") else f"<p>{text}</p>" for text in paragraphs)
    return f"<!doctype html><title>{title}</title><main><h1>{title}</h1>{body}</main>"


def unused_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
