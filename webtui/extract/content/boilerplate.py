"""Finding what a page's own markup calls a menu, a banner, a sidebar or the like.

Such labels are often wrong: a wrapper named `sidebar-layout` holds the article, and every post of a forum
may be a `comment`. So a label is not believed when it would take away too much of the page.
"""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from webtui.extract.flat import Box, FlatPage, Tally, class_words, names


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
# In a discussion it matters who wrote each post, and a signature is a motto. Elsewhere it declares an API.
_OUTSIDE_DISCUSSIONS = names("author byline meta")
_IN_DISCUSSIONS = names("signature")
_ALL_LABELS = _SURE.labels | _COMMENTS.labels | _LIKELY.labels | _OUTSIDE_DISCUSSIONS | _IN_DISCUSSIONS
_CALLOUT = re.compile("admonition|callout|note|tip|warning|caution")
_SECTIONS = names("article aside main section")
_ALWAYS_TEXT = names("h1 h2 h3 h4 h5 h6 pre dt dd")

_SHORT_TEXT_WEIGHT = 0.3
_SHARE_WITH_TITLE = 0.2
_SHARE_WITH_MAIN = 0.1
_SLUG_HYPHENS = 4
_ARTICLE_PROSE = 1000


def without_boilerplate(page: FlatPage) -> list[bool]:
    """For each block, whether it is outside all the boilerplate."""
    labelled = _labelled_boxes(page)
    keep = [True] * len(page.blocks)
    weights = [block.prose or block.size * _SHORT_TEXT_WEIGHT for block in page.blocks]
    titles = Tally([block.level == 1 for block in page.blocks])
    code = Tally([block.kind == "code" for block in page.blocks])
    main = next((box for box in page.boxes if box.is_main), None)

    def holds_content(box: Box, sweep: Sweep, text: Tally) -> bool:
        share = text.within(box) / (text.total or 1)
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


def _sweeps(page: FlatPage, labelled: dict[str, list[Box]]) -> list[Sweep]:
    if page.is_discussion:
        return [_SURE, _HIDDEN, _LIKELY._replace(labels=_LIKELY.labels | _IN_DISCUSSIONS)]
    comments = Sweep(_COMMENTS.labels, 1, 1) if _has_article(page, labelled) else _COMMENTS
    return [_SURE, _HIDDEN, comments, _LIKELY._replace(labels=_LIKELY.labels | _OUTSIDE_DISCUSSIONS)]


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
        if box.hidden or tag == "noscript":
            labelled["<hidden>"].append(box)
        if tag in _ALWAYS_TEXT or (tag == "aside" and _CALLOUT.search(f"{box.classes} {box.role}")):
            continue
        if tag in _SECTIONS:
            section_end = max(section_end, box.end)
        elif tag == "header" and box.start >= section_end:
            labelled["@banner"].append(box)  # as HTML itself defines that role
        if tag != "div":
            labelled[f"<{tag}>"].append(box)
        if box.role:
            labelled[f"@{box.role}"].append(box)
        own_names = box.classes.split()
        # An id made from a heading, such as `related-work`, names the topic and not the element.
        if box.id and tag not in ("dl", "tr") and not box.is_section and box.id.count("-") < _SLUG_HYPHENS:
            own_names.append(box.id)
        for labels in filter(None, map(_labels_in, own_names)):
            for label in labels:
                labelled[label].append(box)
    return labelled


@lru_cache(maxsize=8192)
def _labels_in(name: str) -> tuple[str, ...]:
    return tuple(_ALL_LABELS.intersection(class_words(name)))
