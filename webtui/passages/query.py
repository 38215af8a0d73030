"""What a question asks for, and how closely each word of a page matches it."""

from collections import defaultdict
from functools import lru_cache

import Stemmer

from webtui.passages.words import WORD, fold, is_stop_word, is_unspaced, name_parts, pieces

# How closely a word matches a term of the query.
SAME = 1.0
PART = 0.8
ALIKE = 0.5

_MAX_TERMS = 200
_LONGEST_WORD = 64

Match = tuple[int, float]
"""The number of a term, and how closely it was matched."""


class Query:
    """The terms of a question: word stems, or pieces of text in scripts without spaces."""

    def __init__(self, question: str) -> None:
        self._stem = Stemmer.Stemmer("english", 0).stemWord
        self._numbers: dict[str, int] = {}
        self._by_gram: dict[str, list[int]] = defaultdict(list)
        self._gram_counts: dict[int, int] = {}
        self.words: list[str] = []
        self.weights: list[float] = []
        self.matches = lru_cache(maxsize=50_000)(self._matches)

        words = WORD.findall(question)
        for word in [word for word in words if not is_stop_word(word)] or words:
            if is_unspaced(word):
                for piece in pieces(fold(word)):
                    self._add(piece, 1.0)
                continue
            self._add(fold(word), 1.0)
            if len(parts := name_parts(word)) > 1 or word.startswith("--"):
                for part in parts:
                    self._add(fold(part), 0.5 / len(parts))

    def _add(self, word: str, weight: float) -> None:
        term = word if is_unspaced(word) else self._stem(word)
        if term in self._numbers or len(self.words) == _MAX_TERMS:
            return
        number = self._numbers[term] = len(self.words)
        self.words.append(word)
        self.weights.append(weight)
        if len(term) >= 4 and weight == 1:
            self._gram_counts[number] = len(grams := _grams(term))
            for gram in grams:
                self._by_gram[gram].append(number)

    def _matches(self, word: str) -> tuple[Match, ...]:
        folded = fold(word)
        if is_unspaced(word):
            return tuple((self._numbers[piece], SAME) for piece in pieces(folded) if piece in self._numbers)
        if len(word) > _LONGEST_WORD:
            return ((self._numbers[folded], SAME),) if folded in self._numbers else ()
        found: dict[int, float] = {}
        shared = [number for gram in _grams(folded) for number in self._by_gram.get(gram, ())]
        for number in set(shared):
            if shared.count(number) >= 0.6 * self._gram_counts[number]:
                found[number] = ALIKE
        for spelling, closeness in (*((fold(part), PART) for part in name_parts(word)), (folded, SAME)):
            if (term := self._stem(spelling)) in self._numbers:
                found[self._numbers[term]] = closeness
        return tuple(found.items())


def _grams(word: str) -> set[str]:
    return {word[at : at + 3] for at in range(len(word) - 2)}
