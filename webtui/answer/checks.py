"""Checking a model's words against the pages. This checks wording, never truth."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial

from webtui.answer.inquiry import Inquiry
from webtui.answer.prose import BLOCK, Edit, edited, masked
from webtui.answer.wording import PageWording, Token, phrase, tokens
from webtui.background.threads import in_thread
from webtui.core.answer import Answer, Quote, Source
from webtui.core.page import Document
from webtui.core.text import clean, one_line
from webtui.core.url import Url, absolute_url, parse_url

NOT_ON_PAGE = "**(⚠ not on the page)**"
ONLY_IN_SNIPPET = "**(⚠ not on the page, only in a search snippet)**"
NO_SUCH_SOURCE = "**(⚠ no such source)**"
NOT_READ = "**(⚠ not read)**"
UNSEEN_LINK = "**(⚠ link not in any result or page)**"

_INSIDE = r"(?:[^\n\x01{0}]|\n(?!\s*\n))"  # a quotation may wrap, but ends with its paragraph
_QUOTATION = re.compile(
    "|".join(
        [
            *(rf"{a}({_INSIDE.format(a + b)}+){b}" for a, b in ("“”", "«»", "「」", "„“")),
            rf'(?<![A-Za-z0-9=])"(?=\S)({_INSIDE.format(chr(34))}+)"',
            # Single quotes are mostly apostrophes, so it takes three words between them.
            r"(?<![\w'])['‘](?=\w[^\s'’]*\s+[^\s'’]+\s+\S)((?:[^\n'’]|(?<=\w)['’](?=\w))+)['’](?!\w)",
            r"^ {0,3}> ?(?![\s*_]*[\"“«「„])([^\n\x01]+(?:\n {0,3}> ?[^\n\x01]+)*)",
        ]
    ),
    re.MULTILINE,
)
_CITATION = re.compile(r"(?<!\\)\[\^?(\d{1,4}(?:\s*[,;–-]\s*\d{1,4})*)\](?!\()")
_TRAILING_CITATIONS = re.compile(r"(?:\s*\[\d{1,4}\])*\s*$")
_LINK = re.compile(
    r"\]\(\s*<?((?:[^\s()<>]|\([^\s()]*\))+)>?(?:\s+\"[^\"\n]*\")?\s*\)"
    r"|<?(https?://(?:[^\s<>()\[\]\"\x01\x02]|\([^\s()]*\))*[\w/)=])>?"
)
_OWN_FOOTER = re.compile(
    r"^[#*_ ]*(?:Sources?|References|Citations)[*_]*(?::[*_]*(?: *(?:\[|<?http).*)?)? *"
    r"(?:\n\s*(?:[-*+\[]|\d+[.)]|<?http).*)*\s*\Z",
    re.MULTILINE | re.IGNORECASE,
)
_UNFINISHED = re.compile(r"\[[^\]\n]*(?:\](?:\([^)\n]*)?)?\Z|\S*\Z")
_OPENING_MARK = re.compile(r'[“«「„]|(?<![A-Za-z0-9=])"')
_ELLIPSIS = re.compile(r"\[?(?:…|\.\.\.)\]?")


class Checker:
    """Holds the words of the pages read so far, so that a stream can be checked piece by piece."""

    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._limit = inquiry.config.answer.max_quote_chars
        self._pages: dict[int, tuple[Document, PageWording]] = {}

    async def catch_up(self) -> None:
        """Call this after reading pages and before checking."""
        for n, source in self._inquiry.sources.items():
            document = source.reading.document if source.reading else None
            if document and (n not in self._pages or self._pages[n][0] is not document):
                self._pages[n] = document, await in_thread(partial(PageWording, document))

    def partial_text(self, text: str) -> str:
        """The beginning of an answer, less whatever cannot be checked until more has come."""
        text = clean(text)
        mask = masked(text)
        end = (
            unfinished.start()
            if (unfinished := _UNFINISHED.search(mask, max(len(mask) - 500, 0)))
            else len(mask)
        )
        closed = max((found.end() for found in _QUOTATION.finditer(mask, 0, end)), default=0)
        opening = _OPENING_MARK.search(mask, max(closed, mask.rfind("\n\n", 0, end)), end)
        return self._check(text[: opening.start() if opening else end])[0]

    def answer(self, text: str, by: str) -> Answer:
        """Check a finished answer, and put all that it cites in Sources."""
        text, quotes, cited = self._check(clean(text))
        sources = self._inquiry.sources
        self._inquiry.journal.list_sources(sources[n] for n in cited if n in sources)
        on_page = sum(quote.on_page for quote in quotes)
        self._inquiry.journal.trace(
            "checks", self._inquiry.journal.question, quotes=len(quotes), on_page=on_page
        )
        return Answer(text, by, tuple(quotes))

    def passed_on(self, text: str) -> str:
        """A reader's answer, as the main model may see it."""
        return self._check(clean(text))[0]

    def linked_results(self, text: str) -> list[Url]:
        """The search results that a text links to."""
        results = {parse_url(url).address for url in self._inquiry.journal.hits or ()}
        urls = (absolute_url(link[1] or link[2]) for link in _LINK.finditer(masked(text)))
        return [url for url in urls if url and url.address in results]

    def _check(self, text: str) -> tuple[str, list[Quote], set[int]]:
        mask = masked(text)
        if (footer := _OWN_FOOTER.search(mask)) and text[: footer.start()].strip():
            text, mask = text[: footer.start()], mask[: footer.start()]
        edits, quotes, cited = list(self._link_marks(mask)), [], set()
        for citation in _CITATION.finditer(mask):
            numbers = [int(number) for number in re.findall(r"\d+", citation[1])]
            if numbers != [0] or not mask[citation.start() - 1].isalnum():  # argv[0] is no citation
                cited.update(numbers)
                edits.append((*citation.span(), "".join(map(self._citation, numbers))))
        unquoted = _LINK.sub(lambda link: link[0] if link[2] else " " * len(link[0]), mask)
        for found in _QUOTATION.finditer(unquoted):
            if checked := self._quotation(text, mask, found):
                quotes.append(checked[0])
                edits += checked[1]
                mask = mask[: found.start()] + BLOCK * len(found[0]) + mask[found.end() :]
        for run in re.finditer(f"[^{BLOCK}]+", mask):
            edits += self._copied_runs(text, *run.span())
        return edited(text, edits).strip(), quotes, cited | {quote.source for quote in quotes if quote.source}

    def _citation(self, n: int) -> str:
        source = self._inquiry.sources.get(n)
        mark = NO_SUCH_SOURCE if not source else NOT_READ if source.status == "failed" else ""
        return f"[{n}] {mark}".strip()

    def _quotation(self, text: str, mask: str, found: re.Match[str]) -> tuple[Quote, list[Edit]] | None:
        start, end = found.span(found.lastindex or 0)
        citations = _TRAILING_CITATIONS.search(mask, max(start, end - 60), end)
        end = citations.start() if citations else end
        parts = [words for part in _ELLIPSIS.split(text[start:end]) if (words := _bare(tokens(part)))]
        if not parts:
            return None
        citation = _CITATION.search(mask[end:].partition("\n\n")[0][:200])
        cited = int(re.findall(r"\d+", citation[1])[0]) if citation else None
        edits: list[Edit] = []
        quoted = text[start:end]
        if len(quoted) > self._limit:
            kept = _cut(quoted, self._limit)
            edits.append((start + len(kept), end, "…"))
            quoted = kept + "…"
        quoted = one_line(re.sub(r"\n\s*>|[`*]", "", quoted))

        for n in sorted(self._pages, key=lambda n: n != cited):
            if (offset := self._pages[n][1].offset_of(parts)) is not None:
                if cited not in (n, None) and f"[{n}]" not in mask[end : end + 200]:
                    edits.append((found.end(), found.end(), f" (on [{n}])"))
                return Quote(quoted, n, True, offset), edits
        snippets = (phrase(tokens(hit.snippet)) for hit in (self._inquiry.journal.hits or {}).values())
        in_snippet = any(all(phrase(part) in snippet for part in parts) for snippet in snippets)
        edits.append((found.end(), found.end(), " " + (ONLY_IN_SNIPPET if in_snippet else NOT_ON_PAGE)))
        sources = self._inquiry.sources
        only = next(iter(sources)) if len(sources) == 1 else None
        return Quote(quoted, cited if cited in sources else only, False), edits

    def _copied_runs(self, text: str, start: int, end: int) -> Iterator[Edit]:
        """Cut each run of a page's own words that passes the limit outside quotation marks."""
        words = tokens(text[start:end])
        first = last = 0
        while first < len(words):
            while last < len(words) and words[last].end - words[first].start <= self._limit:
                last += 1
            if last == len(words):
                return
            # No run can hold four words that no page has, so most of a paraphrase is skipped in strides.
            tail = max(last - 3, first)
            if not self._on_a_page(words[tail : last + 1]):
                first = tail + 1
            elif not self._on_a_page(words[first : last + 1]):
                first += 1
            else:
                stop = bisect_left(
                    range(len(words)), True, lo=last, key=lambda i: not self._on_a_page(words[first : i + 1])
                )
                run_start, run_end = start + words[first].start, start + words[stop - 1].end
                kept = _cut(text[run_start:run_end], self._limit)
                closing = re.match(r"[`*]*(?:\]\([^()\s]*\))?", text[run_end:])
                yield run_start + len(kept), run_end + (closing.end() if closing else 0), "…"
                first = stop
            last = max(last, first)

    def _on_a_page(self, words: list[Token]) -> bool:
        return any(page.holds(words) for _, page in self._pages.values())

    def _link_marks(self, mask: str) -> Iterator[Edit]:
        for link in _LINK.finditer(mask):
            if not self._was_seen(link[1] or link[2]):
                yield link.end(), link.end(), f" {UNSEEN_LINK}"

    def _was_seen(self, target: str) -> bool:
        if not (url := absolute_url(target)):
            return False
        sources = self._inquiry.sources.values()
        listed = [*(self._inquiry.journal.hits or ()), *(source.url for source in sources)]
        if any(each.partition("#")[0].rstrip("/") == url.address.rstrip("/") for each in listed):
            return True
        spellings = (re.escape(each.partition("#")[0].rstrip("/")) for each in (target, url.address))
        whole_url = re.compile(rf"(?:{'|'.join(spellings)})/?(?![\w/%-]|\.\w)")
        return any(
            whole_url.search(text) for text in (self._inquiry.journal.question, *map(_text_of, sources))
        )


def _text_of(source: Source) -> str:
    return source.reading.document.markdown if source.reading else source.snippet


def _bare(words: list[Token]) -> list[Token]:
    """Writers move a sentence's own punctuation inside the quotation marks."""
    kept = [index for index, word in enumerate(words) if word.text not in ".,;:!?'。、"]
    return words[kept[0] : kept[-1] + 1] if kept else []


def _cut(text: str, limit: int) -> str:
    """The start of `text`, with room for an ellipsis, ending at a word and outside any code span or link."""
    kept = text[: limit - 1]
    if text[len(kept)].isalnum() and " " in kept[limit // 2 :]:
        kept = kept.rpartition(" ")[0]
    if kept.count("`") % 2:
        kept = kept.rpartition("`")[0]
    return re.sub(r"\[[^\]]*(?:\]\([^)]*)?$", "", kept).rstrip()
