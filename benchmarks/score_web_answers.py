"""Score keyless answers to everyday questions, through the real `webtui ask` and saved pages of the web.

    python benchmarks/score_web_answers.py --data FOLDER [--show] [SET]

A line of FOLDER/questions/SET.jsonl is {"question", "kind", "evidence": [...], "results": [URL, ...]}. The
pages are those of FOLDER/wcxb and Debian's documentation, served at their real addresses by a proxy on
loopback that forwards nothing. The measures are those of score_answers.py, and one more:

astray:  of the questions where no result is on the subject, those that say "no passage matched"
"""

import argparse
import gzip
import json
import ssl
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import trustme
from score_answers import ask, score
from score_select import read_set
from scoring import DOCS, emit, load_pages

DOCUMENTATION = {
    "docs.python.org/3/": DOCS / "python3.11/html",
    "www.postgresql.org/docs/15/": DOCS / "postgresql-doc-15/html",
    "www.sqlite.org/": DOCS / "sqlite3",
    "git-scm.com/docs/": DOCS / "git-doc",
}


def address(url: str) -> str:
    parts = urlsplit(url)
    return parts.netloc.lower() + unquote(parts.path or "/") + (f"?{parts.query}" if parts.query else "")


class SavedWeb(ThreadingHTTPServer):
    """The proxy, and a SearXNG at /N/search that lists the results of row N."""

    def __init__(self, folder: Path, rows: list[dict[str, Any]]) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.rows, self.authority = rows, trustme.CA()
        self._saved = {address(page.url): page.path for page in load_pages(folder) if page.url}

    def page(self, url: str) -> bytes | None:
        wanted = address(url)
        if wanted in self._saved:
            return gzip.decompress(self._saved[wanted].read_bytes())
        paths = (
            root / wanted.removeprefix(site)
            for site, root in DOCUMENTATION.items()
            if wanted.startswith(site)
        )
        return next((path.read_bytes() for path in paths if path.is_file()), None)

    def handle_error(self, request: object, client_address: object) -> None:
        """A client that has its answer hangs up without a goodbye."""


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: SavedWeb

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_CONNECT(self) -> None:
        self.send_response(200)
        self.end_headers()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.server.authority.issue_cert(self.path.rpartition(":")[0]).configure_cert(context)
        self.connection = context.wrap_socket(self.connection, server_side=True)
        self.rfile, self.wfile = self.connection.makefile("rb"), self.connection.makefile("wb")
        self.close_connection = False

    def do_GET(self) -> None:
        url = f"https://{self.headers['Host']}{self.path}"
        parts = urlsplit(url)
        if parts.hostname == "127.0.0.1":
            is_first_page = parse_qs(parts.query).get("pageno", ["1"]) == ["1"]
            results = self.server.rows[int(parts.path.split("/")[1])]["results"] if is_first_page else []
            hits = [{"url": each, "title": each, "content": ""} for each in results]
            self._reply(
                json.dumps({"results": hits, "unresponsive_engines": []}).encode(), "application/json"
            )
        else:
            self._reply(self.server.page(url), "text/html; charset=utf-8")

    def _reply(self, body: bytes | None, content_type: str) -> None:
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        self.wfile.write(body or b"")
        self.wfile.flush()


def answers(rows: list[dict[str, Any]], pages: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as home, SavedWeb(pages, rows) as web:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        origin, certificate = f"http://127.0.0.1:{web.server_port}", f"{home}/authority.pem"
        web.authority.cert_pem.write_to_path(certificate)
        variables = {"HTTPS_PROXY": origin, "NO_PROXY": "127.0.0.1", "SSL_CERT_FILE": certificate}
        for index, row in enumerate(rows):
            yield ask(row["question"], f"{origin}/{index}", home, **variables)
        web.shutdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds questions/ and wcxb/")
    parser.add_argument("--show", action="store_true", help="print every answer")
    parser.add_argument("set", nargs="?", metavar="SET", default="web")
    args = parser.parse_args()
    rows = read_set(args.data / "questions" / f"{args.set}.jsonl")
    emit(score(rows, answers(rows, args.data / "wcxb"), args.show))


if __name__ == "__main__":
    main()
