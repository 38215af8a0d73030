"""Check both promises against an earlier revision: its home folder opens whole, and its surface still works.

python scripts/check_upgrade.py 05863a8

That revision's own code writes a home folder against loopback servers. Then both revisions run the same
commands, each on a copy of it. Linux and macOS only; it needs the dev extra, and takes about two minutes.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

CHECKOUT = Path(__file__).resolve().parent.parent
sys.path += [str(CHECKOUT), str(CHECKOUT / "benchmarks")]

from terminal import Terminal  # noqa: E402

from tests.support.model import Model, call, fails, says  # noqa: E402
from tests.support.servers import Searxng, Site, article  # noqa: E402
from tests.support.waiting import wait_for  # noqa: E402

CONFIG = """\
# A comment, a theme of one's own, and keys that were free then.
theme = "mine"
keys = {{ show_history = "f6", zoom = "A", show_rules = "ctrl+y" }}
fetch = {{ local_hosts = ["127.0.0.1"], timeout_seconds = 40, max_bytes = 5_000_000 }}
search = {{ searxng_url = "{search}" }}
rules = [{{ capability = "web_fetch", effect = "deny", match = ["denied.test"] }}]
agents.sealed = {{ excludedTools = ["web"] }}
agents.careful = {{ default = "ask", instructions = "Be brief." }}
"""

SURFACE = """
import asyncio, inspect, json, mcp, webtui
from tests.support import surface
from webtui.config.settings import load_settings
from webtui.mcp_server import build_server
from webtui.tui import actions

async def mcp_tools():
    async with mcp.Client(build_server(load_settings())) as client:
        return {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}

tools = asyncio.run(mcp_tools())
print(json.dumps({
    "commands and flags": [f"{c} {flag}" for c, flags in surface.commands().items() for flag in {"", *flags}],
    "config keys": list(surface.config_keys()),
    "error and exit codes": [f"{code} {exit}" for code, exit in surface.error_codes().items()],
    "action ids": list(getattr(actions, "ACTIONS", None) or (action.id for action in actions.Action)),
    "Python functions": [f"{name}{inspect.signature(getattr(webtui, name))}" for name in webtui.__all__],
    "MCP parameters": [f"{name} {each}" for name, schema in tools.items() for each in schema["properties"]]
        + [f"{name} requires only {schema['required']}" for name, schema in tools.items()],
}))
"""

CITED_PAGES = """
import json
from webtui.config.settings import load_settings
from webtui.store.database import Store
from webtui.store.history import History

history = History(Store(load_settings().folders.store_file))
print(json.dumps([
    [[quote.offset for quote in turn.answer.quotes] if turn.answer else None]
    + [[r.document.markdown, r.document.anchors, r.document.whole and r.document.whole.markdown, r.text]
       for source in turn.sources if (r := source.reading)]
    for thread in history.recent(99) for turn in history.load(thread.id).turns
]))
"""


class Revision(NamedTuple):
    code: Path
    home: Path

    @property
    def env(self) -> dict[str, str]:
        kept = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
        # A closed port as the proxy keeps every request on this machine.
        proxy = {"HTTPS_PROXY": "http://127.0.0.1:1", "NO_PROXY": "127.0.0.1"}
        return (
            kept
            | proxy
            | {"PYTHONPATH": str(self.code), "WEBTUI_HOME": str(self.home), "HOME": str(self.home)}
        )

    def start(self, *arguments: str) -> "subprocess.Popen[str]":
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-P", *arguments], env=self.env, text=True, **pipes)

    def webtui(self, *arguments: str) -> tuple[int, str]:
        process = self.start("-m", "webtui", *arguments)
        output = process.communicate()[0]
        return process.returncode, output

    def probe(self, program: str) -> Any:
        output, errors = self.start("-c", program).communicate()
        return json.loads(output) if output else sys.exit(f"{self.code} could not be examined:\n{errors}")


class Web:
    def __init__(self, site: Site, search: Searxng, model: Model, model_config: Path) -> None:
        self.site, self.search, self.model = site, search, model
        self.with_model = ("--config", str(model_config))
        model_config.write_text(f'{self.config}model = {{ base_url = "{model.url("")}" }}\n')
        menu = '<nav><a href="/docs/roses">Roses</a> <a href="/docs/gone">Gone</a></nav>'
        widgets = article(
            "Widgets", '<h2 id="size">Size</h2>', "A widget holds 50 seats.", "既定値は30秒です🙂"
        )
        self.page = search.add(site.serve("/docs/", widgets + menu), "Widgets", "A widget holds seats.")
        search.add(site.serve("/closed", status=403), "Closed", "A large widget has 70 seats.")
        site.serve("/docs/roses", article("Roses", "Roses want sun and water."))
        site.serve("/data.json", {"seats": 50})
        site.serve("/logo", b"\x89PNG\r\n\x1a\n", content_type="image/png")
        site.redirect("/away", "https://other.test/")

    @property
    def config(self) -> str:
        return CONFIG.format(search=self.search.url(""))

    def script_an_answer(self) -> None:
        reading = says(call("web_fetch", url=self.page, prompt="seats"))
        self.model.main(reading, says('It "holds 50 seats" [1], not "holds 20 seats" [1].'))


def write_home(old: Revision, web: Web) -> None:
    (old.home / "themes").mkdir(parents=True)
    (old.home / "config.toml").write_text(web.config)
    shutil.copy(old.code / "themes" / "webtui-dark.toml", old.home / "themes" / "mine.toml")
    old.webtui("ask", "How many seats does a widget hold?")
    web.script_an_answer()
    old.webtui("ask", "Are you sure?", "--continue", *web.with_model)
    web.model.main(fails(400, "invalid_request_error"))
    old.webtui("ask", "What size is a widget?", *web.with_model)
    web.model.main(lambda exchange: exchange.stall())
    for stop in (signal.SIGINT, signal.SIGKILL):
        seen = len(web.model.seen)
        process = old.start("-m", "webtui", "ask", "And then?", "--continue", *web.with_model)
        wait_for(lambda seen=seen: len(web.model.seen) > seen)
        process.send_signal(stop)
        process.communicate()
    results, web.search.results = web.search.results, [{"url": web.site.url("/away"), "title": "Moved"}]
    old.webtui("ask", "既定値は？")
    web.search.results = results
    old.webtui("library", "add", web.page, "--max-pages", "2")


def stored_breaks(old: Revision, new: Revision) -> Iterator[str]:
    threads = json.loads(old.webtui("history", "list", "--json")[1])["threads"]
    if [thread["turns"] for thread in threads] != [1, 3, 2]:
        yield f"the earlier revision did not save what was expected: {threads}"
    readings = [("history", "export", str(thread["id"])) for thread in threads]
    for command in [("history", "list"), ("history", "search", "seats"), ("library", "list"), *readings]:
        before, after = (json.loads(each.webtui(*command, "--json")[1]) for each in (old, new))
        yield from (f"{' '.join(command)}: {lost}" for lost in sorted(_leaves(before) - _leaves(after)))
    if old.probe(CITED_PAGES) != new.probe(CITED_PAGES):
        yield "the saved pages, or the places of their quotes, differ"
    before, after = (tomllib.loads(each.webtui("config", "show")[1]) for each in (old, new))
    yield from (f"config show: {lost}" for lost in sorted(_leaves(before) - _leaves(after)))
    if "sun and water" not in new.webtui("ask", "What do roses want?", "--offline")[1]:
        yield "the library does not answer"


def app_breaks(new: Revision) -> Iterator[str]:
    variables = [f"{name}={value}" for name, value in new.env.items()]
    with Terminal(
        ["env", "-i", "TERM=xterm", *variables, sys.executable, "-P", "-m", "webtui"], {}
    ) as terminal:
        try:
            terminal.seconds_until("Fetch", timeout=30)
            terminal.settle(1)
            terminal.press("\x1b[17~")  # F6
            terminal.seconds_until("What size", timeout=30)
            terminal.press("sure")
            terminal.settle(1)
            terminal.press("\r")
            terminal.seconds_until("holds 20 seats", timeout=30)
        except TimeoutError as error:
            yield f"the app does not resume a thread: {error}"
    if complaint := re.search(rb"config\.toml|mine\.toml", terminal.transcript):
        yield f"the app complains of {complaint[0].decode()}"


def surface_breaks(old: Revision, new: Revision) -> Iterator[str]:
    before, after = old.probe(SURFACE), new.probe(SURFACE)
    for kind, names in before.items():
        yield from (f"{kind}: {name}" for name in sorted(set(names) - set(after[kind])))


def command_breaks(old: Revision, new: Revision, web: Web) -> Iterator[str]:
    """Each command keeps its exit code, its error's code, and its JSON keys with their types."""
    url, question = web.site.url, "How many seats does a widget hold?"
    with_json = [
        ("ask", question, "--trace", "--allow-domain", "127.0.0.1"),
        ("ask", question, "--continue", "--block-domain", "other.test"),
        ("ask", question, "--trace", *web.with_model),
        ("ask", question, "--agent", "sealed"),
        ("ask", "x"),
        ("search", "widget seats", "--limit", "2", "--trace"),
        ("search", "roses", "--offline"),
        ("fetch", web.page, "--refresh", "--trace", "--whole-page", "--mode", "full"),
        ("fetch", web.page, "--prompt", question, "--terms", "seats", "--follow", "--allow-http"),
        ("fetch", web.page, "--agent", "careful"),
        ("fetch", url("/never-read"), "--offline"),
        *(("fetch", url(path)) for path in ("/data.json", "/closed", "/away", "/logo")),
        ("fetch", "https://denied.test/"),
        ("history", "show", "1", "--trace"),
        ("history", "show", "99"),
    ]
    plain = [
        *(("rules", "check", each) for each in (web.page, "denied.test")),
        *(("config", action) for action in ("path", "init")),
        ("rules", "list"),
        ("doctor", "--offline"),
        ("history", "export", "1"),
        ("history", "delete", "2"),
        *(("library", action, web.page) for action in ("add", "remove")),
        ("--version",),
    ]
    # Each release has its own entries in the cache, so both start with it empty.
    first = [("cache", "info"), ("cache", "clear")]
    for command in [*first, *((*each, "--json") for each in with_json), *plain]:
        shapes = []
        for revision in (old, new):
            web.script_an_answer()
            code, output = revision.webtui(*command)
            keys = _leaves(json.loads(output), as_types=True) if "--json" in command else set()
            shapes.append({f"exit code {code}", *keys})
        yield from (f"{' '.join(command)}: {lost}" for lost in sorted(shapes[0] - shapes[1]))


def _leaves(value: Any, path: str = "", as_types: bool = False) -> set[str]:
    """Each value under its path. With `as_types`, only codes keep their value, and a list has no order."""
    if isinstance(value, list):
        value = [("[]" if as_types else f"[{n}]", item) for n, item in enumerate(value)]
    elif isinstance(value, dict):
        value = [(f".{name}", item) for name, item in value.items()]
    else:
        is_kept = not as_types or path.endswith((".code", ".ok", ".schema", ".status"))
        return {f"{path} = {value!r}" if is_kept else f"{path}: {type(value).__name__}"}
    return {leaf for step, item in value for leaf in _leaves(item, path + step, as_types)}


def check(revision: str, folder: Path) -> list[str]:
    old, new = Revision(folder / "code", folder / "old"), Revision(CHECKOUT, folder / "new")
    old.code.mkdir()
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", revision], check=True, stdout=subprocess.PIPE)
    subprocess.run(["tar", "-x", "-C", old.code], input=archive.stdout, check=True)
    with closing(Site()) as site, closing(Searxng()) as search, closing(Model()) as model:
        web = Web(site, search, model, folder / "with-model.toml")
        write_home(old, web)
        shutil.copytree(old.home, new.home)
        found = []
        for subject, breaks in {
            "what was stored": stored_breaks(old, new),
            "the app": app_breaks(new),
            "the surface": surface_breaks(old, new),
            "the commands": command_breaks(old, new, web),
        }.items():
            lost = list(breaks)
            print(f"{subject}: {'lost or changed' if lost else 'kept'}", *lost, sep="\n  ", flush=True)
            found += lost
    return found


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(1 if check(sys.argv[1], Path(scratch)) else 0)
