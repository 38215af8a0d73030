"""Cutting text into words and sentences, in any script."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from webtui.passages.stop_words import STOP_WORDS, UNSPACED_STOP_WORDS

# Scripts written without spaces between words. Korean has spaces, but glues its particles on.
_IDEOGRAPHIC = "\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3"
# `\w` leaves out combining marks, which Arabic, Hebrew and Indic words are full of.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff"
_LETTERS = rf"(?:[^\W{_IDEOGRAPHIC}{_SOUTHEAST_ASIAN}]++|[{_MARKS}])++"
_OPTION = r"(?<![\w-])--?[A-Za-z][A-Za-z0-9-]*+(?!\w)"

WORD = re.compile(rf"{_OPTION}|{_LETTERS}(?:['’][a-z]{{1,2}}\b)?|[{_IDEOGRAPHIC}]+|[{_SOUTHEAST_ASIAN}]+")
_IDEOGRAPH = re.compile(f"[{_IDEOGRAPHIC}]")
_UNSPACED = re.compile(f"[{_IDEOGRAPHIC}{_SOUTHEAST_ASIAN}]")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u0670]")
_NAME_JOINT = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b[A-Z])[.!?][)\"”’*]{0,3}\s++(?![a-z])|[。！？؟।]\s*+"
)
_UNSPACED_STOP_WORD = re.compile("|".join(UNSPACED_STOP_WORDS.split()))


def query_words(query: str) -> list[str]:
    """The meaningful words of a question, as typed and in order. Names such as `os.getcwd` stay whole."""
    typed = re.split(r"[\s,;，、。？！]+", without_unspaced_stop_words(query))
    bare = (word.lstrip("\"'“‘«([{¿¡`*").rstrip("\"'”’»()[]{}?!.:؟`*") for word in typed)
    words = [re.sub(r"['’]s$", "", word) for word in bare if WORD.search(word)]
    meaningless = stop_words_among(words)
    return [word for word in words if word not in meaningless]


def stop_words_among(words: Sequence[str]) -> set[str]:
    """The stop words of the language that has most of them here: "die" is one only in a German question."""
    # Capitals mark a keyword or an acronym, as in `WHERE` or `IT`, unless the whole question is shouted.
    shouted = " ".join(words).isupper()
    ordinary = {word: fold(word) for word in words if shouted or len(word) == 1 or not word.isupper()}
    found = [{word for word in ordinary if ordinary[word] in listed} for listed in _stop_lists()]
    english, most = found[0], max(found, key=len)
    # One stray word does not make a language: `os` and `comment` are also things to ask about.
    return most if len(most) > 1 or not "".join(words).isascii() else english


@cache
def _stop_lists() -> list[set[str]]:
    return [set(map(fold, listed.split())) for listed in STOP_WORDS.values()]


def without_unspaced_stop_words(question: str) -> str:
    return _UNSPACED_STOP_WORD.sub(" ", question)


def fold(word: str) -> str:
    """The spelling to compare by: no case, accents, width forms or possessive."""
    if not word.isascii():
        bare = _ACCENT.sub("", unicodedata.normalize("NFKD", word))
        word = unicodedata.normalize("NFC", bare).replace("’", "'")
    return word.casefold().removesuffix("'s")


def name_parts(word: str) -> list[str]:
    """The words inside `max_wal_size`, `TaskGroup` or `--dry-run`."""
    return [part for part in _NAME_JOINT.split(word) if part]


def is_unspaced(word: str) -> bool:
    """Whether `word` is really a run of words, in a script that does not part them."""
    return bool(_UNSPACED.match(word))


def pieces(run: str) -> list[str]:
    """Overlapping pieces that stand in for the words of an unspaced run."""
    sizes = (1, 2) if _IDEOGRAPH.match(run) else (min(4, len(run)),)
    return [run[at : at + size] for size in sizes for at in range(len(run) - size + 1)]


def sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The ranges of the sentences in `text[start:end]`, each with the white space after it."""
    for boundary in _SENTENCE_END.finditer(text, start, end):
        yield start, boundary.end()
        start = boundary.end()
    if start < end:
        yield start, end
