"""Recognising a response that stands in front of the page instead of being it.

A barrier says little, and says one of a few things. Both must hold, so that a short page is still read, and
so is an article about bot checks.
"""

import re

from webtui.core.errors import Challenge, NeedsJavaScript, Unreadable
from webtui.extract.flat import FlatPage, TextBlock

_MAX_SIZE = 1000
_MAX_OTHER_PROSE = 200
_IN_BROWSER = "Open it in a browser, or look for another source."

# A barrier speaks to the visitor, so its demand opens a sentence. An article quotes it, or reports it.
_SENTENCE_START = r"(?:^\**|[.!] )(?:please |sorry, )?"
_BOT_CHECK_TITLE = re.compile(
    r"(?:just a moment|one moment,? please|attention required|security checkpoint|client challenge"
    r"|robot (?:check|or human)|are you (?:a )?(?:robot|human)|(?:human|bot) verification"
    r"|pardon our interruption|making sure you.re not a bot)[.…!?]*(?: [|–-] .*)?",
    re.IGNORECASE,
)
_BOT_CHECK = re.compile(
    _SENTENCE_START + r"(?:(?:we (?:just )?need to )?(?:verify(?:ing)?|confirm|prove|make sure) (?:that )?"
    r"you(?: are|.re) (?:not )?(?:a )?(?:human|robot|bot)|checking (?:your browser|if the site connection)"
    r"|our systems have detected unusual traffic|enable (?:javascript and cookies|js and disable any ad)"
    r"|(?:complete|solve) (?:the|this) (?:security check|captcha)|press (?:&|and) hold to confirm"
    r"|you(?: have|.ve) been blocked|request unsuccessful\. incapsula)",
    re.IGNORECASE,
)
_LOGIN_TITLE = re.compile(
    r"(?:^|[|·–-] )(?:log|sign)[ -]?(?:in|on)(?:$| [|·–-]| to | required)", re.IGNORECASE
)
_LOGIN_DEMAND = re.compile(
    _SENTENCE_START + r"(?:you (?:must|need to) (?:be )?)?\[?(?:log|sign)(?:g?ed)? ?in(?:\]\(\S+\))?"
    r"(?: or [\w ]{1,20})? to (?:continue|(?:view|read|see|access) this)",
    re.IGNORECASE,
)
_NEEDS_SCRIPTS = re.compile(
    r"(?:enable|turn on|activate|(?:app|application|site|page) (?:requires|needs)|without) javascript"
    r"|javascript (?:is |must be |needs to be )(?:required|disabled|enabled|not (?:available|enabled))",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\W*(?:loading|please wait|redirecting)\W*|\[skip to .*|(?:©|copyright).*", re.IGNORECASE
)


def check_readable(page: FlatPage, main: list[TextBlock]) -> None:
    """Raise `Unreadable` if the page is only a bot check, a login wall, a JavaScript shell, or nothing."""
    if sum(block.size for block in main) > _MAX_SIZE or any(block.kind == "code" for block in main):
        return
    if _is_bot_check(page, main):
        raise Challenge("The site answered with a challenge (a bot check) instead of the page.", _IN_BROWSER)
    if _is_login_wall(page, main):
        raise Unreadable("The site wants a login before it shows the page.", _IN_BROWSER)
    if _is_shell(page, main):
        raise NeedsJavaScript("The page needs JavaScript to show its content.", _IN_BROWSER)
    if not page.blocks:
        raise Unreadable("The site sent a page with no text.", _IN_BROWSER)


def _is_bot_check(page: FlatPage, main: list[TextBlock]) -> bool:
    if _BOT_CHECK_TITLE.fullmatch(page.title):
        return page.has_scripts or _says_little(main)
    return _says_little_but(_BOT_CHECK, main)


def _is_login_wall(page: FlatPage, main: list[TextBlock]) -> bool:
    if page.asks_for_password:
        titles = [page.title, *(block.text for block in main if block.kind == "heading")]
        is_bare_form = not main or any(
            re.search(r"\bpassword\W*$", block.text, re.IGNORECASE) for block in main
        )
        if any(map(_LOGIN_TITLE.search, titles)) or (is_bare_form and _says_little(main)):
            return True
    return _says_little_but(_LOGIN_DEMAND, main) and not any(
        block.prose for block in main if not _LOGIN_DEMAND.search(block.text)
    )


def _is_shell(page: FlatPage, main: list[TextBlock]) -> bool:
    if not page.has_scripts:
        return False
    if page.has_empty_app or any(map(_asks_for_scripts, page.blocks)):
        # A shell may come with a heading and a menu, but with no sentence of its own.
        return all(
            _is_filler(block) or block.kind == "heading" or block.linked == block.size for block in main
        )
    return all(map(_is_filler, page.blocks))


def _asks_for_scripts(block: TextBlock) -> bool:
    return block.size <= _MAX_OTHER_PROSE and bool(_NEEDS_SCRIPTS.search(block.text))


def _is_filler(block: TextBlock) -> bool:
    return _asks_for_scripts(block) or bool(_PLACEHOLDER.fullmatch(block.text))


def _says_little(blocks: list[TextBlock]) -> bool:
    return sum(block.prose for block in blocks) <= _MAX_OTHER_PROSE


def _says_little_but(phrase: re.Pattern[str], blocks: list[TextBlock]) -> bool:
    others = [block for block in blocks if not phrase.search(block.text)]
    return len(others) < len(blocks) and _says_little(others)
