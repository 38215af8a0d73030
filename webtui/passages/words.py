"""Cutting text into words and sentences, in any script."""

import re
import unicodedata
from collections.abc import Iterator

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

STOP_WORDS = frozenset(
    """
    a about am an and any anything are aren't as at be been being but by can can't cannot could did didn't do
    does doesn't doing don't for from had has have having he her his how i i'd i'm i've if in into is isn't it
    its just me mean means much my of on or our please really she should so some something tell than that the
    their them then there these they this those to too us very want was wasn't we were what when where whether
    which who whom whose why will with won't would you your
    """.split()  # noqa: SIM905
)


def query_words(query: str) -> list[str]:
    """The meaningful words of a question, as typed and in order. Names such as `os.getcwd` stay whole."""
    typed = (piece.lstrip("\"'“‘«([{¿¡`*") for piece in re.split(r"[\s,;，、。？！]+", query))
    trimmed = (re.sub(r"['’]s$", "", piece.rstrip("\"'”’»()[]{}?!.:؟`*")) for piece in typed)
    return [word for word in trimmed if WORD.search(word) and not is_stop_word(word)]


def is_stop_word(word: str) -> bool:
    """Capitals mark a keyword or an acronym, as in `WHERE` or `IT`."""
    return fold(word) in STOP_WORDS and not (word.isupper() and len(word) > 1)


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
    sizes = (1, 2) if _IDEOGRAPH.match(run) else (min(3, len(run)),)
    return [run[at : at + size] for size in sizes for at in range(len(run) - size + 1)]


def sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The ranges of the sentences in `text[start:end]`, each with the white space after it."""
    for boundary in _SENTENCE_END.finditer(text, start, end):
        yield start, boundary.end()
        start = boundary.end()
    if start < end:
        yield start, end
