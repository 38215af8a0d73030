"""The scanner's blocks as passages see them: with defined terms, and without the headings of asides."""

import re
from collections.abc import Iterator

from webtui.core.blocks import Block, blocks

_TERM = re.compile(r"\*\*(?:(?!\*\*).){1,300}\*\*")
# A sentence or a "key: value" in bold is stressed, not defined.
_STATEMENT = re.compile(r"\w[.!]\*\*$|\*\*[\w ]++: \w")
# These head only the next block or two. Taken for a section, they would claim all that follows the aside.
_ASIDE = re.compile(
    r"[#* ]*+(?:note|tip|hint|warning|caution|important|pros|cons)[:* ]*+|\*\*\w++:\*\*", re.IGNORECASE
)


def markdown_blocks(text: str) -> Iterator[Block]:
    for block in blocks(text):
        if block.kind == "heading" and _ASIDE.fullmatch(text, *block.span):
            yield block._replace(kind="paragraph")
        elif block.kind == "paragraph" and _TERM.fullmatch(text, *block.span):
            is_term = not (_ASIDE.fullmatch(text, *block.span) or _STATEMENT.search(text, *block.span))
            yield block._replace(kind="term") if is_term else block
        else:
            yield block


def plain_blocks(text: str) -> Iterator[Block]:
    """The runs of lines between blank lines, for text that is not markdown."""
    for run in re.finditer(r"(?:^[^\S\n]*+\S.*\n?)++", text, re.MULTILINE):
        yield Block("lines", run.start(), run.end() - run[0].endswith("\n"))
