"""The headings that name the steps or picks of a section."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from webtui.core.blocks import Block, Span
from webtui.core.markdown import without_markup
from webtui.passages.cutting import CutPage
from webtui.passages.words import sentences

_FEWEST_ITEMS = 3
_NUMBERED = re.compile(
    r"(?P<word>#|(?:step|tip|no\.|rule|day|method|way|part|stage|phase) ?#?)?(?P<number>\d{1,3})"
    r"(?![\d,]|\.\d)(?(word)|(?:[.):]| [-–—]|$))",
    re.IGNORECASE,
)
# What a list of picks has around them.
_NOT_A_PICK = re.compile(
    r"^(?:how|why|what|who|when|where|which|about|more|related|other|final|our method)\b|\?$"
    r"|\b(?:faqs?|questions|conclusion|join|sign up"
    r"|summary|verdict|methodology|advice|guide|comments|newsletter|subscribe|contents|sources|references|consider)\b",
    re.IGNORECASE,
)
_ONLY_A_NUMBER = re.compile(r"(?:\w+ )?#?\d+\W*")


class Section(NamedTuple):
    label: Block
    position: int
    """Of its first passage."""


def subsections(page: CutPage, parents: tuple[Block, ...]) -> list[Section]:
    """Every section under `parents`, at any depth, in page order."""
    found: dict[Block, int] = {}
    for position, passage in enumerate(page.passages):
        if passage.labels[: len(parents)] == parents:
            for label in passage.labels[len(parents) :]:
                found.setdefault(label, position)
    return [Section(label, position) for label, position in found.items()]


def numbered(page: CutPage, sections: Sequence[Section]) -> list[Section]:
    """The first run of sections of one level whose numbers count up from 1, or down to it."""
    runs: dict[int, list[list[tuple[int, Section]]]] = defaultdict(lambda: [[]])
    for section in sections:
        if found := _NUMBERED.match(title(page, section.label)):
            number, level = int(found["number"]), runs[section.label.level]
            if level[-1] and abs(number - level[-1][-1][0]) > 2:
                level.append([])
            level[-1].append((number, section))
    whole = (run for level in sorted(runs) for run in runs[level] if len(run) >= _FEWEST_ITEMS)
    return next(([section for _, section in run] for run in whole if min(n for n, _ in run) <= 1), [])


def siblings(sections: Sequence[Section], page: CutPage) -> list[Section]:
    """The largest group of headings with one parent, leaving out those that repeat, as "Pros" does."""
    titles = [title(page, section.label) for section in sections]
    counts = Counter(titles)
    groups: dict[tuple[Block, ...], list[Section]] = defaultdict(list)
    for section, name in zip(sections, titles, strict=True):
        labels = page.passages[section.position].labels
        if section.label.kind == "heading" and counts[name] == 1 and not _NOT_A_PICK.search(name):
            groups[labels[: labels.index(section.label)]].append(section)
    largest = max(groups.values(), key=len, default=[])
    return largest if len(largest) >= _FEWEST_ITEMS else []


def entry(page: CutPage, section: Section) -> tuple[Span, ...]:
    """What names a section: its heading, and its first sentence if the heading is only "Step 2"."""
    passage = page.passages[section.position]
    if _ONLY_A_NUMBER.fullmatch(title(page, section.label)) and passage.kind == "paragraph":
        return section.label.span, first_sentence(page.text, passage.span)
    return (section.label.span,)


def first_sentence(text: str, span: Span, skip: int = 0) -> Span:
    """It ends with its line at the latest. The first `skip` characters, such as "1. ", end no sentence."""
    line_end = text.find("\n", *span)
    _, end = next(sentences(text, span[0] + skip, line_end if line_end > 0 else span[1]), span)
    return span[0], span[0] + len(text[span[0] : end].rstrip())


def title(page: CutPage, label: Block) -> str:
    line = page.text[label.start : label.end].partition("\n")[0]
    return without_markup(re.sub(r"^ *#+ ", "", line)).strip()
