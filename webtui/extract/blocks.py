"""An HTML page, flattened: its blocks of markdown in order, and the elements that enclose them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal

Kind = Literal["paragraph", "heading", "term", "code", "row"]
QUOTE = "> "


@dataclass(slots=True, eq=False)
class Container:
    """A list item or a quotation. One whose marker is empty does not indent its blocks."""

    marker: str


@dataclass(slots=True, eq=False)
class Table:
    """What the rows of one table share."""

    header: list[str] | None = None
    spans: dict[int, tuple[str, int]] = field(default_factory=dict)
    """By column, the text of a cell that reaches into later rows, and how many."""


@dataclass(slots=True, eq=False)
class Block:
    kind: Kind
    text: str
    """Inline markdown, or a whole fence for code. A row has `cells` instead."""
    size: int
    """The visible text in UTF-8 bytes, so that a short Chinese sentence weighs as much as its translation."""
    linked: int = 0
    """How much of `size` is inside links."""
    inside: tuple[Container, ...] = ()
    ids: tuple[str, ...] = ()
    level: int = 0
    cells: list[str] | None = None
    table: Table | None = None

    @property
    def prose(self) -> int:
        """The size of the text outside links, if there is enough to be more than a label."""
        plain = self.size - self.linked
        return plain if plain >= 50 or self.kind in ("code", "row") else 0


@dataclass(slots=True, eq=False)
class Box:
    """An element that holds `blocks[start:end]`."""

    tag: str
    start: int
    end: int
    id: str = ""
    classes: str = ""
    role: str = ""
    hidden: bool = False

    @property
    def is_main(self) -> bool:
        return self.tag == "main" or self.role == "main"

    @property
    def is_section(self) -> bool:
        """A part of a document. Documentation tools older than <section> say so with a class."""
        return self.tag == "section" or self.classes.startswith(("sect", "refsect", "refentry", "chapter"))

    def holds(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end

    def clear(self, keep: list[bool]) -> None:
        """Mark this box's blocks as left out."""
        keep[self.start : self.end] = [False] * (self.end - self.start)


@dataclass(slots=True)
class Page:
    title: str
    blocks: list[Block]
    boxes: list[Box]
    """In the order they open, so each comes before those inside it."""
    has_scripts: bool
    asks_for_password: bool
    is_discussion: bool
    """A forum thread or a question with answers, where comments are the content."""


class Tally:
    """One number for each block, summed over any box in constant time."""

    def __init__(self, values: Iterable[float]) -> None:
        self._sums = list(accumulate(values, initial=0))
        self.total = self._sums[-1]

    def within(self, box: Box) -> float:
        return self._sums[box.end] - self._sums[box.start]
