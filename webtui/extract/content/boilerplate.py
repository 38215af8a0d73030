"""Finding what a page's own markup calls a menu, a banner, a sidebar or the like.

Such labels are often wrong: a wrapper named `sidebar-layout` holds the article, and every post of a forum
may be a `comment`. So a label is not believed when it would take away too much of the page.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from webtui.extract.flat import Box, FlatPage, Genre, Tally, class_words, names


class Sweep(NamedTuple):
    labels: frozenset[str]
    """Tags in angle brackets, roles after @, and words of a class or id."""
    most_in_one: float
    """The share of the text that one element may take with it."""
    most_in_all: float
    """The share that all the elements with one label may take."""
    spares_code: bool = False


# The surest labels go first, so that a long cookie notice does not count as text in the later sweeps.
_SURE = Sweep(
    names(
        """<nav> <footer> <dialog> @navigation @contentinfo @dialog @alertdialog
        cookie cookies consent gdpr modal popup dialog"""
    ),
    most_in_one=0.9,
    most_in_all=1,
)
_HIDDEN = Sweep(names("<hidden>"), most_in_one=0.5, most_in_all=0.8, spares_code=True)
_COMMENTS = Sweep(names("comment comments disqus"), most_in_one=0.85, most_in_all=0.85)
_LIKELY = Sweep(
    names(
        """<aside> <form> <search> @banner @complementary @search @menu @listbox
        nav navbar navigation navheader navfooter subnav menu submenu megamenu dropdown drawer toolbar
        skip mobile breadcrumb breadcrumbs pagination pager toc filter filters masthead sidebar
        footer colophon copyright legal newsletter subscribe signup login respond feedback
        share sharing social overlay tooltip related recommended popular trending excerpt
        ad ads advertisement promo cta disclaimer disclosure
        bio tags categories credit"""
    ),
    most_in_one=0.5,
    most_in_all=0.5,
    spares_code=True,
)
_REVIEWS = Sweep(
    names("review reviews jdgm yotpo okendo recommendations upsell upsells crosssell recently"),
    most_in_one=0.85,
    most_in_all=0.85,
)
# In a discussion it matters who wrote each post, and a signature is a motto. Elsewhere it declares an API.
_BY_GENRE: dict[Genre, frozenset[str]] = {
    "discussion": names("signature"),
    "article": names(
        """author byline meta dateline timestamp kicker eyebrow credits teaser teasers recirc recirculation
        outbrain taboola advert sponsor sponsored paywall subscription donate donation sharedaddy follow
        buttons readmore slideshow lightbox player"""
    ),
    "product": names("author <fieldset> cart usp popover alert notice error buttons sticky"),
    "other": names("author byline meta"),
}
_ALL_LABELS = _SURE.labels.union(_COMMENTS.labels, _LIKELY.labels, _REVIEWS.labels, *_BY_GENRE.values())
_PRODUCT_TEXT = re.compile("product[-_]*(?:details|description|spec)", re.IGNORECASE)
_LABELLED_TAGS = frozenset(label.strip("<>") for label in _ALL_LABELS if label.startswith("<"))
_PLAIN_TAGS = names("div li p ul")
_CALLOUT = re.compile("admonition|callout|note|tip|warning|caution")
_SECTIONS = names("article aside main section")
_ALWAYS_TEXT = names("h1 h2 h3 h4 h5 h6 pre dt dd")

_SHORT_TEXT_WEIGHT = 0.3
_SHARE_WITH_TITLE = 0.2
_SHARE_WITH_MAIN = 0.1
_SLUG_HYPHENS = 4
_JUDGED_BLOCKS, _JUDGED_BOXES = 30, 200
_COPY_OPENING = 40
_PLACES = names("comments sidebar footer related nav menu respond newsletter banner modal")
_ARTICLE_PROSE = 1000


def without_boilerplate(page: FlatPage) -> list[bool]:
    """For each block, whether it is outside all the boilerplate."""
    labelled = _labelled_boxes(page)
    keep = [True] * len(page.blocks)
    weights = [block.prose or block.size * _SHORT_TEXT_WEIGHT for block in page.blocks]
    titles = Tally([block.level == 1 for block in page.blocks])
    code = Tally([block.kind == "code" for block in page.blocks])
    main = next(iter(page.mains()), None)

    def holds_content(box: Box, sweep: Sweep, text: Tally) -> bool:
        share = text.within(box) / (text.total or 1)
        if sweep is _HIDDEN and share > sweep.most_in_one and _is_copy(box, page):
            return False
        return (
            share > sweep.most_in_one
            or (sweep.spares_code and code.within(box) > 0)
            or (share > _SHARE_WITH_TITLE and titles.within(box) > 0)
            or (share > _SHARE_WITH_MAIN and main is not None and box.holds(main))
        )

    for sweep in _sweeps(page, labelled):
        text = Tally(weights, keep)
        for label in sweep.labels & labelled.keys():
            outermost: list[Box] = []
            for box in labelled[label]:
                if not (outermost and box.start < outermost[-1].end) and not holds_content(box, sweep, text):
                    outermost.append(box)
            if sum(map(text.within, outermost)) <= sweep.most_in_all * text.total:
                for box in outermost:
                    box.clear(keep)
    return keep


def _is_copy(hidden: Box, page: FlatPage) -> bool:
    """Whether most of its text is also shown, though perhaps in other paragraphs."""
    text = " ".join(block.text for block in page.blocks[hidden.start : hidden.end])
    shown = [block for block in page.blocks[: hidden.start] + page.blocks[hidden.end :] if block.prose]
    copied = sum(block.size for block in shown[:_JUDGED_BOXES] if block.text[:_COPY_OPENING] in text)
    return copied * 2 > len(text)


def _sweeps(page: FlatPage, labelled: dict[str, list[Box]]) -> list[Sweep]:
    likely = _LIKELY._replace(labels=_LIKELY.labels | _BY_GENRE[page.genre])
    if page.is_discussion:
        return [_SURE, _HIDDEN, likely]
    comments = Sweep(_COMMENTS.labels, 1, 1) if _has_article(page, labelled) else _COMMENTS
    reviews = [_REVIEWS] if page.genre == "product" else []
    return [_SURE, _HIDDEN, comments, *reviews, likely]


def _has_article(page: FlatPage, labelled: dict[str, list[Box]]) -> bool:
    """Whether a real <article> comes before the bulk of the comments."""
    comments = [box for label in _COMMENTS.labels for box in labelled.get(label, ())]
    if not comments:
        return False
    start = max(comments, key=lambda box: box.end - box.start).start
    prose = Tally(block.prose for block in page.blocks)
    first = next(
        (box for box in page.boxes if box.tag == "article" and prose.within(box) > _ARTICLE_PROSE), None
    )
    return first is not None and first.end <= start and not any(box.holds(first) for box in comments)


def _labelled_boxes(page: FlatPage) -> dict[str, list[Box]]:
    labelled = defaultdict(list)
    section_end = 0
    for box in page.boxes[1:]:
        tag = box.tag
        if tag in _PLAIN_TAGS and not (box.id or box.role or box.hidden or _labels_in(box.classes)):
            continue
        if (box.hidden and not _is_folded(box, page)) or tag == "noscript":
            labelled["<hidden>"].append(box)
        if tag in _ALWAYS_TEXT or (tag == "aside" and _CALLOUT.search(f"{box.classes} {box.role}")):
            continue
        if tag == "aside" and not page.is_discussion and _is_remark(box, page):
            tag = "div"
        if page.genre == "product" and _PRODUCT_TEXT.search(box.classes):
            continue
        if tag in _SECTIONS:
            section_end = max(section_end, box.end)
        elif tag == "header" and box.start >= section_end:
            labelled["@banner"].append(box)  # as HTML itself defines that role
        if tag in _LABELLED_TAGS:
            labelled[f"<{tag}>"].append(box)
        if box.role:
            labelled[f"@{box.role}"].append(box)
        labels = _labels_in(box.classes)
        if box.id and (in_id := _labels_in(box.id)) and not _is_named_for_its_topic(box, page):
            labels += in_id
        for label in labels:
            labelled[label].append(box)
    return labelled


def _is_folded(hidden: Box, page: FlatPage) -> bool:
    """Text that is hidden right under a heading or a question opens with a click on that."""
    above, first = page.blocks[max(hidden.start - 1, 0)], page.blocks[hidden.start]
    is_answer = above.text.endswith("?") and first.text.endswith(".") and not first.linked
    return not above.linked and (
        is_answer or ((above.level > 1 or above.text.endswith("?")) and first.prose > 0)
    )


def _is_remark(aside: Box, page: FlatPage) -> bool:
    """Plain paragraphs between the paragraphs of the text are the author's own aside."""
    blocks = page.blocks[max(aside.start - 1, 0) : aside.end + 1]
    if len(blocks) != aside.end - aside.start + 2 or not (
        blocks[0].prose and (blocks[-1].prose or blocks[-1].level)
    ):
        return False
    inside = blocks[1:-1][:_JUDGED_BLOCKS]
    return sum(block.prose for block in inside) > 0.8 * sum(block.size for block in inside)


def _is_named_for_its_topic(box: Box, page: FlatPage) -> bool:
    """An id such as `related-work`, or `cookies` among the parts of a policy, is made from a heading."""
    if box.tag in ("dl", "tr", "p") or box.is_section or box.id.count("-") >= _SLUG_HYPHENS:
        return True
    blocks = page.blocks
    if not (level := blocks[box.start].level):
        return False
    inside = blocks[box.start : min(box.end, box.start + _JUDGED_BLOCKS)]
    if sum(block.linked for block in inside) * 3 > sum(block.size for block in inside):
        return False
    # Boxes are in the order they open, so the next one and the one before are found by bisection.
    after = bisect_left(page.boxes, box.end, key=lambda other: other.start)
    own = bisect_left(page.boxes, box.start, key=lambda other: other.start)
    like = {
        other.start
        for other in page.boxes[max(own - _JUDGED_BOXES, 0) : own] + page.boxes[after : after + 3]
        if (other.tag, other.classes, blocks[other.start].level) == (box.tag, box.classes, level)
        and (other.end == box.start or other.start == box.end)
    }
    return len(like) >= (2 if _PLACES.intersection(class_words(box.id)) else 1)


@lru_cache(maxsize=8192)
def _labels_in(classes: str) -> tuple[str, ...]:
    return tuple(_ALL_LABELS.intersection(chain.from_iterable(map(class_words, classes.split()))))
