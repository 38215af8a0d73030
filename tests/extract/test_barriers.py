import pytest

from webtui.core.errors import Unreadable
from webtui.extract.convert import to_document

SCRIPT = "<script src=/app.js></script>"
LOGIN_FORM = "<form><label>Email <input></label><br><label>Password <input type=password></label></form>"
EXPLANATION = "<p>Sites do this to keep automated traffic away, and people find it tiresome.</p>"


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (f"<title>App</title><div id=root></div>{SCRIPT}", "needs JavaScript"),
        (f"<noscript>You need to enable JavaScript to run this app.</noscript>{SCRIPT}", "needs JavaScript"),
        (f"<div class=spinner>Loading…</div>{SCRIPT}", "needs JavaScript"),
        (
            f"<nav><a href=/>Home</a></nav><h1>Acme</h1><div id=app></div><footer>© Acme</footer>{SCRIPT}",
            "needs JavaScript",
        ),
        (f"<title>Just a moment...</title><h1>site.test</h1>{SCRIPT}", "bot check"),
        ("<h1>site.test</h1><p>Verifying you are human. This may take a few seconds.</p>", "bot check"),
        ("<p>Please complete the security check to continue.</p>", "bot check"),
        (f"<title>Sign in · Acme</title><h1>Welcome back</h1>{LOGIN_FORM}", "login"),
        (f"<title>Acme</title>{LOGIN_FORM}", "login"),
        ("<h1>Members</h1><p>You must be logged in to view this page.</p>", "login"),
        ("<p>Please <a href=/login>sign in</a> to continue.</p>", "login"),
        ("", "no text"),
        ("<html><body> <div></div> </body></html>", "no text"),
    ],
)
def test_barrier_is_unreadable_and_named(html: str, cause: str) -> None:
    with pytest.raises(Unreadable, match=cause):
        to_document(html.encode(), "text/html", "https://site.test/")


@pytest.mark.parametrize(
    "html",
    [
        "<p>Needle</p>",
        f"<h1>Needle</h1>{SCRIPT}",
        f"<p>Needle</p><div id=root></div>{SCRIPT}",
        f"<noscript>Please enable JavaScript for comments.</noscript><p>Needle</p>{SCRIPT}",
        f"<p>The Needle library requires JavaScript modules.</p>{SCRIPT}",
        '<p>Needle: some sites say "Verify you are human" or ask you to complete the security check.</p>',
        f"<title>Just a moment</title><h1>Needle</h1><p>Verify you are human.</p>{EXPLANATION * 20}{SCRIPT}",
        f"<header>{LOGIN_FORM}</header><main><p>Needle opens at nine.</p></main>",
        "<p>Needle opens at nine.</p><p>Log in to see your orders.</p>",
    ],
)
def test_short_page_or_article_about_barriers_is_read(html: str) -> None:
    assert "Needle" in to_document(html.encode(), "text/html", "https://site.test/").markdown
