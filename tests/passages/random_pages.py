"""Seeded random markdown, well formed or not, for property tests."""

from random import Random

WORDS = ["cache", "limit", "retry", "socket", "max_size", "--force", "Größe", "超时设置", "the", "of", "42"]
_DEBRIS = [
    "```",
    "~~~",
    "# ",
    "\n",
    "\n\n",
    "    ",
    "- ",
    "> ",
    "|",
    "**",
    "[1]",
    "[1]: x",
    "\t",
    "`",
    "---",
    "\\",
]


def random_query(random: Random) -> str:
    return " ".join(random.sample(WORDS, random.randint(1, 3)))


def random_page(random: Random, broken: bool) -> str:
    def words(most: int) -> str:
        return " ".join(random.choices(WORDS, k=random.randint(1, most)))

    def several(line: str, most: int) -> str:
        return "\n".join(line.format(words(6), words(3)) for _ in range(random.randint(1, most)))

    makers = [
        lambda: f"{'#' * random.randint(1, 4)} {words(4)}",
        lambda: f"**{words(2)}**",
        lambda: " ".join(f"So {words(30)}." for _ in range(random.randint(1, 9))),
        lambda: f"See [{words(2)}](https://docs.test/a), *{words(2)}* and `{words(2)}`:",
        lambda: several("- {}\n  - {}", 20),
        lambda: several("> {} {}", 30),
        lambda: "| a | b |\n| --- | --- |\n" + several("| {} | {} |", 40),
        lambda: "```\n" + several("# {}\n\n  {}", 50) + "\n```",
    ]
    if broken:
        makers += [lambda: "".join(random.choices(_DEBRIS + WORDS, k=random.randint(1, 300)))] * 4
    return "\n\n".join(random.choice(makers)() for _ in range(random.randint(0, 14)))
