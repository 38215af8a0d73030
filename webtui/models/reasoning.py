"""Taking a model's reasoning out of its text, where a server with no parser for it leaves it."""

import re

_CODE_OR_TAG = re.compile(r"```.*?```|`[^`\n]+`|(</?think(?:ing)?>)", re.DOTALL)
_CLOSING = re.compile(r"</think(?:ing)?>")


def without_reasoning(text: str) -> str:
    """Tags in code are left alone, since an answer may be about them."""
    kept: list[str] = []
    start = position = 0
    while "think" in text and (found := _CODE_OR_TAG.search(text, position)):
        position = found.end()
        if not found[1]:
            continue
        if found[1].startswith("</"):  # the chat template wrote the opening tag
            kept, start = [], position
        elif closing := _CLOSING.search(text, position):
            kept.append(text[start : found.start()])
            start = position = closing.end()
        else:
            # Unclosed at the start of a line, it is still thinking. Within a sentence it is a word.
            if not text[start : found.start()].rpartition("\n")[2].strip():
                text = text[: found.start()]
            break
    return "".join([*kept, text[start:]]).lstrip()
