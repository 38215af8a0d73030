"""Telling a forum thread, where the replies are the content, from an article with comments."""

import re

from selectolax.lexbor import LexborHTMLParser

from webtui.extract.flat import FlatPage

# A whole part of the host or path, so that `/2014/open-thread/` is no thread.
_FORUM_URL = re.compile(
    r"[/.](?:forums?|boards?|community|discuss(?:ions?)?|threads?|comments|issues|pull|questions|topics?/\d+"
    r"|(?:view|show)(?:topic|thread))[./]|//[^/]*forums?\."
)
_FORUM_SCHEMA = re.compile("DiscussionForumPosting|QAPage")
_ARTICLE_SCHEMA = re.compile("NewsArticle|BlogPosting")


def is_discussion(tree: LexborHTMLParser, page: FlatPage) -> bool:
    declared = " ".join(
        node.attributes.get("itemtype") or node.text()
        for node in tree.css("[itemtype], script[type='application/ld+json']")
    )
    if _FORUM_SCHEMA.search(declared):
        return True
    return bool(_FORUM_URL.search(page.url)) and not _ARTICLE_SCHEMA.search(declared)
