"""What kind of page it is. Replies are the content of a thread, and only comments under an article."""

import re

from selectolax.lexbor import LexborHTMLParser

from webtui.extract.flat import FlatPage, Genre

# A whole part of the host or path, so that `/2014/open-thread/` is no thread.
_FORUM_URL = re.compile(
    r"[/.](?:forums?|boards?|discuss(?:ions?)?|threads?|comments"
    r"|issues|pull|questions|(?:view|show)(?:topic|thread))"
    r"(?:\.|/.)|//(?:[^/]*forums?|community)\.|/(?:topics?|t/[^/]+)/\d"
)
_DECLARATIONS = (
    "[itemtype], script[type='application/ld+json'], meta[property='og:type'],"
    "meta[property='article:published_time']"
)
_STORY = re.compile(r"ppp|T.{0,10}pp")
_TYPE = re.compile(r'"@type"\s*:\s*(\[[^\]]{0,200}\]|"[^"]{0,60}")')


def genre_of(tree: LexborHTMLParser, page: FlatPage) -> Genre:
    """What the page declares, unless its shape says otherwise. Many sites call every page an article."""
    genre = _declared(tree, page.url)
    if genre == "article" and not _has_story(page):
        return "other"
    if genre == "other" and _is_one_article(page):
        return "article"
    return genre


def _has_story(page: FlatPage) -> bool:
    """Paragraphs in a row, and not only the blurb over a list."""
    shape = "".join(["T" if block.level == 1 else "p" if block.prose else "." for block in page.blocks])
    return bool(_STORY.search(shape))


def _is_one_article(page: FlatPage) -> bool:
    titles = [index for index, block in enumerate(page.blocks) if block.level == 1]
    articles = [
        box
        for box in page.boxes
        if box.tag == "article" and any(box.start <= index < box.end for index in titles[:5])
    ]
    is_technical = any(block.kind == "code" for block in page.blocks)
    return len(articles) == 1 and not is_technical and _has_story(page)


def _declared(tree: LexborHTMLParser, url: str) -> Genre:
    types: list[str] = []
    card = ""
    is_dated = False
    for node in tree.css(_DECLARATIONS):
        attributes = node.attributes
        if node.tag == "script":
            types += _TYPE.findall(node.text())
        elif "itemtype" in attributes:
            types.append(attributes["itemtype"] or "")
        elif attributes.get("property") == "og:type":
            card = (attributes.get("content") or "").lower()
        else:
            is_dated = True
    declared = " ".join(types)
    if "DiscussionForumPosting" in declared or "QAPage" in declared:
        return "discussion"
    if _FORUM_URL.search(url) and "NewsArticle" not in declared and "BlogPosting" not in declared:
        return "discussion"
    is_listing = "CollectionPage" in declared or declared.count("Article") + declared.count("Posting") > 4
    if ("Article" in declared or "BlogPosting" in declared or is_dated) and not is_listing:
        return "article"
    if (card.endswith("product") or len(re.findall(r"Product(?:Group)?\b", declared)) > 0) and not is_listing:
        return "product" if "ItemList" not in declared or card.endswith("product") else "other"
    return "article" if card == "article" and not is_listing else "other"
