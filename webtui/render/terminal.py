"""Printing markdown from a command."""

from collections.abc import Collection
from typing import TextIO

from rich.console import Console
from rich.segment import Segment, Segments

from webtui.render.chunks import split_markdown
from webtui.render.layout import PROSE_WIDTH, lay_out
from webtui.render.palette import Palette
from webtui.render.parse import find_references, parse


def print_markdown(
    markdown: str, file: TextIO, show_urls: bool = False, warnings: Collection[str] = ()
) -> None:
    """Write styled, wrapped text. The options are those of `parse`."""
    console = Console(file=file)  # which honours NO_COLOR, and writes no styles to a pipe
    width = min(console.width, PROSE_WIDTH)
    palette, references = Palette(), find_references(markdown)
    for chunk in split_markdown(markdown):
        flow = parse(
            chunk.markdown(markdown),
            references=references,
            citations=True,
            warnings=warnings,
            show_urls=show_urls,
        )
        segments = [Segment.line()] if chunk.start and not chunk.continues else []
        for line in lay_out(flow, width, overflow=True):
            segments += [Segment(span.text, palette.style(span.roles)) for span in line.spans]
            segments.append(Segment.line())
        # Rich would exit on a closed pipe; written here, that is the caller's to handle.
        with console.capture() as captured:
            console.print(Segments(segments), crop=False, end="")
        file.write(captured.get())
