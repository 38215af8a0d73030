"""The dates that a page shows for itself: by its title, or with a label such as "last updated"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from webtui.core.markdown import without_markup
from webtui.extract.dates.formats import HAS_YEAR, dates_in, first_date
from webtui.extract.flat import FlatPage, class_words, names

Event = Literal["published", "updated"]
Statement = tuple[Event, str | None]

_UPDATED = re.compile(
    r"updat|modifi|edited|revis|reviewed|last chang|aktualis|geändert|\bstand\b|mise? à jour|actualiz"
    r"|atualiz|aggiorna|bijgewerkt|обновл|更新|수정"
)
_PUBLISHED = re.compile(
    r"publi[sée]|publica|pubdate|posted|written|asked|started by|veröffentlicht|pubblicat|geplaatst|opublik"
    r"|опублик|发布|发表|公開|投稿|입력|작성|^date\W*$"
)
# A date that follows one of these is about something else.
_OTHER_EVENT = re.compile(
    r"\b(?:until|deadline|due|expires?|ends?|starts?|when|from|since|before|after|to|join(?:ed)?|registered"
    r"|born|died|effective|retrieved|accessed|today|released?|founded|valid|event|delivery|held|opens?"
    r"|answered|replied|closes?)\b\W*(?:on|date)?\W*(?:\w{3,9}\W*)?$"
)
_BY = re.compile(r"(?:by|von|par|por|di|door):? ")
_IMAGE = re.compile(r"!\[[^\[\]]*\]\([^()]*\)")
_DATELINE_WORDS = names("byline dateline date meta posted published pubdate timestamp time author")
_PROFILE_WORDS = names("extras profile postprofile joined signature nav aside")
_ELSEWHERE_WORDS = _PROFILE_WORDS - {"profile"} | names(
    "comment comments related sidebar teaser card recent event events review reviews"
)
_MAX_DATELINE = 160
_MAX_LABEL = 30
_SENTENCE_WORDS = 5
_BEFORE_TITLE, _AFTER_TITLE, _FIRST_POST, _AT_END = 3, 14, 30, 4
_MAX_MENTIONS = 200


class _Mention(NamedTuple):
    position: int
    day: str
    event: Event | None
    """What its label says, if it has one."""
    is_dateline: bool
    """It stands as a date of writing does: alone, after an author, or in an element named for it."""


def shown_dates(page: FlatPage, chosen: list[int]) -> Iterator[Statement]:
    if not chosen:
        return
    blocks = page.blocks
    headings = [index for index in chosen[:_AFTER_TITLE] if blocks[index].level]
    title = min(headings, key=lambda index: blocks[index].level, default=chosen[0])
    mentions = list(_mentions(page, title))
    reach = _FIRST_POST if page.is_discussion else _AFTER_TITLE
    near = [mention for mention in mentions if -_BEFORE_TITLE <= mention.position - title < reach]
    if page.is_discussion:
        opening = [mention for mention in near if mention.event != "updated" and mention.position > title]
        yield from (
            ("published", mention.day) for mention in opening[:1] if mention.event or mention.is_dateline
        )
        return

    # On a list of dated entries, the first date under the title is only the first entry's.
    days = {
        mention.day
        for mention in mentions
        if mention.event != "updated" and title < mention.position <= chosen[-1]
    }
    is_list = page.genre != "article" and (
        len(days) > 2 or (len(days) > 1 and not any(m.event for m in near))
    )
    is_list |= len({mention.day for mention in near if not mention.event}) > 2
    has_text = sum(blocks[index].prose for index in chosen if blocks[index].kind == "paragraph") > 0
    if not is_list and not (blocks[title].level and blocks[title].linked and page.genre != "article"):
        for mention in near:
            if mention.event or (
                mention.is_dateline and has_text and not _is_under_subheading(page, title, mention.position)
            ):
                yield mention.event or "published", mention.day

    labelled: dict[Event, set[str]] = defaultdict(set)
    for mention in mentions:
        if mention.event == "updated" or (mention.event and abs(mention.position - chosen[-1]) <= _AT_END):
            labelled[mention.event].add(mention.day)
    yield from ((event, min(days)) for event, days in labelled.items() if len(days) == 1 and not is_list)


def _is_under_subheading(page: FlatPage, title: int, position: int) -> bool:
    """Then the date is that section's, as in a list of releases. An article's subheading is a subtitle."""
    headings = [block for block in page.blocks[title + 1 : position + 1] if block.level]
    return any(page.genre != "article" or any(map(str.isdigit, block.text)) for block in headings)


def _mentions(page: FlatPage, title: int) -> Iterator[_Mention]:
    times = dict(reversed(page.times))
    candidates = [
        index
        for index, block in enumerate(page.blocks)
        if block.size <= _MAX_DATELINE and (index in times or HAS_YEAR.search(block.text))
        if block.kind in ("paragraph", "heading") and not (index == title and block.level)
    ]
    for index in sorted(sorted(candidates, key=lambda index: abs(index - title))[:_MAX_MENTIONS]):
        text = without_markup(_IMAGE.sub("", page.blocks[index].text)).strip().lower()
        written = dates_in(text)
        if (
            text.endswith(".")
            and text.count(" ") >= _SENTENCE_WORDS
            and not (_event(text) or _BY.match(text))
        ):
            times.pop(index, None)  # in a sentence, a <time> tells of something else
        is_in_title = any(text[start:stop] in page.title.lower() for start, stop, _ in written)
        is_edit = page.is_discussion and text.startswith(("last edited", "edited"))
        if not (written or index in times) or (is_in_title and page.genre != "article") or is_edit:
            continue
        words = _words_around(page, index, title)
        if words.isdisjoint(_PROFILE_WORDS if page.is_discussion else _ELSEWHERE_WORDS):
            is_marked = index in times or not words.isdisjoint(_DATELINE_WORDS) or bool(_BY.match(text))
            yield from _in_block(
                page, index, text, written, is_marked, index > title or page.genre == "article"
            )
            if not written:
                attributes = times[index]
                label = " ".join(
                    [*attributes, attributes.get("class") or "", attributes.get("itemprop") or ""]
                )
                if (day := first_date(attributes.get("datetime"))) and not _OTHER_EVENT.search(text):
                    yield _Mention(index, day, _event(f"{label.lower()} {text[:_MAX_LABEL]}"), True)


def _in_block(
    page: FlatPage,
    index: int,
    text: str,
    written: list[tuple[int, int, str]],
    is_marked: bool,
    may_be_bare: bool,
) -> Iterator[_Mention]:
    block, above = page.blocks[index], page.blocks[index - 1]
    if any(text[first[1] : second[0]].strip() in ("-", "–", "to") for first, second in pairwise(written)):
        return  # the days that something lasts
    end = 0
    for start, stop, day in written:
        label = text[end:start].strip() or ("" if end or above.size > _MAX_LABEL else above.wording)
        end = stop
        rest = len(text) - (stop - start)
        is_headline = block.linked == block.size and rest > _MAX_LABEL
        if is_headline or _OTHER_EVENT.search(label[-_MAX_LABEL:]):
            continue
        # In a sentence, a date tells of something else.
        is_bare = may_be_bare and rest <= _MAX_LABEL and not text.endswith(".") and not label.endswith(":")
        is_alone = page.is_discussion or not (block.inside or block.level)
        event = _event(label[-_MAX_LABEL:]) if is_marked or _is_label(label) else None
        yield _Mention(index, day, event, is_marked or (is_bare and is_alone))


def _is_label(words: str) -> bool:
    """Not "the law was updated on", which tells of the law."""
    sentence = re.split(r"[.|·•] ", words)[-1]
    return len(sentence) <= 2 * _MAX_LABEL and (" was " not in sentence or sentence.startswith("this "))


def _event(label: str) -> Event | None:
    return "updated" if _UPDATED.search(label) else "published" if _PUBLISHED.search(label) else None


def _words_around(page: FlatPage, index: int, title: int) -> set[str]:
    """The tags and class words of the elements that set the block apart from the title."""
    around = [box for box in page.boxes if box.start <= index < box.end and not box.start <= title < box.end]
    return {
        word
        for box in around
        for name in (box.tag, box.id, *box.classes.split())
        for word in class_words(name)
    }
