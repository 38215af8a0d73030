"""Baselines for the scorers' --func option."""


def trafilatura(html: str, url: str) -> str:
    from trafilatura import extract

    return (
        extract(
            html,
            url=url,
            output_format="markdown",
            include_links=True,
            include_tables=True,
            include_formatting=True,
            include_comments=False,
        )
        or ""
    )


def truncate(markdown: str, query: str, limit: int) -> str:
    return markdown[:limit]
