"""Where a page goes on: in a frame, or on a next page."""

import re
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborHTMLParser

from webtui.extract.dom.tree import base_of
from webtui.extract.flat import FlatPage, Frame

_NO_TEXT = re.compile(
    r"youtu\.?be|vimeo|dailymotion|player|video|podcast|spotify|soundcloud|/maps|captcha|doubleclick|\bads?\b"
    r"|googletagmanager|syndication|facebook\.com/plugins|/widgets?\b|newsletter|subscribe|consent|\bforms?\b"
)
_PAGE_KEYS = re.compile(r"p|pg|pn|cp|.*page.*|pagina|seite|start|offset|part", re.IGNORECASE)
_PAGE_IN_PATH = re.compile(
    r"(?:[/_,-]+(?:page|pagina|seite|part|teil|p)[/_-]?(\d{1,4})|[/_,-](\d{1,2}))/?(?:\.\w{2,5})?$",
    re.IGNORECASE,
)
_OFFSET = re.compile("[?&](?:start|offset)=")
_PAGE_OF = re.compile(r"\W*(?:[^\W\d]+ ?)?(\d{1,3}) ?(?:of|von|sur|de|di|van|av|z|из|/) ?(\d{1,3})\b")
_LINK = re.compile(r"\[([^\[\]]{1,30})\]\((https?://[^()\s]+)\)")
_NEXT = re.compile(
    r"next|older|weiter|nächste|suivant|siguiente|próxim|далее|下一|次|다음|[›»→>]", re.IGNORECASE
)
_MAX_PAGER = 80
_MAX_FRAMES = 3


def unread_frames(page: FlatPage, chosen: list[int], is_thin: bool) -> list[Frame]:
    """The frames that may hold text. On a page with text of its own, only those in the middle of that."""
    kept = set(chosen)
    frames = {
        frame.url: frame
        for frame in page.frames
        if not (frame.is_player or _NO_TEXT.search(frame.url))
        and (is_thin or frame.position - 1 in kept or frame.position in kept)
    }
    return list(frames.values())[:_MAX_FRAMES]


def next_page(tree: LexborHTMLParser, page: FlatPage) -> str:
    """The address of the same text's next page. A next chapter or a next post is another text."""
    base = base_of(tree, page.url)
    marked = [base.absolute(link.attributes["href"] or "") for link in tree.css("[rel~=next i][href]")]
    pagers = [block.text for block in page.blocks if block.size <= _MAX_PAGER]
    here, number = _numbered(page.url)
    label = str(number + 1)
    linked = [
        url
        for text in pagers
        if "](" in text and (f"[{label}](" in text or _NEXT.search(text))
        for name, url in _LINK.findall(text)
        if name == label or _NEXT.search(name)
    ]
    for url in filter(None, marked + linked):
        there, later = _numbered(url)
        if there == here and (later == number + 1 or (later > number and _OFFSET.search(url))):
            return url.partition("#")[0]
    if any(marked):
        counts = filter(None, map(_PAGE_OF.match, [*pagers, *re.split("[(|–-]", page.title)]))
        if any(int(count[1]) < int(count[2]) for count in counts):
            return next(filter(None, marked))
    return ""


def _numbered(url: str) -> tuple[str, int]:
    """The address without its page number, and that number."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return url, 1
    path, number, others = parts.path, 1, []
    for key, value in parse_qsl(parts.query):
        # WordPress names a post by `p`, with a larger number than a page would have.
        if _PAGE_KEYS.fullmatch(key) and value.isdecimal() and len(value) <= (2 if key == "p" else 5):
            number = int(value) or 1
        elif value.isdecimal():
            others.append(f"{key}={value}")
    if number == 1 and (found := _PAGE_IN_PATH.search(path)):
        path, number = path[: found.start()], int(found[1] or found[2])
    return re.sub(r"(?:/index)?(?:\.\w{2,5}|/)?$", "", path, count=1) + "?" + "&".join(sorted(others)), number
