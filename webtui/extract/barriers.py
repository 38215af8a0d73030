"""Recognising a response that stands in front of the page instead of being it.

A barrier says little, and says one of a few things. Both must hold, so that a short page is still read, and
so is an article about bot checks.
"""

import re

from webtui.core.errors import Unreadable
from webtui.extract.blocks import Page

_MAX_SIZE = 700
_MAX_OTHER_PROSE = 200

_BOT_CHECK_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|attention required|access denied|security check(?:point)?|client challenge"
    r"|robot (?:check|or human)|are you (?:a )?(?:robot|human)|(?:human|bot) verification|pardon our interruption"
    r"|making sure you.re not a bot)[.…!?]*(?: [|–-] .*)?",
    re.IGNORECASE,
)
_BOT_CHECK = re.compile(
    r"(?:verif\w+|confirm|prove|sure) (?:that )?you(?: are|.re) (?:a |not a )?(?:human|robot|bot)"
    r"|checking (?:your browser|if the site connection)|unusual traffic from your|enable javascript and cookies"
    r"|(?:complete|solve) (?:the|this) (?:security check|captcha|challenge)|press (?:&|and) hold to confirm"
    r"|you(?: have|.ve) been blocked|think you (?:are|were) a bot|security of your connection"
    r"|request unsuccessful\. incapsula|disable any ad ?blocker",
    re.IGNORECASE,
)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|activate|requires?|needs?|without) (?:javascript|js)\b"
    r"|javascript (?:is |must be |needs to be )?(?:required|disabled|enabled|not (?:available|enabled))",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"\W*(?:loading|please wait|redirecting|skip to)\b.{0,30}", re.IGNORECASE)
_LOGIN_TITLE = re.compile(r"(?:^|[|·–-] )(?:log|sign)[ -]?(?:in|on)(?:$| [|·–-]| to )", re.IGNORECASE)
_LOGIN_DEMAND = re.compile(
    r"^\W*(?:please )?(?:log|sign) ?in(?: or \w+(?: up)?)? to (?:continue|view|read|see|access)"
    r"|you (?:must|need to) (?:be )?(?:log|sign)(?:ged|ed)? ?in to (?:continue|view|read|see|access)",
    re.IGNORECASE,
)
_IN_BROWSER = "Open it in a browser, or look for another source."


def check_readable(page: Page, chosen: list[int]) -> None:
    """Raise `Unreadable` if the blocks at `chosen` are a bot check, a login wall, a JavaScript shell or nothing."""
    blocks = [page.blocks[index] for index in chosen]
    if sum(block.size for block in blocks) > _MAX_SIZE or any(
        block.kind in ("code", "row") for block in blocks
    ):
        return

    def says_little_but(phrase: re.Pattern[str]) -> bool:
        others = [block for block in blocks if not phrase.search(block.text)]
        return len(others) < len(blocks) and sum(block.prose for block in others) <= _MAX_OTHER_PROSE

    if _BOT_CHECK_TITLE.fullmatch(page.title) or says_little_but(_BOT_CHECK):
        raise Unreadable("The site answered with a bot check instead of the page.", _IN_BROWSER)

    has_prose = sum(block.prose for block in blocks) > _MAX_OTHER_PROSE
    has_login_form = page.asks_for_password and (not has_prose or _LOGIN_TITLE.search(page.title))
    if has_login_form or says_little_but(_LOGIN_DEMAND):
        raise Unreadable("The site wants a login before it shows the page.", _IN_BROWSER)

    content = [
        block
        for block in blocks
        if not (_NEEDS_SCRIPTS.search(block.text) or _PLACEHOLDER.fullmatch(block.text))
    ]
    if page.has_scripts and not any(block.size for block in content):
        raise Unreadable("The page needs JavaScript to show its content, and webtui runs none.", _IN_BROWSER)
    if not blocks:
        raise Unreadable("The site sent a page with no text.", _IN_BROWSER)
