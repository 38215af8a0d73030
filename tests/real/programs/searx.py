"""Debian's searx, with one offline engine: a full-text index of Python's documentation."""

import html
import json
import re
import sqlite3
from contextlib import closing
from urllib.parse import parse_qsl

from tests.real.programs.daemon import Daemon, python_docs
from tests.support.servers import unused_port

_SHARED = "/usr/share/python3-searx"
# Each word is quoted, or a '.', '-' or '?' would be an FTS5 syntax error. So every word has to match.
_QUERY = """SELECT (SELECT origin FROM site) || path AS url, title,
    snippet(pages, 2, '', '', '...', 30) AS content FROM pages
    WHERE pages MATCH '"' || replace(replace(:query, '"', ' '), ' ', '" "') || '"'
    ORDER BY bm25(pages, 0, 10, 1)"""


class Searx(Daemon):
    def __init__(self, folder):
        port = unused_port()
        self.index = folder / "index.db"
        _write_index(self.index)
        settings = folder / "settings.yml"
        settings.write_text(json.dumps(_settings(port, self.index)))  # JSON is valid YAML
        super().__init__(folder, port, "searx-run", SEARX_SETTINGS_PATH=str(settings), SEARX_DEBUG="0")
        self._output_before = 0

    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start_over(self, origin):
        """Forget the searches so far, and list pages as being at `origin`."""
        with closing(sqlite3.connect(self.index)) as db, db:
            db.execute("UPDATE site SET origin = ?", (origin,))
        self._output_before = len(self.output)

    @property
    def searches(self):
        """The parameters of each search."""
        logged = re.findall(r"GET /search\?(\S+)", self.output[self._output_before :])
        return [dict(parse_qsl(query)) for query in logged]


def _write_index(file):
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("CREATE TABLE site AS SELECT '' AS origin")
        db.execute("CREATE VIRTUAL TABLE pages USING fts5(path UNINDEXED, title, body, tokenize='porter')")
        for page in sorted(python_docs().glob("*/*.html")):
            source = page.read_text("utf-8")
            title = re.search(r"<title>(.*?)</title>", source, re.DOTALL)[1]
            words = re.sub(r"<[^>]+>", " ", source.partition('role="main">')[2]).split()
            row = (f"/{page.parent.name}/{page.name}", html.unescape(title), html.unescape(" ".join(words)))
            db.execute("INSERT INTO pages VALUES (?, ?, ?)", row)


def _settings(port, index):
    """These replace searx's defaults whole, so none of its online engines is loaded."""
    return {
        "general": {"debug": False, "instance_name": "test"},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": "en"},
        "server": {
            "port": port,
            "bind_address": "127.0.0.1",
            "secret_key": "test",
            "base_url": False,
            "http_protocol_version": "1.1",
        },
        "ui": {
            "static_path": f"{_SHARED}/static",
            "templates_path": f"{_SHARED}/templates",
            "default_theme": "oscar",
            "default_locale": "",
        },
        "outgoing": {"request_timeout": 5.0},
        "locales": {"en": "English"},
        "doi_resolvers": {"none": "http://127.0.0.1/"},
        "default_doi_resolver": "none",
        "engines": [
            {
                "name": "docs",
                "engine": "sqlite",
                "shortcut": "d",
                "categories": "general",
                "database": str(index),
                "query_str": _QUERY,
                "result_template": "default.html",
            }
        ],
    }
