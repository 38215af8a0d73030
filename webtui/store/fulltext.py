"""Text as FTS5 indexes it, and words as FTS5 searches for them, in any script."""

import re
from collections.abc import Iterable

# Thai, Lao, Burmese, Khmer, Japanese, Chinese and Korean: spaces do not mark their words' ends.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
# These two are left for `re` to compile on first use, which takes 9 ms.
_UNSPACED_CHARACTER = f"[{_UNSPACED}]"
_UNSPACED_RUN = f"([{_UNSPACED}]+)"
_BETWEEN_WORDS = re.compile(r"""[\s\x00"(),:;*^]+""")
_BREAK = "\u200b"
MAX_TERMS = 40


def indexed(text: str) -> str:
    """Make each character of an unspaced script a token, with a break that does not show."""
    return text if text.isascii() else re.sub(_UNSPACED_CHARACTER, f"{_BREAK}\\g<0>{_BREAK}", text)


def shown(text: str) -> str:
    return text.replace(_BREAK, "")


def terms(words: Iterable[str]) -> list[str]:
    """Each word as a quoted phrase, so that quotes, hyphens and operators are only text."""
    found: list[str] = []
    for part in (
        part for word in _BETWEEN_WORDS.split(" ".join(words)) for part in re.split(_UNSPACED_RUN, word)
    ):
        if re.fullmatch(_UNSPACED_RUN, part):
            size = 3 if part < "\u3000" else 2
            found += [f'"{" ".join(part[i : i + size])}"' for i in range(max(len(part) - size + 1, 1))]
        elif len(part) > 5 and not part.isascii() and part.isalpha():
            found.append(f'"{part[:-2]}"*')  # the index stems only English; a prefix stands in
        elif any(map(str.isalnum, part)):
            found.append(f'"{part}"')
    return list(dict.fromkeys(found))[:MAX_TERMS]
