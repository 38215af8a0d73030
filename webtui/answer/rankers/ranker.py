"""What a ranker is given, and what it gives back."""

from typing import Literal, NamedTuple, Protocol

from webtui.passages.gathering import Gathered
from webtui.passages.ranking import Candidate


class Match(NamedTuple):
    candidate: Candidate
    strength: float
    """1 for the best passage. Below 0, it is too much weaker to be shown unasked."""


class Ranking(NamedTuple):
    gathered: Gathered
    best_first: list[Match]
    confident: bool
    """Whether the best passages are likely to answer the question."""
    by: Literal["meaning", "words"]


class Ranker(Protocol):
    async def rank(self, gathered: Gathered) -> Ranking | None:
        """None leaves this question to the next ranker."""
