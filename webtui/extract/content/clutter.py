"""Small things inside the main content that are not part of it: credits, appeals, bylines and repeats."""

import re

from webtui.extract.content import phrases
from webtui.extract.flat import FlatPage, TextBlock

_FILE = re.compile(r"\.(?:pdf|zip|csv|xlsx?|docx?)\)")
_MIN_HEADLINE = 30
_MAX_LABEL = 140
_MAX_APPEAL = 320
_MIN_REPEAT = 60
_MAX_OFFER_BLOCKS = 6
_NEAR_TITLE = 10
_MIN_BRIEF, _MIN_STORY = 200, 400
_EDGE_SHARE = 0.15


def without_clutter(page: FlatPage, chosen: list[int]) -> list[int]:
    """Documentation is left alone: there, a short line or a lone link is the author's own."""
    blocks = page.blocks
    is_technical = any(blocks[index].kind == "code" for index in chosen)
    total = sum(blocks[index].prose for index in chosen)
    if total < (_MIN_BRIEF if page.genre == "article" else _MIN_STORY) or (
        is_technical and page.genre != "article"
    ):
        return chosen
    if page.genre != "other" and not is_technical:
        chosen = _without_repeats(blocks, _from_title(blocks, chosen, total))
    is_story = page.genre == "article" and not is_technical
    kept: list[int] = []
    read = 0
    for index in _without_offers(page, chosen) if is_story else chosen:
        block = blocks[index]
        at_top = len(kept) < _NEAR_TITLE and read < _MIN_STORY
        read += block.prose
        at_end = total - read < _EDGE_SHARE * total
        if 0 < block.size <= _MAX_APPEAL and block.kind in ("paragraph", "heading") and block.level != 1:
            words = block.wording
            if is_story and at_end and not block.inside and phrases.AFTER_THE_END.fullmatch(words):
                break
            if _is_label(block, words, at_top or at_end):
                continue
            if page.genre == "article" and _is_beside_the_story(block, words, page.url, at_top, at_end):
                continue
        kept.append(index)
    return _without_tail(page, kept) if is_story else kept


def _from_title(blocks: list[TextBlock], chosen: list[int], total: int) -> list[int]:
    """What little comes before the title is a menu, a gallery or an offer."""
    title = next((position for position, index in enumerate(chosen) if blocks[index].level == 1), 0)
    before = sum(blocks[index].prose for index in chosen[:title])
    return chosen[title:] if before < min(_EDGE_SHARE * total, _MIN_STORY) else chosen


def _without_repeats(blocks: list[TextBlock], chosen: list[int]) -> list[int]:
    """Copies for another size of screen. What is said again under a new heading is said of something else."""
    title = next((blocks[index] for index in chosen if blocks[index].level == 1), None)
    seen: set[tuple[str, str]] = set()
    kept: list[int] = []
    section = previous = ""
    for index in chosen:
        block = blocks[index]
        is_bold_label = block.size < _MIN_REPEAT and block.text.startswith("**") and block.text.endswith("**")
        if block.kind in ("heading", "term") or is_bold_label:
            section = block.text
        is_copy = (section, block.text) in seen and block.text != previous
        if not (is_copy or (title and block is not title and block.text == title.text)):
            kept.append(index)
        if block.size >= _MIN_REPEAT and block.kind == "paragraph" and not block.inside:
            seen.add((section, block.text))
        previous = block.text
    return kept


def _without_offers(page: FlatPage, chosen: list[int]) -> list[int]:
    """A small box of its own that ends in a button, such as "Try it free", advertises something."""
    blocks = page.blocks
    buttons = {
        index for index in chosen if blocks[index].size < _MIN_HEADLINE and _is_lone_link(blocks[index])
    }
    offers: set[int] = set()
    for box in page.boxes:
        if box.end - 1 in buttons and 1 < box.end - box.start <= _MAX_OFFER_BLOCKS:
            inside = blocks[box.start : box.end]
            is_content = any(block.level == 1 or block.cells for block in inside)
            if not is_content and sum(block.size for block in inside) <= _MAX_APPEAL:
                offers.update(range(box.start, box.end))
    kept = [index for index in chosen if index not in offers]
    # Where there are many, they are the entries of a list.
    kept_size, size = (sum(blocks[index].size for index in indexes) for indexes in (kept, chosen))
    return kept if kept_size > (1 - _EDGE_SHARE) * size else chosen


def _is_label(block: TextBlock, words: str, at_edge: bool) -> bool:
    if block.linked * 2 > block.size and phrases.POINTER.match(words):
        return True
    if block.size > _MAX_LABEL:
        return False
    if phrases.LABEL.fullmatch(words):
        return not (block.level or block.inside) or (at_edge and (block.level > 0 or block.linked > 0))
    if block.linked and at_edge and phrases.NETWORK.fullmatch(words):
        return True
    is_agency = block.size < _MAX_LABEL / 2 and not block.inside and phrases.AGENCY.search(words)
    return bool(is_agency or phrases.CREDIT.fullmatch(words))


def _is_beside_the_story(block: TextBlock, words: str, url: str, at_top: bool, at_end: bool) -> bool:
    if block.size <= _MAX_LABEL:
        is_sentence = block.text.endswith(".") and block.size > _MIN_HEADLINE
        if at_top and not (block.level or is_sentence) and phrases.BYLINE.match(words):
            return True
        if block.linked and not block.inside and phrases.INVITATION.match(words):
            return True
    if _is_lone_link(block) and block.size >= _MIN_HEADLINE:
        # A line that is only the headline of another page of the same site.
        site = "/".join(url.split("/")[:3])
        if f"]({site}/" in block.text and f"]({url}#" not in block.text and not _FILE.search(block.text):
            return True
    return (at_top or at_end or block.linked > 0) and bool(phrases.APPEAL.search(words))


def _without_tail(page: FlatPage, kept: list[int]) -> list[int]:
    """After the box with the last real paragraphs come only labels, links and headings over nothing."""
    blocks = page.blocks
    prose = [index for index in kept if blocks[index].prose][-3:]
    if not prose:
        return kept
    end = min(box.end for box in page.boxes if box.start <= prose[0] and prose[-1] < box.end)
    for box in page.boxes:
        if box.start == end and box.is_section and blocks[end].level:
            end = box.end
    kept = [index for index in kept if index < end]
    while kept[-1] > prose[-1] and (blocks[kept[-1]].level or _is_lone_link(blocks[kept[-1]])):
        kept.pop()
    return kept


def _is_lone_link(block: TextBlock) -> bool:
    return block.linked == block.size > 0 and not block.inside and block.kind == "paragraph"
