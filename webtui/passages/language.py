"""Telling English from other languages, for the tools that know only English."""

import re
import unicodedata
from collections.abc import Iterable

from webtui.passages.stop_words import STOP_WORDS
from webtui.passages.words import WORD, fold

_ENGLISH = frozenset(STOP_WORDS["English"].split())
_FOREIGN = frozenset(fold(word) for words in STOP_WORDS.values() for word in words.split()) - _ENGLISH
# These are as common in some other language.
_ONLY_ENGLISH = _ENGLISH - {
    "a",
    "am",
    "an",
    "as",
    "do",
    "i",
    "in",
    "is",
    "me",
    "of",
    "on",
    "so",
    "to",
    "was",
    "we",
}
_ENOUGH_WORDS = 50
_LEAST_ENGLISH_SHARE = 0.04
_LETTER = re.compile(r"[^\W\d_]")


def may_be_english(question: str) -> bool:
    """A few key words show no language, so they pass."""
    if not all(unicodedata.name(letter, "").startswith("LATIN") for letter in _LETTER.findall(question)):
        letters = _LETTER.findall(question)
        foreign = sum(not letter.isascii() for letter in letters)
        if foreign > 2 and not _ONLY_ENGLISH.intersection(question.lower().split()):
            return False
    words = [fold(word) for word in WORD.findall(question)]
    foreign = sum(word in _FOREIGN for word in words)
    return foreign <= max(sum(word in _ONLY_ENGLISH for word in words), question.isascii())


def is_foreign_prose(texts: Iterable[str]) -> bool:
    """Whether there is enough text to tell, and it has hardly any of English's small words."""
    words = [word.lower() for text in texts for word in WORD.findall(text)]
    english = sum(word in _ONLY_ENGLISH for word in words)
    return len(words) >= _ENOUGH_WORDS and english < _LEAST_ENGLISH_SHARE * len(words)
