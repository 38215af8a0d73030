from itertools import pairwise
from random import Random

import pytest

from tests.passages.random_pages import random_page, random_query
from webtui.core.page import Document
from webtui.passages.cutting import cut
from webtui.passages.reading import read

SEEDS = range(100)


@pytest.mark.parametrize("verbatim", [False, True])
def test_selection_keeps_its_limit_and_adds_only_gap_marks(verbatim):
    for seed in SEEDS:
        random = Random(seed)
        page, limit = random_page(random, broken=seed % 2 == 1), random.choice([0, 1, 30, 200, 1000, 8000])
        document = Document("", "", page, "text/markdown", verbatim)
        reading = read(document, "selective", random_query(random), limit=limit)

        assert len(reading.text) <= limit, seed
        edges = [edge for span in reading.spans for edge in span]
        assert all(before < after for before, after in pairwise(edges)), seed
        kept = " ".join(page[start:end] for start, end in reading.spans)
        assert reading.text.replace("[…]", "").split() == kept.split(), seed


@pytest.mark.parametrize("verbatim", [False, True])
def test_every_word_is_in_some_passage_or_its_context(verbatim):
    for seed in SEEDS:
        page = random_page(Random(seed), broken=seed % 2 == 1)
        left = list(page)
        for passage in cut(page, verbatim).passages:
            for start, end in (passage.span, *passage.frame, *(label.span for label in passage.labels)):
                left[start:end] = " " * (end - start)
        assert not any(map(str.isalnum, left)), seed
