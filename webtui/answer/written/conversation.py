"""The person's side of a prompt: the thread so far, the question, and the text that was piped in."""

from collections.abc import Sequence

from webtui.answer.written.fence import PIPED, fenced
from webtui.answer.written.material import fitted
from webtui.core.answer import LOCAL
from webtui.core.outcome import Outcome
from webtui.core.text import shorten
from webtui.models.context import chars_within, tokens_in
from webtui.models.messages import Message, ModelMessage, UserMessage

CONTEXT_CHARS = 24_000


def earlier_messages(turns: Sequence[Outcome], tokens: int) -> tuple[Message, ...]:
    """The latest questions and answers that fit, so that a long thread never overflows."""
    messages: tuple[Message, ...] = ()
    room = tokens = min(tokens, CONTEXT_CHARS // 3)
    for turn in reversed(turns):
        assert turn.answer
        listing = "\n".join(f"[{each.n}] {shorten(each.title, 100)} {each.url}" for each in turn.sources)
        # A local answer is the page's own text, which goes to a model only inside a fence.
        said = "(Answered with excerpts from these pages.)" if turn.answer.by == LOCAL else turn.answer.text
        said = (
            f"{fitted(said, tokens // 3)}\n\nSources of this answer:\n{fenced(fitted(listing, tokens // 6))}"
        )
        question = fitted(turn.question, tokens // 5)
        if (room := room - tokens_in(question + said) - 20) < 0:
            break
        messages = (UserMessage(question), ModelMessage(said), *messages)
    return messages


def piped(attachment: str, tokens: int) -> tuple[str, int]:
    """The text in its fence, and how many of its characters were left out. Logs end with their error."""
    left_out = 0
    if tokens_in(attachment) > tokens:
        head = chars_within(attachment, tokens // 4)
        tail = len(attachment) - chars_within(attachment[::-1], tokens - tokens // 4 - 20)
        left_out = tail - head
        attachment = f"{attachment[:head]}\n[…{left_out:,} characters left out]\n{attachment[tail:]}"
    return f"The user piped this in:\n{fenced(attachment, PIPED)}", left_out
