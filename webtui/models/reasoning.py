"""Taking a model's reasoning out of its text, where a server with no parser for it leaves it."""

import re

_CODE_OR_TAG = re.compile(r"```.*?```|`[^`\n]+`|[\"“'][^\s\"”']{7,11}[\"”']|(</?think(?:ing)?>)", re.DOTALL)
_INSIDE_A_SENTENCE = re.compile(r"[^\s.!?] ?\Z")
_BETWEEN_WORDS = re.compile(r"\w </think(?:ing)?>(?: [a-z]|[.,])")
_CLOSING = re.compile(r"</think(?:ing)?>")


def without_reasoning(text: str) -> str:
    """An answer may be about these tags, so in code, in quotation marks or inside a sentence they stay."""
    kept: list[str] = []
    start = position = 0
    while "think" in text and (found := _CODE_OR_TAG.search(text, position)):
        position = found.end()
        if not found[1]:
            continue
        if found[1].startswith("</"):  # the chat template may have written the opening tag
            if not _BETWEEN_WORDS.match(text, max(found.start() - 2, 0)):
                kept, start = [], position
            continue
        closing = _CLOSING.search(text, position)
        position = closing.end() if closing else len(text)
        if not _INSIDE_A_SENTENCE.search(text, max(start, found.start() - 2), found.start()):
            kept.append(text[start : found.start()])
            start = position
    return "".join([*kept, text[start:]]).lstrip()
