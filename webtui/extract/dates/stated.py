"""The dates that a page states for itself: in its metadata, or else in its byline.

The dates of its comments, its teasers and the events that it tells of are not the page's own.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webtui.extract.dates.bylines import Event, Statement, shown_dates
from webtui.extract.dates.formats import HAS_YEAR, first_date
from webtui.extract.flat import FlatPage, names
from webtui.extract.stubs.payloads import json_in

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
_MAX_CONTENT = 100


class Dates(NamedTuple):
    published: str | None
    updated: str | None


def stated_dates(tree: LexborHTMLParser, page: FlatPage, chosen: list[int]) -> Dates:
    found: dict[Event, str] = {}
    for source in (_in_linked_data(tree), _in_meta_tags(tree), shown_dates(page, chosen)):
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
        if len(content) > _MAX_CONTENT or not HAS_YEAR.search(content):
            continue
        name = attributes.get("property") or attributes.get("name") or ""
        if not name and _describes_the_page(tag.parent):
            name = attributes.get("itemprop") or ""
        key = re.sub("[^a-z]", "", name.lower())
        for event, keys in _META.items():
            if key in keys:
                yield event, first_date(content)


def _describes_the_page(scope: LexborNode | None) -> bool:
    """Microdata in the body may belong to a review or a comment."""
    if scope is None:
        return False
    return scope.tag in ("head", "article") or bool(
        re.search("Article|Posting", scope.attributes.get("itemtype") or "")
    )
