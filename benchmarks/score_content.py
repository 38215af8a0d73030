"""Score main-content extraction on real pages: the mean per-page F1 over bags of lower-cased words.

    score_content.py --data FOLDER [--func webtui:html_to_markdown] [--func peers:trafilatura] [--worst N]

`lost_half` is the share of pages that lose over half their content.
Give --func twice to compare CPU in one run.
"""

import sys
from collections import Counter, defaultdict
from statistics import fmean
from typing import Any

from scoring import (
    WORD,
    Converter,
    Page,
    argument_parser,
    emit,
    load_function,
    load_pages,
    markdown_to_text,
    part_of,
    read_html,
    run_page,
    take,
    warm_up,
)


def precision_recall(truth: str, text: str) -> tuple[float, float]:
    want, got = Counter(WORD.findall(truth.lower())), Counter(WORD.findall(text.lower()))
    if not want or not got:
        return (1.0, 1.0) if want == got else (0.0, 0.0)
    shared = (want & got).total()
    return shared / got.total(), shared / want.total()


def f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def score(convert: Converter, pages: list[Page], worst: int = 0) -> dict[str, Any]:
    warm_up(convert)
    runs = [run_page(convert, read_html(page.path), page.url) for page in pages]
    pairs = [
        precision_recall(page.truth, markdown_to_text(run[0])) for page, run in zip(pages, runs, strict=True)
    ]
    by_kind = defaultdict(list)
    for page, pair in zip(pages, pairs, strict=True):
        by_kind[page.kind].append(f1(*pair))
    for page, (precision, recall) in sorted(zip(pages, pairs, strict=True), key=lambda item: f1(*item[1]))[
        :worst
    ]:
        print(f"{page.id} {page.kind} precision {precision:.2f} recall {recall:.2f}", file=sys.stderr)
    return {
        "pages": len(pages),
        "f1": fmean(f1(*pair) for pair in pairs),
        "lost_half": fmean(recall < 0.5 for _, recall in pairs),
        "by_kind": {kind: round(fmean(values), 3) for kind, values in sorted(by_kind.items())},
        "errors": sum(run[2] for run in runs),
        "cpu_ms": fmean(run[1] for run in runs),
    }


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--func", action="append", dest="funcs")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--worst", type=int, default=0, help="list this many worst pages on standard error")
    args = parser.parse_args()
    pages = part_of(take(load_pages(args.data / "wcxb"), args.sample), args.part)
    for name in args.funcs or ["webtui:html_to_markdown"]:
        emit({"converter": name, **score(load_function(name), pages, args.worst)})


if __name__ == "__main__":
    main()
