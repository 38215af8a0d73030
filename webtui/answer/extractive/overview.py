"""Answers about a whole page: its summary, or every item of one kind that it names."""

from collections.abc import Sequence

from webtui.answer.question import Question
from webtui.core.answer import Answer, Source


def overview(question: Question, sources: Sequence[Source]) -> Answer | None:
    return None
