"""What form of answer an English question asks for."""

import re

_STEPS = re.compile(
    r"^\W*(?:how (?:do|can|should|would) (?:i|you|we|one)|how to)\b|\b(?:steps|step[ -]by[ -]step|instructions|procedure)\b",
    re.IGNORECASE,
)
_LIST = re.compile(
    r"^\W*(?:(?:please )?(?:list|enumerate|name)\b|what are (?:the|some|all)\b|which are\b)"
    r"|\b(?:(?<!the )best|the best(?: [\w-]+){0,3} \w+s|top \d+|ways|tips|ideas|examples|(?:types|kinds|list) of|things to"
    r"|reasons|signs|symptoms|alternatives|mistakes|checklist|benefits|stages|rules)\b",
    re.IGNORECASE,
)
_ONE_ITEM = re.compile(
    r"\b(?:(?:step|tip|rule|number|no\.|#) ?\d|(?:first|second|third|fourth|fifth|last|next|final) (?:step|thing|one))",
    re.IGNORECASE,
)
_COMPARISONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:between|compare|comparing|comparison of) (.+?) (?:and|with|to|vs\.?) (.+)",
        r"(.+?) (?:vs\.?|versus|compared? (?:to|with)|differs? from|different from|(?:better|worse|\w{3,}er) than) (.+)",
        r"(.+?) or (.+)",
    )
]


def wants_steps(question: str) -> bool:
    return bool(_STEPS.search(question)) and not _ONE_ITEM.search(question)


def wants_list(question: str) -> bool:
    return bool(_LIST.search(question)) and not _ONE_ITEM.search(question)


def sides(question: str) -> tuple[str, str] | None:
    """The words before and after the point where a comparison turns."""
    found = next(filter(None, (pattern.search(question[:300]) for pattern in _COMPARISONS)), None)
    return (found[1], found[2]) if found else None
