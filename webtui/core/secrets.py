"""Keys and passwords, which must not come back out in a message, a query or a file."""

import os
import re

_SECRET_NAME = re.compile(r"(?:ANTHROPIC|OPENAI|TAVILY|BRAVE|GH|GITHUB|STACKEXCHANGE)_\w*(?:KEY|TOKEN)")


def secret(variable: str | None) -> str:
    return os.environ.get(variable or "", "").strip()


def without_secrets(text: str, variable: str | None = None) -> str:
    for name in os.environ:
        if (name == variable or _SECRET_NAME.fullmatch(name)) and len(value := secret(name)) >= 6:
            # An HTTP library that rejects a key quotes it as bytes.
            for spelling in (value, repr(value.encode(errors="replace"))[2:-1]):
                text = text.replace(spelling, f"${name}")
    return text


def without_credentials(text: str) -> str:
    """`text` with the user name and password taken out of each URL in it."""
    return re.sub(r"(?<=://)[^\s/?#]*@", "", text)
