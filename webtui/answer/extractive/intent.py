"""Whether an English question asks for steps or for a list."""

import re

_STEPS = re.compile(
    r"^\W*(?:how (?:do|can|should|would) (?:i|you|we|one)|how to)\b"
    r"|\b(?:steps|step[ -]by[ -]step|instructions|procedure)\b",
    re.IGNORECASE,
)
_LIST = re.compile(
    r"^\W*(?:(?:please )?(?:list|enumerate|name)\b|what are (?:the|some|all)\b|which are\b)"
    r"|\b(?:best(?! (?:way|time)\b)|top \d+|ways|tips|ideas|examples|(?:types|kinds|list) of|things to"
    r"|reasons|signs|symptoms|alternatives|mistakes|checklist|benefits|stages|rules)\b",
    re.IGNORECASE,
)
_ONE_ITEM = re.compile(
    r"\b(?:(?:step|tip|rule|number|no\.) ?#?\d"
    r"|(?:first|second|third|fourth|fifth|last|next|final) (?:step|thing|one))",
    re.IGNORECASE,
)
_FACT = re.compile(
    r"\W*(?:what(?: is|'s| does)|why|when|who|where|is|does|can|how (?:long|much|many|often))\b",
    re.IGNORECASE,
)
_ADVICE = re.compile(r"\b(?:tips|ways|methods|checklist|tutorial)\b", re.IGNORECASE)
_COUNT = re.compile(r"(?:the )?\d{1,3} \w", re.IGNORECASE)


def wants_steps(question: str) -> bool:
    return bool(_STEPS.search(question)) and not _ONE_ITEM.search(question)


def wants_list(question: str) -> bool:
    return bool(_LIST.search(question)) and not _ONE_ITEM.search(question)


def asks_for_a_fact(question: str) -> bool:
    return bool(_FACT.match(question))


def promises_items(heading: str) -> bool:
    return wants_steps(heading) or wants_list(heading) or bool(_COUNT.match(heading))


def is_about_doing(heading: str) -> bool:
    """Whether a section holds steps or tips, as against things to buy."""
    return wants_steps(heading) or bool(_ADVICE.search(heading))
