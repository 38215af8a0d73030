"""Small real PDFs, written by hand so that tests need no library to make them."""


def make_pdf(pages: list[str], *, title: str = "", encrypted: bool = False) -> bytes:
    """A PDF with one page for each text. An empty text gives a page like a scan's: ink, but no text.

    A tab moves on to the next column.
    """
    page_ids = range(5, 5 + 2 * len(pages), 2)
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{' '.join(f'{n} 0 R' for n in page_ids)}] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        f"<< /Title {_string(title)} >>",
    ]
    for page_id, text in zip(page_ids, pages, strict=True):
        drawing = _drawing(text)
        # The page grows with its text, because what falls outside a page is not read.
        width = max(612, 144 + 250 * text.split("\n")[0].count("\t") + 12 * max(map(len, text.split("\n"))))
        bottom = min(0, 648 - 14 * text.count("\n"))
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 {bottom} {width} 792] /Contents {page_id + 1} 0 R"
            " /Resources << /Font << /F1 3 0 R >> >> >>",
            f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream",
        ]

    body = "%PDF-1.4\n"
    index = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    # No password matches these digests, so a reader must ask for one.
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {lock if encrypted else ''} >>\n"
    return f"{body}{index}{trailer}startxref\n{len(body)}\n%%EOF\n".encode("cp1252")


def _drawing(text: str) -> str:
    if not text:
        return "72 72 468 648 re f"
    pieces = [
        f"1 0 0 1 {72 + 250 * column} {720 - 14 * row} Tm {_string(piece)} Tj"
        for row, line in enumerate(text.split("\n"))
        for column, piece in enumerate(line.split("\t"))
    ]
    return f"BT /F1 12 Tf {' '.join(pieces)} ET"


def _string(text: str) -> str:
    return f"<{text.encode('cp1252').hex()}>"
