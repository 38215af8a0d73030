"""How webtui names itself to servers."""

import re
from urllib.parse import quote

from webtui import __version__
from webtui.core.secrets import without_credentials

CONTACT_HINT = "Set fetch.contact to your email address or a URL of yours: it goes into the User-Agent."
_MAX_CONTACT_CHARS = 200
_ADDRESS_OR_URL = re.compile(r"[^\s@]@[^\s@]|https?://\S|\w\.[^\W\d]{2}", re.IGNORECASE)


def user_agent(contact: str | None = None) -> str:
    # A bracket would end the header's comment, and a line break the header.
    safe = quote(without_credentials((contact or "").strip()), safe=" !#$%&'*+,/:;<=>?@[]")
    about = "terminal research assistant; reads pages on a person's request"
    return f"webtui/{__version__} ({f'{safe}; ' if safe else ''}{about})"


def check_contact(text: str) -> None:
    """Raises ValueError, whose text says what is wrong. An empty contact is none."""
    contact = text.strip()
    if len(contact) > _MAX_CONTACT_CHARS or not contact.isprintable():
        raise ValueError(f"it must be one line of at most {_MAX_CONTACT_CHARS} characters")
    if contact and not _ADDRESS_OR_URL.search(contact):
        raise ValueError("it is neither an email address nor a URL")
