"""`ask`, `search` and `fetch`."""

import sys
from typing import Any

import click
from msgspec import to_builtins

from webtui.cli import output
from webtui.cli.options import allow_http_option, with_domain_options, with_output_options, with_settings
from webtui.config.settings import Settings
from webtui.core.answer import Hit
from webtui.core.markdown import escape, escape_line, link
from webtui.core.outcome import Outcome, Thread
from webtui.core.page import MODES
from webtui.core.url import shown_url
from webtui.engine.requests import Ask, Fetch, Search


@click.command()
@click.argument("words", metavar="QUESTION", nargs=-1, required=True)
@click.option("--continue", "continued", is_flag=True, help="Follow up on the last saved thread.")
@with_domain_options
@with_output_options
@with_settings
def ask(
    settings: Settings,
    words: tuple[str, ...],
    continued: bool,
    as_json: bool,
    trace: bool,
    offline: bool,
    allowed: tuple[str, ...],
    blocked: tuple[str, ...],
) -> int:
    """Search, read and answer."""
    from webtui.cli.running import run_jobs
    from webtui.cli.stored import last_thread
    from webtui.engine.formats import json_line, outcome_keys

    def show(index: int, outcome: Outcome) -> None:
        if as_json:
            output.write(json_line(outcome_keys(outcome, trace) | {"thread": thread.id}))
        else:
            show_answer(outcome)

    thread = last_thread(settings) if continued else Thread()
    request = Ask(" ".join(words), allowed, blocked, offline)
    return run_jobs(
        settings, lambda engine, listener: [engine.ask(request, listener, thread)], show, as_json, trace
    )


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option(
    "--limit", type=int, default=10, show_default=True, metavar="N", help="At most this many results."
)
@with_domain_options
@with_output_options
@with_settings
def search(
    settings: Settings,
    words: tuple[str, ...],
    limit: int,
    as_json: bool,
    trace: bool,
    offline: bool,
    allowed: tuple[str, ...],
    blocked: tuple[str, ...],
) -> int:
    """List search results."""
    from webtui.cli.running import run_jobs
    from webtui.engine.formats import json_line, outcome_keys

    def show(index: int, outcome: Outcome) -> None:
        if as_json:
            output.write(json_line(outcome_keys(outcome, trace) | {"results": to_builtins(outcome.hits)}))
        elif outcome.hits:
            output.write_markdown(
                "\n\n".join(map(_result, range(1, limit + 1), outcome.hits)), show_urls=True
            )
        elif outcome.hits is not None:
            output.say("no results")

    request = Search(" ".join(words), allowed, blocked, offline, limit)
    return run_jobs(
        settings, lambda engine, listener: [engine.search(request, listener)], show, as_json, trace
    )


@click.command()
@click.argument("urls", metavar="URL...", nargs=-1, required=True)
@click.option("--prompt", default="", metavar="TEXT", help="Answer this from the page.")
@click.option("--terms", default="", metavar="TEXT", help="Select the passages that match these words.")
@click.option(
    "--mode",
    type=click.Choice(MODES),
    help="How much to read. Default: selective with terms or a prompt, else truncated.",
)
@click.option("--whole-page", is_flag=True, help="Keep navigation and all else around the main content.")
@click.option("--follow", is_flag=True, help="Follow redirects to other sites.")
@allow_http_option
@click.option("--refresh", is_flag=True, help="Skip the cache.")
@with_output_options
@with_settings
def fetch(settings: Settings, urls: tuple[str, ...], as_json: bool, trace: bool, **options: Any) -> int:
    """Print pages as markdown, or answer a prompt about each."""
    from webtui.cli.running import run_jobs
    from webtui.engine.formats import json_line, outcome_keys

    def show(index: int, outcome: Outcome) -> None:
        reading = outcome.sources[0].reading if outcome.sources and not outcome.question else None
        if as_json:
            output.write(json_line(outcome_keys(outcome, trace) | {"content": reading and reading.text}))
            return
        if len(urls) > 1:
            gap = "\n" if index else ""
            output.write(f"{gap}==> {shown_url(urls[index])} <==")
        if reading:
            _show_page(outcome, alone=len(urls) == 1)
        show_answer(outcome)

    requests = [Fetch(url, **options) for url in urls]
    return run_jobs(
        settings,
        lambda engine, listener: [engine.fetch(each, listener) for each in requests],
        show,
        as_json,
        trace,
    )


def show_answer(outcome: Outcome) -> None:
    from webtui.answer.footer import sources_footer

    if outcome.answer:
        output.write_markdown(outcome.answer.text)
        output.write("")
        output.write_markdown(sources_footer(outcome.sources), show_urls=True)


def _show_page(outcome: Outcome, alone: bool) -> None:
    from webtui.answer.footer import how_read

    source = outcome.sources[0]
    reading = source.reading
    assert reading
    if reading.document.verbatim:
        output.write(reading.text, end="" if alone and not sys.stdout.isatty() else "\n")
    else:
        output.write_markdown(reading.text)
    more = ["--mode full reads all of it"] if reading.chars_read < reading.chars_total else []
    more += (
        ["--whole-page adds the rest of the page"]
        if reading.document.notes and reading.document.whole
        else []
    )
    output.say("; ".join([f"{source.url} — {how_read(source)}", *more]))


def _result(number: int, hit: Hit) -> str:
    first = f"{number}. {link(hit.title, hit.url)}" + (f" ({escape(hit.date)})" if hit.date else "")
    indent = " " * len(f"{number}. ")
    return f"{first}  \n{indent}{escape_line(hit.snippet)}" if hit.snippet else first
