"""Stepping through a document's links and citations."""

from collections.abc import Iterator
from typing import NamedTuple

from webtui.tui.viewer.document import LazyDocument, Place, Stretch

_FARTHEST_CHUNK = 30


class PlacedLink(NamedTuple):
    stretch: Stretch
    target: str | int


def links_from(document: LazyDocument, origin: Place, direction: int) -> Iterator[PlacedLink]:
    """The links after `origin`, or before it. It gives up before a long page without any could stall."""
    for chunk in range(origin.chunk, origin.chunk + _FARTHEST_CHUNK * direction, direction):
        if not document.has(chunk):
            return
        for start, end, target in document.flow(chunk).links[::direction]:
            if chunk != origin.chunk or (start - origin.at) * direction > 0:
                yield PlacedLink(Stretch.within(chunk, start, end), target)


def link_at(document: LazyDocument, place: Place) -> PlacedLink | None:
    for start, end, target in document.flow(place.chunk).links:
        if start <= place.at < end:
            return PlacedLink(Stretch.within(place.chunk, start, end), target)
    return None
