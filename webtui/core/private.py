"""Taking secrets, paths and user names out of text that was piped in."""

import getpass
import os
import re
from contextlib import suppress

from webtui.core.secrets import without_credentials, without_secrets

REMOVED = "[removed]"

_PLAINLY_SECRET = (
    r"(?:pass(?:word|wd|phrase)|secret|token|credentials?|(?:api|access|private|account|license)[ _-]?key)"
    r"(?:_\w{1,30})?"
)
_SECRET_WORD = rf"(?:{_PLAINLY_SECRET}|(?<![a-z])(?:pass|pwd|key|pat|sig|auth)|signature|session[_-]?id)"
_SECRET_VARIABLE = re.compile(rf"(?!PWD$).*{_SECRET_WORD}", re.IGNORECASE)
_VALUE = r"""(?:"[^"\n]{1,4096}"|'[^'\n]{1,4096}'|[^\s"',;&]+)"""
_NAMED = re.compile(
    rf"""(?P<name>{_SECRET_WORD})(?P<sign>(?:\\?["'])?[ \t]{{0,20}}(?:=>|[:=](?![:=]))[ \t]{{0,20}})"""
    rf"""(?P<value>{_VALUE})""",
    re.IGNORECASE,
)
_AFTER_A_LABEL = re.compile(
    rf"""( (?:authorization|cookie)["']?:[ \t]*+
      | ^[ \t]*+(?:export[ ])?[\w.-]{{0,40}}?{_PLAINLY_SECRET}(?:=|:[ ]++) ) .+
    | ( \bbearer[ ](?=\S{{8}}) | (?<!\S)--[\w-]{{0,30}}?{_SECRET_WORD}[ ](?!-) | \bidentified[ ]by[ ](?=["'])
      | {_PLAINLY_SECRET}[ ](?:is[ ])?(?=["']?(?=[\w+=-]{{0,40}}\d)[\w+=-]{{16}})
      | \bpassword[ ](?=["']) | (?<!\S)(?:-u|--user)[ ](?=[^\s:]{{1,100}}:)
      | \b(?:mysql\w{{0,10}}|mariadb)[ ][^\n]{{0,200}}?(?<!\S)-p | \bsshpass[ ]-p[ ]? ) {_VALUE}""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_BETWEEN_MARKS = re.compile(
    rf"(<\w{{0,30}}?{_PLAINLY_SECRET}>)[^<]{{1,4096}}(?=</)"
    r"|(://)[^\s/:@]{0,100}:[^\s/]{1,200}(?=@)",
    re.IGNORECASE,
)
_KNOWN_SHAPE = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?s:.*?)(?:-----END [A-Z ]{1,50}-----|\Z)"
    r"|(?<![\w-])(?:(?:sk|pk|rk|tvly|glpat|xox[a-z]|pypi|gh[pousr]|github_pat|hf|npm|whsec)[-_]"
    r"(?=[\w-]{0,60}[A-Z\d])[\w-]{16,}"
    r"|(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*)"
)
_LONG_WORD = re.compile(r"[A-Za-z\d+_=-]{24,}")
_LONG_HEX = re.compile(r"[\da-fA-F]{20,}")
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)")

# TCP/IP, a package, a missing header, and a choice between two words in a question.
_NO_PATH = (
    r"(?:[A-Z\d]{1,8}/[A-Z\d][A-Z\d.]{0,7}|@[\w-]+/[\w-]+|read/write"
    r"|(?<=error: )\w+/\w+\.h(?:pp)?(?=: No such)"
    r"|[\w+#-]+/[\w+#-]+(?=[^\n]{0,200}\?))(?![\w/\\]|\.\w)"
)
_PATH = re.compile(
    r"""(?<=")(?:[A-Za-z]:|~)?[\\/][^"\n]{1,1000}(?=")|(?<=')(?:[A-Za-z]:|~)?[\\/][^'\n]{1,1000}(?=')"""
    r"""|[A-Za-z]:\\(?:[^\\\n:*?"<>|]{1,100}\\)*+[^\s"']*"""
    r"""|(?:/(?:Users|home)/[^/\n]{1,60}/)[^\s"']*"""
    r"""|(?<![^\s"'`(\[<=‘“])"""
    rf"(?!{_NO_PATH})"
    r"""[^\s"'`(\[<=‘“\\/]*+[\\/][^\s"'`)\]>’”]+"""
)
# A name after the @ is a host. A digit starts a version, as in `react@18.2.0`.
_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:[\w.+-]++@[A-Za-z][\w.:~-]*+|(?:[\w.+-]++@)?\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b)"
)
_NAMED_USER = re.compile(
    r"""\b(user(?:name)?|role|login|owner|account)(?:["']?[ ]?[=:][ ]?[^\s,;]+"""
    r"""|[ ]["'`‘“][^\s"'`’”]{1,100}["'`’”](?:@\S+)?)"""
    r"|\b(for(?: invalid)? user|(?:password|publickey) for(?! user| invalid))[ ]\S+"
    r"|(?<!\S)\S+(?= is not in the sudoers)",
    re.IGNORECASE,
)
_HOME_OWNER = re.compile(r"[\\/](?:home|Users)[\\/]+([\w.-]{2,40})")
_SHARED_ACCOUNTS = {"root", "user", "admin", "runner", "node", "app", "ubuntu", "git", "postgres", "docker"}
_ALSO_IN_PROSE = ("token", "key", "auth", "signature", "pass")


def without_any_secret(text: str) -> str:
    """Without the values of secret variables, what is labelled as a secret, and what is shaped like one."""
    text = without_credentials(without_secrets(text))
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_VARIABLE.fullmatch(name):
            text = text.replace(value, REMOVED)
    text = _KNOWN_SHAPE.sub(REMOVED, text)
    text = _BETWEEN_MARKS.sub(lambda found: (found[1] or found[2]) + REMOVED, text)
    text = _AFTER_A_LABEL.sub(lambda found: (found[1] or found[2]) + REMOVED, text)
    text = _NAMED.sub(_without_value, text)
    return _LONG_WORD.sub(lambda word: REMOVED if _is_random(word[0]) else word[0], text)


def without_private_parts(text: str, context: str = "") -> str:
    """For a search service: also without paths, URLs, addresses and user names, be they only in `context`."""
    names = {*_HOME_OWNER.findall(text), *_HOME_OWNER.findall(context)}
    with suppress(KeyError, OSError):  # an account need not have a name
        names.add(getpass.getuser())
    text = _PATH.sub("", without_any_secret(text)).replace(REMOVED, "")
    text = _LONG_HEX.sub("", text)  # a hash finds nothing, and may be a key
    text = _ADDRESS.sub("", _NAMED_USER.sub(lambda found: found[1] or found[2] or "", text))
    for name in sorted(names - _SHARED_ACCOUNTS)[:100]:
        text = re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", "", text, flags=re.IGNORECASE)
    return text


def _without_value(found: re.Match[str]) -> str:
    # In "unexpected token: identifier" and "duplicate key: name" the word is part of a message.
    is_prose = found["sign"] == ": " and found["name"].lower() in _ALSO_IN_PROSE
    follows_a_word = re.fullmatch(r"\w ", found.string[max(found.start() - 2, 0) : found.start()])
    if is_prose and follows_a_word and (found["value"].isalpha() or len(found["value"]) < 8):
        return found[0]
    return found["name"] + found["sign"] + REMOVED


def _is_random(word: str) -> bool:
    """A key has digits and keeps changing between them and both cases. An identifier seldom does."""
    has_all_kinds = all(re.search(kind, word) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return has_all_kinds and len(_CHANGE_OF_KIND.findall(word)) > len(word) / 4
