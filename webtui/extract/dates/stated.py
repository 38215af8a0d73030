"""The dates that a page states for itself: in its metadata, or else in its byline.

The dates of its comments, its teasers and the events that it tells of are not the page's own.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from webtui.core.markdown import without_markup
from webtui.extract.dates.formats import HAS_YEAR, dates_in, first_date
from webtui.extract.flat import FlatPage, class_words, names
from webtui.extract.stubs.payloads import json_in

Event = Literal["published", "updated"]
Statement = tuple[Event, str | None]

_META: dict[Event, frozenset[str]] = {
    "published": names(
        """articlepublishedtime articlepublished ogarticlepublishedtime ogpublishedtime publishedtime
        datepublished pubdate ogpubdate publishdate publisheddate publicationdate publishedat date dcdate
        dcdateissued dctermsissued dctermsdate dctermscreated dcdatecreated citationpublicationdate
        citationdate citationonlinedate prismpublicationdate parselypubdate sailthrudate articledate
        originalpublicationdate"""
    ),
    "updated": names(
        """articlemodifiedtime articlemodified articleupdated ogarticlemodifiedtime ogupdatedtime modifiedtime
        datemodified dctermsmodified dcdatemodified lastmodified lastupdated updatedat msdate revised"""
    ),
}
_OWN_TYPE = re.compile("Article|Posting|Page|Report|Question|Recipe|HowTo|Blog|CreativeWork|Dataset|Review")
_UPDATED = re.compile(
    r"updat|modifi|edited|revis|reviewed|last chang|aktualis|geändert|\bstand\b|mise? à jour|actualiz|atualiz"
    r"|aggiorna|bijgewerkt|обновл|更新|수정",
    re.IGNORECASE,
)
_PUBLISHED = re.compile(
    r"publi|posted|written|created|asked|veröffentlicht|erstellt|pubblicat|geplaatst|opublik|опублик|发布|发表"
    r"|公開|投稿|입력|작성",
    re.IGNORECASE,
)
# A date that follows one of these is about something else.
_OTHER_EVENT = re.compile(
    r"\b(?:until|deadline|due|expires?|ends?|starts?|when|from|since|before|after|to|joined|born|died|effective"
    r"|retrieved|accessed|today|released?|founded|valid|event|delivery|held|opens?|closes?)\b\W*(?:on|date)?\W*$",
    re.IGNORECASE,
)
_DATELINE_WORDS = names("byline dateline date meta posted published pubdate timestamp time author")
_ELSEWHERE_WORDS = names("comment comments related sidebar teaser card recent event events review reviews")
_BYLINE = re.compile(r"(?:by|von|par|por|di|door) ", re.IGNORECASE)
_MAX_DATELINE = 160
_MAX_LABEL = 30
_BEFORE_TITLE, _AFTER_TITLE, _AT_END = 3, 14, 12


class Dates(NamedTuple):
    published: str | None
    updated: str | None


def stated_dates(tree: LexborHTMLParser, page: FlatPage, chosen: list[int]) -> Dates:
    found: dict[Event, str] = {}
    for source in (_in_linked_data(tree), _in_meta_tags(tree), _in_text(page, chosen)):
        for event, day in source:
            if day:
                found.setdefault(event, day)
        if len(found) == len(_META):
            break
    published, updated = found.get("published"), found.get("updated")
    return Dates(published, None if published and updated and updated <= published else updated)


def _in_linked_data(tree: LexborHTMLParser) -> Iterator[Statement]:
    pending = list(json_in(tree, "application/ld+json"))
    things = []
    for item in pending:
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict):
            pending += [
                item[key] for key in ("@graph", "mainEntity") if isinstance(item.get(key), dict | list)
            ]
            if _OWN_TYPE.search(str(item.get("@type"))):
                things.append(item)
    dated = [thing for thing in things if thing.get("datePublished") or thing.get("dateCreated")]
    stories = [thing for thing in dated if "Page" not in str(thing["@type"])]
    # Several stories with several dates are a list of other pages.
    if len({first_date(story.get("datePublished")) for story in stories}) > 1:
        stories = []
        things = [thing for thing in things if "Page" in str(thing["@type"])]
    for thing in stories + things:
        if thing["@type"] != "Review" or len(things) == 1:
            yield "published", first_date(thing.get("datePublished") or thing.get("dateCreated"))
            yield "updated", first_date(thing.get("dateModified"))


def _in_meta_tags(tree: LexborHTMLParser) -> Iterator[Statement]:
    for tag in tree.tags("meta"):
        attributes = tag.attributes
        content = attributes.get("content") or ""
        if len(content) > _MAX_DATELINE or not HAS_YEAR.search(content):
            continue
        name = attributes.get("property") or attributes.get("name") or ""
        if not name and (scope := tag.parent) is not None:
            # Microdata in the body may belong to a review or a comment.
            if scope.tag in ("head", "article") or re.search(
                "Article|Posting", scope.attributes.get("itemtype") or ""
            ):
                name = attributes.get("itemprop") or ""
        key = re.sub("[^a-z]", "", name.lower())
        for event, keys in _META.items():
            if key in keys:
                yield event, first_date(content)


def _in_text(page: FlatPage, chosen: list[int]) -> Iterator[Statement]:
    """Around the title, or with a label at the end."""
    blocks = page.blocks
    if not chosen:
        return
    title = next((index for index in chosen[:_AFTER_TITLE] if blocks[index].level), chosen[0])
    near = range(max(title - _BEFORE_TITLE, 0), min(title + _AFTER_TITLE, len(blocks)))
    tail = sorted(
        {*range(max(chosen[-1] - 2, 0), chosen[-1] + _AT_END), *range(len(blocks) - _AT_END, len(blocks))}
    )
    times: dict[int, list[dict[str, str | None]]] = {}
    for position, attributes in page.times:
        times.setdefault(position, []).append(attributes)

    at_top = [
        (index, statement)
        for index in near
        for statement in _statements(page, index, times.get(index, []), title, needs_label=False)
    ]
    days = {day for _, (event, day) in at_top if event == "published"}
    # Many dates under one title are those of a list's entries, unless they are the posts of a thread.
    if (
        len(days) <= 1
        or page.is_discussion
        or (len(days) == 2 and blocks[title].level == 1 and _is_story(page, chosen))
    ):
        yield from (statement for _, statement in at_top)
    at_end = [
        statement
        for index in tail
        if 0 <= index < len(blocks) and index not in near and not page.is_discussion
        for statement in _statements(page, index, times.get(index, []), title, needs_label=True)
    ]
    if len(set(at_end)) == len({event for event, _ in at_end}):
        yield from at_end


def _is_story(page: FlatPage, chosen: list[int]) -> bool:
    return sum(bool(dates_in(page.blocks[index].text[:_MAX_DATELINE])) for index in chosen[:60]) < 3


def _statements(
    page: FlatPage, index: int, times: list[dict[str, str | None]], title: int, needs_label: bool
) -> Iterator[Statement]:
    block = page.blocks[index]
    if block.size > _MAX_DATELINE or block.kind in ("code", "row") or (index == title and block.level):
        return
    text = without_markup(block.text)
    written = dates_in(text)
    if not (written or times):
        return
    around = [box for box in page.boxes if box.start <= index < box.end and not box.start <= title < box.end]
    words = {word for box in around for name in (box.tag, *box.classes.split()) for word in class_words(name)}
    if not page.is_discussion and not words.isdisjoint(_ELSEWHERE_WORDS | {"aside", "nav"}):
        return
    # The dates under a later heading are that section's, as in a list of releases.
    if (
        not needs_label
        and not page.is_discussion
        and any(
            other.level and other.size < _MAX_DATELINE / 3 for other in page.blocks[title + 1 : index + 1]
        )
    ):
        needs_label = True
    above = page.blocks[index - 1].text if index and page.blocks[index - 1].size < _MAX_LABEL else ""
    is_byline = not words.isdisjoint(_DATELINE_WORDS) or bool(_BYLINE.match(text))
    end = 0
    for start, stop, day in written:
        label, end = text[end:start].strip() or ("" if end else above), stop
        # In a sentence, a date tells of something else.
        is_bare = len(text) - (stop - start) <= _MAX_LABEL and not text.endswith(".") and not block.inside
        is_dateline = (is_byline or bool(times) or (is_bare and ":" not in label)) and index >= title - bool(
            words
        )
        if event := _event(
            label[-_MAX_LABEL:], is_dateline and not needs_label, len(label) < 2 * _MAX_LABEL or is_byline
        ):
            yield event, day
    for attributes in times if not written else ():
        label = (
            f"{attributes.get('class')} {attributes.get('itemprop')} {'publi' * ('pubdate' in attributes)}"
        )
        if event := _event(f"{label} {text[:_MAX_LABEL]}", not needs_label, True):
            yield event, first_date(attributes.get("datetime"))


def _event(label: str, is_dateline: bool, may_be_labelled: bool) -> Event | None:
    if _OTHER_EVENT.search(label):
        return None
    if may_be_labelled and _UPDATED.search(label):
        return "updated"
    return "published" if is_dateline or (may_be_labelled and _PUBLISHED.search(label)) else None
