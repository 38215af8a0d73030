from pathlib import Path

import pytest
from rich.style import Style

from webtui.tui.themes import Themes

BUILT_IN = Path(__file__).parents[2] / "themes"


def test_the_built_in_themes_pass_the_checks_that_a_users_must() -> None:
    themes = Themes(BUILT_IN)
    assert themes.problems == []
    assert set(themes.themes) == {"webtui-dark", "webtui-light", "webtui-high-contrast", "webtui-terminal"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[colors", "Expected ']'"),
        ('[colors]\nprimary = "blurple"', "colors.primary: 'blurple' should look like"),
        ("[reader]\nlink = 3", "reader.link: 3 should look like"),
        ('[reader]\nlnik = "red"', 'reader.lnik is not a key. Did you mean "link"?'),
        ('colors = "red"', "colors must be a table"),
        ('dark = "yes"', "dark must be true or false"),
    ],
)
def test_a_bad_theme_is_named_and_spoils_no_other(tmp_path: Path, text: str, message: str) -> None:
    (tmp_path / "bad.toml").write_text(text)
    (tmp_path / "good.toml").write_text('dark = false\n[reader]\nlink = "red"')
    themes = Themes(tmp_path)
    [problem] = themes.problems
    assert "bad.toml" in problem and message in problem
    assert themes.palette("good", Style()).style(("link",)) == Style.parse("red")
    assert themes.themes["good"].background == themes.themes["webtui-light"].background
