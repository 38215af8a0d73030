"""What to show around one passage, so that it makes sense alone."""

from collections.abc import Callable

from webtui.core.blocks import Block, Span
from webtui.passages.blocks import markdown_blocks
from webtui.passages.cutting import CutPage, is_lead_in
from webtui.passages.ranking import without_link_targets
from webtui.passages.words import sentences

_COMFORTABLE = 300
"""A passage takes in its neighbours while the whole stays this short."""
_WITH_WHAT_IT_ANNOUNCES = 1400
_SHORT_LEAD_IN = 400
_SHORT_OPENING = 200
_LONGEST_PARAGRAPH = 3000
_LONGEST_LIST = 40
"""In passages."""


def in_context(page: CutPage, position: int, may_show: Callable[[Span], bool]) -> list[Span]:
    """The passage, its close neighbours, and the term, opening or lead-in that it depends on."""
    passage = page.passages[position]
    first, last = _with_neighbours(page, position, may_show)
    extras = [*_definition_start(page, position), *_list_lead_in(page, first), *_paragraph_start(page, first)]
    return [(page.passages[first].start, page.passages[last].end), *passage.frame, *filter(may_show, extras)]


def _with_neighbours(page: CutPage, position: int, may_show: Callable[[Span], bool]) -> tuple[int, int]:
    passages = page.passages

    def fits(first: int, last: int, size: int) -> bool:
        if first < 0 or last == len(passages):
            return False
        span = passages[first].start, passages[last].end
        return passages[first].can_join(passages[last]) and may_show(span) and _size(page, span) <= size

    first = last = position
    if is_lead_in(page.text, passages[last].span) and fits(first, last + 1, _WITH_WHAT_IT_ANNOUNCES):
        last += 1
    if fits(first - 1, last, _WITH_WHAT_IT_ANNOUNCES) and _belongs_with_code(page, first - 1):
        first -= 1
    while fits(first, last + 1, _COMFORTABLE):
        last += 1
    while fits(first - 1, last, _COMFORTABLE):
        first -= 1
    return first, last


def _belongs_with_code(page: CutPage, position: int) -> bool:
    """Whether this passage and the next are a lead-in and its code, or code and its numbered notes."""
    span = page.passages[position].span
    if page.passages[position].kind == "code":
        return page.text.startswith("1. ", page.passages[position + 1].start)
    is_short = _size(page, span) <= _SHORT_LEAD_IN
    return is_short and is_lead_in(page.text, span) and page.passages[position + 1].kind == "code"


def _definition_start(page: CutPage, position: int) -> list[Span]:
    """The term that a passage helps to define, and the opening words that say what the thing is."""
    labels = page.passages[position].labels
    if not labels or not _names_a_thing(page.text, labels[-1]):
        return []
    while position and page.passages[position - 1].labels == labels:
        position -= 1
    opening = page.passages[position]
    # A heading is shown above the excerpt, and a term inside it.
    spans = [labels[-1].span] if labels[-1].kind == "term" else []
    if not opening.frame and _size(page, opening.span) <= _SHORT_OPENING:
        spans.append(opening.span)
    return spans


def _paragraph_start(page: CutPage, position: int) -> list[Span]:
    """What the rest of a paragraph is about: the last thing that it named in code, or else its opening."""
    text, passage = page.text, page.passages[position]
    start = text.rfind("\n", max(passage.start - _LONGEST_PARAGRAPH, 0), passage.start) + 1
    is_cut = text[start : passage.start].strip() and passage.start - start < _LONGEST_PARAGRAPH
    if not is_cut or passage.kind not in ("paragraph", "item"):
        return []
    before = [span for span in sentences(text, start, passage.start) if span[1] - span[0] > len("10. ")]
    naming = [span for span in before if "`" in text[slice(*span)]][-1:] or before[:1]
    short = (span for span in naming if _size(page, span) <= _SHORT_OPENING)
    return [(first, first + len(text[first:last].rstrip())) for first, last in short]


def _names_a_thing(text: str, label: Block) -> bool:
    return label.kind == "term" or "`" in text[label.start : label.end]


def _list_lead_in(page: CutPage, position: int) -> list[Span]:
    """The sentence before a list, without which "supported" and "not supported" items look the same."""
    passage = page.passages[position]
    if passage.kind != "item":
        return []
    for earlier in reversed(page.passages[max(position - _LONGEST_LIST, 0) : position]):
        if earlier.labels != passage.labels:
            break
        blocks = list(markdown_blocks(page.text[earlier.start : earlier.end]))
        # A piece of a long item starts without its marker.
        if prose := [block for block in blocks[earlier.kind == "item" :] if block.kind != "item"]:
            span = earlier.start + prose[-1].start, earlier.start + prose[-1].end
            return [span] if is_lead_in(page.text, span) and _size(page, span) <= _SHORT_LEAD_IN else []
    return []


def _size(page: CutPage, span: Span) -> int:
    return len(without_link_targets(page.text[span[0] : span[1]]))
