"""Finding the other stories, products and reviews that a page sets around its own."""

import re
from collections import defaultdict
from itertools import accumulate, compress

from webtui.extract.content import phrases
from webtui.extract.flat import Box, FlatPage, Tally, TextBlock

_PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?[€£]")
_MAX_TITLE = 60
_MIN_STORY = 150
_MAX_TEASER = 600
_MIN_HEADLINE = 15
_BODY_SHARE = 0.7
_MAX_TITLES = 50  # each costs a pass over the page
_MIN_GROUP = 3
_MAX_TEASER_BLOCKS = 12


def drop_teasers(page: FlatPage, keep: list[bool]) -> None:
    """Only after a text of the page's own. On a page without one, the teasers are the content."""
    if any(block.kind == "code" for block in page.blocks) and page.genre == "other":
        return
    cards = _cards(page, keep)
    own = keep.copy()
    for card in cards:
        card.clear(own)
    first_card = min((card.start for card in cards), default=len(keep))
    read = titles = 0
    for index, block in compress(enumerate(page.blocks), keep):
        if read >= _MIN_STORY and 0 < block.size <= _MAX_TITLE and _may_be_title(block):
            title = block.wording
            if phrases.OTHER_PAGES.fullmatch(title):
                titles += 1
                # On a listing, such a title is over the entries themselves, or over more of them.
                if page.genre != "other" or (index <= first_card and not phrases.ENTRIES.match(title)):
                    _others_under(page, index, own).clear(keep)
            elif page.genre == "product" and block.level and phrases.REVIEWS.fullmatch(title):
                titles += 1
                _section(page, index).clear(keep)
            if titles > _MAX_TITLES:
                break
        if own[index] and read < _MIN_STORY:
            read += block.prose
    if page.genre == "product":
        for card in cards:
            if any(_PRICE.search(block.text) for block in page.blocks[card.start : card.end]):
                card.clear(keep)
    elif page.genre == "article" and cards and read:
        body = _body(page, own)
        for card in cards:
            if not body.holds(card):
                card.clear(keep)


def _may_be_title(block: TextBlock) -> bool:
    return block.level > 1 or (block.kind == "paragraph" and not (block.linked or block.inside))


def _cards(page: FlatPage, keep: list[bool]) -> list[Box]:
    """Small like boxes in a row, each with a headline that leads to another page."""
    blocks = page.blocks
    own_parts = f"]({page.url}#"
    headlines = list(
        accumulate(
            [
                kept and block.linked >= _MIN_HEADLINE and _is_headline(block, own_parts)
                for block, kept in zip(blocks, keep, strict=True)
            ],
            initial=0,
        )
    )
    if headlines[-1] < _MIN_GROUP:
        return []
    rows: dict[tuple[str, str], list[list[Box]]] = defaultdict(list)
    for box in page.boxes:
        if headlines[box.end] > headlines[box.start] and _is_small(blocks, box):
            runs = rows[box.tag, box.classes.strip().partition(" ")[0]]
            if runs and runs[-1][-1].end == box.start:
                runs[-1].append(box)
            elif not runs or runs[-1][-1].end < box.start:
                runs.append([box])
    return [box for runs in rows.values() for run in runs if len(run) >= _MIN_GROUP for box in run]


def _is_headline(block: TextBlock, own_parts: str) -> bool:
    return block.linked >= block.size * 0.9 and own_parts not in block.text


def _is_small(blocks: list[TextBlock], box: Box) -> bool:
    if not 1 < box.end - box.start <= _MAX_TEASER_BLOCKS:
        return False
    return sum([block.size for block in blocks[box.start : box.end]]) < _MAX_TEASER


def _body(page: FlatPage, own: list[bool]) -> Box:
    """Where most of the page's own text is. Cards inside that are the author's list."""
    story = Tally([block.prose for block in page.blocks], own)
    holders = [box for box in page.boxes if story.within(box) > _BODY_SHARE * story.total]
    body = min(holders, key=lambda box: box.end - box.start)
    prose = [index for index in range(body.start, body.end) if own[index] and page.blocks[index].prose]
    return Box("", prose[0], prose[-1] + 1)


def _section(page: FlatPage, index: int) -> Box:
    """From a title to the next of its rank, within the box that holds it and what follows it."""
    blocks = page.blocks
    end = min(
        (box.end for box in page.boxes if box.start <= index and box.end > index + 2), default=index + 1
    )
    level = blocks[index].level or 6
    for later in range(index + 1, end):
        if 0 < blocks[later].level <= level and not blocks[later].linked:
            return Box("", index, later)
    return Box("", index, end)


def _others_under(page: FlatPage, index: int, own: list[bool]) -> Box:
    """The section under a title such as "More from us", up to where the page's own text goes on."""
    section = _section(page, index)
    since_link = _MAX_TEASER // 2
    end = index
    for later in range(index + 1, section.end):
        block = page.blocks[later]
        if block.linked * 2 > block.size or not own[later]:
            since_link, end = 0, later + 1
        elif block.kind in ("code", "row") or (since_link := since_link + block.size) > _MAX_TEASER:
            return Box("", index, end)
    # Text after the last link is its summary only if the title's own box ends with it.
    is_boxed = any(box.start == index and box.end == section.end for box in page.boxes)
    return section if end > index and (is_boxed or since_link < _MIN_STORY) else Box("", index, end)
