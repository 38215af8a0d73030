"""A documentation app on loopback: the docsify package, unpacked in the folder that WEBTUI_DOCSIFY names."""

import os
from pathlib import Path

INDEX = """<!doctype html><meta charset="utf-8"><title>Zelmora</title>
<link rel="stylesheet" href="/pure.css">
<div id="app"></div>
<script>window.$docsify = {name: "Zelmora", loadSidebar: true}</script>
<script src="/docsify.min.js"></script>"""
PAGES = {
    "/_sidebar.md": "- [Home](/)\n- [Limits](limits.md)",
    "/README.md": "# Zelmora\n\n"
    + "Zelmora keeps a pool of connections, and lends one to each request. " * 5
    + "\n\n## Install\n\n```sh\nzelmora init --pool 8\n```",
    "/limits.md": "# Limits\n\n| setting | default |\n|---|---|\n| pool size | 8 |\n| idle time | 90 s |\n\n"
    + "A request that finds the pool empty waits for a connection to come back. " * 4,
}


def serve_docsify(site):
    """Returns the app's URL."""
    package = Path(os.environ["WEBTUI_DOCSIFY"]) / "lib"
    site.serve("/docsify.min.js", (package / "docsify.min.js").read_bytes(), content_type="text/javascript")
    # The one theme that imports no font from the internet.
    site.serve("/pure.css", (package / "themes" / "pure.css").read_bytes(), content_type="text/css")
    for path, markdown in PAGES.items():
        site.serve(path, markdown, content_type="text/markdown")
    return site.serve("/", INDEX)
