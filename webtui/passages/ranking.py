"""Ranking passages against a query, with BM25."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from webtui.passages.cutting import Passage
from webtui.passages.query import Query
from webtui.passages.words import WORD

_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")


class Ranked(NamedTuple):
    score: float
    page: int
    index: int  # type: ignore[assignment]
    coverage: float


def rank(query: Query, pages: Sequence[tuple[str, Sequence[Passage]]]) -> list[Ranked]:
    """The passages that match at all, best first."""
    rows = []
    seen: Counter[int] = Counter()
    for page, (text, passages) in enumerate(pages):
        for index, passage in enumerate(passages):
            spans = [
                (passage.start, passage.end),
                *((label.start, label.end) for label in passage.labels[-2:]),
            ]
            words = WORD.findall(_LINK_TARGET.sub("", " ".join(text[a:b] for a, b in spans)))
            counts: dict[int, float] = {}
            for word in words:
                for term, closeness in query.matches(word):
                    counts[term] = counts.get(term, 0) + closeness
            seen.update(counts.keys())
            rows.append((page, index, counts, len(words)))
    average = sum(row[3] for row in rows) / max(len(rows), 1)
    rarity = [
        w * math.log(1 + (len(rows) - seen[t] + 0.5) / (seen[t] + 0.5)) for t, w in enumerate(query.weights)
    ]
    ranked = [
        Ranked(
            sum(rarity[t] * n / (n + 0.6 + 0.6 * size / average) for t, n in counts.items()),
            page,
            index,
            sum(rarity[t] for t in counts) / sum(rarity),
        )
        for page, index, counts, size in rows
        if counts
    ]
    return sorted(ranked, key=lambda row: -row.score)
