"""In a discussion, keeping each post with its author and date, and not the ranks and buttons around it."""

import re
from collections import Counter, defaultdict

from webtui.extract.flat import Box, FlatPage, Tally, class_words, names

_WHO = names("author username user name creator poster by")
_STANDING = names("accepted solution solved score votecell")
_PROFILE_LINK = re.compile(
    r"\]\([^()]*(?:/(?:u|users?|members?|profiles?|people)[/.]|[?&]u(?:id)?=|memberlist)"
)
_WHEN = re.compile(r"(?:19|20)\d\d|\d:\d\d|\bago\b")
_ABOUT_AUTHOR = re.compile(r"join|regist|since|edit", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_ABOUT = names("extras profile info stats")
_AFTER_LAST_POST = 6
_BODY_SHARE = 0.6
_MAX_NAME = 60


def without_post_trim(page: FlatPage, chosen: list[int]) -> list[int]:
    blocks = page.blocks
    keep = [False] * len(blocks)
    for index in chosen:
        keep[index] = True
    bodies = _post_bodies(page, keep)
    if not bodies:
        return chosen
    outside = keep.copy()
    for body in bodies:
        body.clear(outside)
    wording = {index: _NUMBER.sub("", blocks[index].text) for index in chosen if outside[index]}
    repeats = Counter(wording.values())
    who, standing, about = (_named(page, words) for words in (_WHO, _STANDING, _ABOUT))
    kept: list[int] = []
    has_author = has_date = False
    for index in chosen:
        block = blocks[index]
        if not outside[index]:
            has_author = has_date = False
        elif (
            block.level == 1
            or block.kind in ("code", "row")
            or (index in standing and block.size < _MAX_NAME)
        ) or (block.prose and not block.level and repeats[wording[index]] == 1):
            pass
        elif index > bodies[-1].end + _AFTER_LAST_POST or not block.size:
            continue
        elif not has_author and block.size > 1 and (index in who or _PROFILE_LINK.search(block.text)):
            has_author = True
        elif not has_date and index not in about and _is_date(block.text):
            has_date = True
        elif index > bodies[0].start or repeats[wording[index]] > 1:
            continue
        kept.append(index)
    return kept


def _is_date(text: str) -> bool:
    shown = re.sub(r"\]\([^()]*\)", "", text)
    return bool(_WHEN.search(shown)) and not _ABOUT_AUTHOR.match(shown.lstrip("*[Llast "))


def _post_bodies(page: FlatPage, keep: list[bool]) -> list[Box]:
    """The like boxes that hold most of the prose, and the least besides."""
    prose = Tally([block.prose for block in page.blocks], keep)
    alike: dict[tuple[str, str], list[Box]] = defaultdict(list)
    for box in page.boxes:
        if box.classes and box.tag not in ("p", "li", "pre"):
            group = alike[box.tag, box.classes.split(maxsplit=1)[0] if box.classes.strip() else ""]
            if any(keep[box.start : min(box.end, box.start + 20)]) and (
                not group or group[-1].end <= box.start
            ):
                group.append(box)
    shares = {key: sum(map(prose.within, group)) for key, group in alike.items() if len(group) > 1}
    most = max(shares.values(), default=0)
    if most <= _BODY_SHARE * prose.total:
        return []
    groups = [
        alike[key] for key, share in shares.items() if share >= max(0.75 * most, _BODY_SHARE * prose.total)
    ]
    return min(groups, key=lambda group: sum(box.end - box.start for box in group))


def _named(page: FlatPage, words: frozenset[str]) -> set[int]:
    return {
        index
        for box in page.boxes
        if box.end - box.start < 12
        and any(not words.isdisjoint(class_words(name)) for name in box.classes.split())
        for index in range(box.start, box.end)
    }
