"""Recognising a response that stands in front of the page instead of being it.

A barrier says little, and either says one of a few things or is built in one of a few ways. Both must hold,
so that a short page is still read, and so is an article about bot checks.
"""

import re

from selectolax.lexbor import LexborHTMLParser

from webtui.core.errors import Challenge, NeedsJavaScript, Unreadable
from webtui.core.markdown import without_markup
from webtui.core.text import one_line
from webtui.extract.dom.elements import opening_text
from webtui.extract.flat import FlatPage, TextBlock, class_words, names
from webtui.extract.stubs import phrases

_MAX_SIZE = 1000
_MAX_COOKIE_WALL = 6000
_MAX_OTHER_PROSE = 200
_MAX_APOLOGY = 450
_MAX_PLACEHOLDER = 60
_IN_BROWSER = "Open it in a browser, or look for another source."

_APP_ELEMENTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, main, #main"
_BUSY_ELEMENTS = "[aria-busy=true], [class*=skeleton], [class*=spinner], [class*=loading], [id*=loading]"
# Services put these only on the page that they send in place of the site's own.
_INTERSTITIAL = re.compile(
    r"_cf_chl_opt|cf-browser-verification|id=.?challenge-(?:form|running|stage|error)|px-captcha"
    r"|captcha-delivery\.com/(?:c|i|captcha|interstitial)|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI|xinfo)"
    r"|gokuProps|anubis_challenge|sucuri_cloudproxy_js|ddos-guard/js-challenge|/errors/validateCaptcha"
    r"|sec-if-cpt-container|/checkcaptcha|/orchestrate/(?:chl_page|jsch|managed)"
)
_CAPTCHAS = "[class*=captcha], [id*=captcha], .cf-turnstile, iframe[src*=captcha], form[action*=captcha]"
_FIELDS = "textarea:not([name*=captcha]), input[type=email], input[type=password], input[name*=mail], select"
_BUTTONS = "button, input[type=submit], input[type=button], [role=button], a[class*=btn], a[class*=button]"
_NOT_FOUND_MARKS = (
    "meta[name=prerender-status-code][content='404'], body.error404, body.page-404, body.template-404,"
    "link[rel=canonical][href$='/404'], link[rel=canonical][href$='/404.html'], "
    "#__next_error__ .next-error-h1"
)
_CONSENT_WORDS = names("cookie cookies consent gdpr cmp onetrust didomi cookiebot cookiewall")
_TITLE_PARTS = re.compile(r"\s[-–—·•»/]+\s|[|:：｜!！.,，。()\[\]…]|(?<=404)\W")
_BARE_NOSCRIPT = re.compile("<noscript>([^<]+)")
_LEGAL = re.compile(r"\[skip to .*|(?:©|copyright).*", re.IGNORECASE)
_SENTENCE_ENDS = tuple(".!?。！？")


def check_readable(tree: LexborHTMLParser, html: str, page: FlatPage, main: list[TextBlock]) -> None:
    """Raise `Unreadable` for a challenge, a wall, a "not found" page, a JavaScript shell, or nothing."""
    size = sum(block.size for block in main)
    if size > _MAX_COOKIE_WALL or any(block.kind == "code" for block in main):
        return
    if size <= _MAX_SIZE:
        if _is_challenge(tree, html, page, main):
            raise Challenge(
                "The site answered with a challenge (a bot check) instead of the page.", _IN_BROWSER
            )
        if _is_login_wall(tree, page, main):
            raise Unreadable("The site wants a login before it shows the page.", _IN_BROWSER)
    if _is_not_found(tree, page, main):
        raise Unreadable(
            "The site says that the page was not found, though it answered with a success status.",
            "Check the URL, or search for the page's title.",
        )
    if size <= _MAX_SIZE and not _has_frame_only(page) and _is_shell(tree, html, page, main):
        raise needs_javascript()
    if _is_cookie_wall(tree, page, main):
        raise Unreadable("The site showed a cookie consent wall instead of the page.", _IN_BROWSER)
    if _has_frame_only(page):
        addresses = ", ".join(frame.url for frame in page.frames[:5])
        raise Unreadable(
            f"The page has no text of its own, only frames: {addresses}", "Fetch a frame instead."
        )
    if not page.blocks:
        raise Unreadable("The site sent a page with no text.", _IN_BROWSER)


def needs_javascript() -> NeedsJavaScript:
    return NeedsJavaScript("The page needs JavaScript to show its content.", _IN_BROWSER)


def is_placeholder(block: TextBlock) -> bool:
    """Such as "Loading article..."."""
    if block.size > _MAX_PLACEHOLDER or block.linked:
        return False
    words = block.text.strip("*_ ")
    is_unfinished = words.endswith(("...", "…"))
    return bool(
        phrases.LOADING.search(words) if is_unfinished else phrases.LOADING.fullmatch(words.rstrip("."))
    )


def _has_frame_only(page: FlatPage) -> bool:
    return bool(page.frames) and not page.blocks


def _is_challenge(tree: LexborHTMLParser, html: str, page: FlatPage, main: list[TextBlock]) -> bool:
    if tree.css_first("article p") and not tree.css_first("script, form, iframe"):
        return False  # there is nothing to pass, so it only speaks of bot checks
    if phrases.CHALLENGE_TITLE.fullmatch(_TITLE_PARTS.split(page.title)[0].strip("? ")):
        return bool(tree.tags("script")) or _says_little(main)
    if _says_little_but(phrases.CHALLENGE, main) or _INTERSTITIAL.search(html):
        return True
    # A puzzle that guards no form guards the page.
    puzzles = [node for node in tree.css(_CAPTCHAS) if node.tag not in ("script", "style", "link")]
    puzzles = [node for node in puzzles if "grecaptcha-" not in (node.attributes.get("class") or "")]
    is_bare = _says_little(page.blocks, 2 * _MAX_OTHER_PROSE) and not any(
        block.kind == "row" for block in main
    )
    return bool(puzzles) and is_bare and not tree.css_first(_FIELDS)


def _is_login_wall(tree: LexborHTMLParser, page: FlatPage, main: list[TextBlock]) -> bool:
    if tree.css_first("input[type=password i]"):
        titles = [page.title, *(block.text for block in main if block.kind == "heading")]
        is_bare_form = not any(map(_is_sentence, main)) and not tree.css_first(
            "header form, nav form, aside form"
        )
        # An app may keep an unseen form for password managers.
        is_bare_form &= any(box.tag == "form" for box in page.boxes) or not (
            page.blocks or tree.css_first(_APP_ELEMENTS)
        )
        is_bare_form |= any(re.search(r"\bpassword\W*$", block.text, re.IGNORECASE) for block in main)
        if any(map(phrases.LOGIN_TITLE.search, titles)) or (is_bare_form and _says_little(main)):
            return True
    return _says_little_but(phrases.LOGIN_DEMAND, main) and not any(
        block.prose for block in main if not phrases.LOGIN_DEMAND.search(block.text)
    )


def _is_not_found(tree: LexborHTMLParser, page: FlatPage, main: list[TextBlock]) -> bool:
    if tree.css_first(_NOT_FOUND_MARKS):
        return True
    if not _says_little(main, _MAX_APOLOGY):
        return False
    opening = [without_markup(block.text) for block in main if block.linked < block.size][:3]
    if any(map(phrases.NOT_FOUND.search, opening)):
        return True
    # A page that explains the status has it in its address too.
    if re.search(r"404|not.?found", page.url, re.IGNORECASE) and not _says_little(
        main, _MAX_OTHER_PROSE // 2
    ):
        return False
    heading = next((block.text for block in main if block.kind == "heading"), "")
    # "404: what it means" goes on to say more. A title may add only the site's name.
    return any(
        parts
        and sum(not _says_not_found(part) for part in parts) <= allowed
        and any(map(_says_not_found, parts))
        for parts, allowed in (
            (_parts(page.title), int(not heading or _says_little(main))),
            (_parts(without_markup(heading)), int(_says_little(main, _MAX_OTHER_PROSE // 2))),
            (_parts(opening[0]) if opening else [], 0),
        )
    )


def _parts(title: str) -> list[str]:
    parts = (phrases.INTERJECTION.sub("", part).strip(" -–—") for part in _TITLE_PARTS.split(title[:200]))
    return list(filter(None, parts))


def _says_not_found(part: str) -> bool:
    return part == "404" or bool(phrases.NOT_FOUND_TITLE.fullmatch(part.removesuffix("404").strip()))


def _is_shell(tree: LexborHTMLParser, html: str, page: FlatPage, main: list[TextBlock]) -> bool:
    if not tree.tags("script"):
        return False
    # In any language, a <noscript> that names JavaScript asks for it.
    unscripted = {
        block.text
        for box in page.boxes
        if box.tag == "noscript"
        for block in page.blocks[box.start : box.end]
        if "javascript" in block.text.lower()
    }
    # The parser moves the text of a <noscript> in the head out into the body.
    unscripted.update(one_line(text) for text in _BARE_NOSCRIPT.findall(html) if "javascript" in text.lower())
    waiting = {opening_text(node) for node in tree.css(_BUSY_ELEMENTS) if node.tag not in ("html", "body")}

    def is_stand_in(block: TextBlock) -> bool:
        asks = block.size <= _MAX_OTHER_PROSE and phrases.ASKS_FOR_SCRIPTS.search(block.text)
        is_busy = block.size <= _MAX_PLACEHOLDER and block.text in waiting
        return bool(asks) or is_busy or block.text in unscripted or is_placeholder(block)

    def is_filler(block: TextBlock) -> bool:
        return is_stand_in(block) or bool(_LEGAL.fullmatch(block.text))

    apps = [opening_text(node) for node in tree.css(_APP_ELEMENTS)]
    has_empty_app = any(
        not text or (len(text) < _MAX_PLACEHOLDER and text.endswith(("...", "…"))) for text in apps
    )
    if has_empty_app or any(map(is_stand_in, page.blocks)):
        # A shell may come with a heading, a menu and a cookie notice, but with no sentence of its own.
        banner = _in_consent_boxes(page) if has_empty_app else set()
        return all(
            is_filler(block)
            or block.kind == "heading"
            or block.linked == block.size
            or block in banner
            or (has_empty_app and block.text in apps)
            for block in main
        )
    return all(map(is_filler, page.blocks))


def _is_cookie_wall(tree: LexborHTMLParser, page: FlatPage, main: list[TextBlock]) -> bool:
    """A request for consent, with a way to give it and nothing else to read."""
    about_cookies = [block for block in page.blocks if phrases.COOKIES.search(block.text)]
    banner = _in_consent_boxes(page)
    if not about_cookies and not banner:
        return False
    controls = [node.html or "" for node in tree.css(_BUTTONS)[:40]]
    controls += [block.text for block in page.blocks if block.linked == block.size < _MAX_PLACEHOLDER]
    controls += [form.attributes.get("action") or "" for form in tree.tags("form")]
    if not any(phrases.ACCEPT.search(control[:500]) for control in controls):
        return bool(banner) and len(banner) == len(page.blocks) and len(tree.tags("button")) > 1
    if banner:
        return not any(_is_sentence(block) for block in main if block not in banner)
    # With no box to tell the notice from the page, all that is said must be one short notice.
    sentences = [block for block in main if _is_sentence(block)]
    notice = sum(block.size for block in sentences if block in about_cookies)
    is_asking = tree.css_first(_BUTTONS) or sum(block.size for block in main) < _MAX_APOLOGY
    is_article = tree.css_first("article p") or sum(block.kind == "heading" for block in main) > 2
    others = sum(block.size for block in sentences) - notice
    # What comes before the first word of cookies is the page's own.
    opens_with_it = bool(sentences) and any(
        block in about_cookies for block in main[: main.index(sentences[0]) + 1]
    )
    return bool(is_asking) and not is_article and opens_with_it and others <= notice


def _in_consent_boxes(page: FlatPage) -> set[TextBlock]:
    """The blocks in elements that are named for consent, but for a policy's own text."""
    inside: set[TextBlock] = set()
    end = 0
    for box in page.boxes[1:]:
        words = {word for name in (box.id, *box.classes.split()) for word in class_words(name)}
        is_named = not _CONSENT_WORDS.isdisjoint(words) and "policy" not in words and box.tag != "article"
        blocks = (
            page.blocks[box.start : box.end]
            if box.start >= end and (is_named or "dialog" in box.role)
            else []
        )
        if blocks and (is_named or any(phrases.COOKIES.search(block.text) for block in blocks)):
            inside.update(blocks)
            end = box.end
    return inside


def _is_sentence(block: TextBlock) -> bool:
    is_own = block.linked * 2 < block.size and block.kind != "heading" and not _LEGAL.fullmatch(block.text)
    return is_own and bool(
        block.prose
        or block.inside
        or block.text.rstrip("*").endswith(_SENTENCE_ENDS)
        or re.search(r"\d", block.text)
    )


def _says_little(blocks: list[TextBlock], most: int = _MAX_OTHER_PROSE) -> bool:
    return sum(block.prose for block in blocks) <= most


def _says_little_but(phrase: re.Pattern[str], blocks: list[TextBlock]) -> bool:
    others = [block for block in blocks if not phrase.search(block.text)]
    return len(others) < len(blocks) and _says_little(others)
