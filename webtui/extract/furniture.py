"""Finding what a page's own markup calls a menu, a banner, a sidebar or the like.

Such labels are often wrong: a wrapper named `sidebar-layout` holds the article, and every post of a forum
may be a `comment`. So a label is not believed when it would take away too much of the page.
"""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from webtui.extract.blocks import Box, Page, Tally


class Sweep(NamedTuple):
    labels: str
    """Tags in angle brackets, roles after @, and words of a class or id."""
    most_in_one: float
    """The share of the text that one element may take with it."""
    most_in_all: float
    """The share that all the elements with one label may take."""


# The surest labels go first, so that a long cookie notice does not count as text in the later sweeps.
_SURE = Sweep(
    "<nav> <footer> <dialog> @navigation @contentinfo @dialog @alertdialog"
    " cookie cookies consent gdpr modal popup dialog",
    0.9,
    1,
)
_HIDDEN = Sweep("<hidden>", 0.5, 0.8)
_COMMENTS = Sweep("comment comments disqus", 0.85, 0.85)
_LIKELY = Sweep(
    """<aside> <form> <search> @banner @complementary @search @menu @listbox
    nav navbar navigation navheader navfooter subnav menu submenu megamenu dropdown drawer toolbar skip mobile
    breadcrumb breadcrumbs pagination pager toc filter filters masthead sidebar footer colophon copyright legal
    newsletter subscribe signup login respond feedback share sharing social overlay tooltip
    related recommended popular trending excerpt ad ads advertisement promo cta disclaimer disclosure
    author bio byline meta tags categories signature credit""",
    0.5,
    0.5,
)
_ALL_LABELS = frozenset(" ".join(sweep.labels for sweep in (_SURE, _HIDDEN, _COMMENTS, _LIKELY)).split())
_CALLOUT_WORDS = frozenset("admonition callout note tip warning caution footnote footnotes sidenote".split())
_SECTIONS = frozenset("article aside main section".split())
_NAMED_BY_TOPIC = frozenset("section dl dt tr h1 h2 h3 h4 h5 h6".split())

_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# `has-sidebar`, `tag-cookies` and `md:menu` do not say what the element is.
_NOT_A_NAME = re.compile(r"(?:has|with|no|is|tag|category)[-_]|.*[:\[]")
_LABEL_WEIGHT = 0.3
_SHARE_WITH_TITLE = 0.2
_SHARE_WITH_MAIN = 0.1
_ARTICLE_PROSE = 1000


def without_furniture(page: Page) -> list[bool]:
    """For each block, whether it is outside all the furniture."""
    keep = [True] * len(page.blocks)
    labelled = _labelled_boxes(page)
    sweeps = [_SURE, _HIDDEN, _LIKELY]
    if not page.is_discussion:
        follow_an_article = _has_article(page, labelled)
        sweeps.insert(2, Sweep(_COMMENTS.labels, 1, 1) if follow_an_article else _COMMENTS)
    for sweep in sweeps:
        for box in _believed(sweep, labelled, page, keep):
            box.clear(keep)
    return keep


def _believed(sweep: Sweep, labelled: dict[str, list[Box]], page: Page, keep: list[bool]) -> list[Box]:
    """The boxes that the sweep's labels are right about."""
    text = Tally(
        (block.prose or block.size * _LABEL_WEIGHT) * kept
        for block, kept in zip(page.blocks, keep, strict=True)
    )
    titles = Tally(block.level == 1 for block in page.blocks)
    main = next((box for box in page.boxes if box.is_main), None)

    def holds_content(box: Box) -> bool:
        share = text.within(box) / (text.total or 1)
        return (
            share > sweep.most_in_one
            or (share > _SHARE_WITH_TITLE and titles.within(box) > 0)
            or (share > _SHARE_WITH_MAIN and main is not None and box.holds(main))
        )

    believed: list[Box] = []
    for label in sweep.labels.split():
        outermost: list[Box] = []
        for box in labelled.get(label, ()):
            if not (outermost and outermost[-1].holds(box)) and not holds_content(box):
                outermost.append(box)
        if sum(map(text.within, outermost)) <= sweep.most_in_all * text.total:
            believed += outermost
    return believed


def _has_article(page: Page, labelled: dict[str, list[Box]]) -> bool:
    """Whether a real <article> comes before the bulk of the comments."""
    comments = [box for label in _COMMENTS.labels.split() for box in labelled.get(label, ())]
    if not comments:
        return False
    start = max(comments, key=lambda box: box.end - box.start).start
    prose = Tally(block.prose for block in page.blocks)
    first = next(
        (box for box in page.boxes if box.tag == "article" and prose.within(box) > _ARTICLE_PROSE), None
    )
    return first is not None and first.end <= start and not any(box.holds(first) for box in comments)


def _labelled_boxes(page: Page) -> dict[str, list[Box]]:
    labelled = defaultdict(list)
    section_end = 0
    for box in page.boxes[1:]:
        words = _words(box.classes)
        # An id made from a heading, such as `related-work`, names the topic and not the element.
        if box.id and box.tag not in _NAMED_BY_TOPIC and not box.is_section:
            words |= _words(box.id)
        labels = {f"<{box.tag}>", f"@{box.role}", *words}
        if box.tag == "aside" and (words & _CALLOUT_WORDS or box.role == "note"):
            labels.clear()
        if box.hidden:
            labels.add("<hidden>")
        if box.tag == "header" and box.start >= section_end:
            labels.add("@banner")  # as HTML itself defines that role
        if box.tag in _SECTIONS:
            section_end = max(section_end, box.end)
        for label in labels & _ALL_LABELS:
            labelled[label].append(box)
    return labelled


@lru_cache(maxsize=4096)
def _words(names: str) -> frozenset[str]:
    return frozenset(
        word.lower() for name in names.split() if not _NOT_A_NAME.match(name) for word in _WORD.findall(name)
    )
