"""The model's own process: `child build MODELS` or `child score GRAPH TOKENIZER`.

Each line that it writes is JSON: a result, or as a string the reason why it stops.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from webtui.ranker.files import ModelFolder

_MOST_THREADS = 4


def build(models: Path) -> Iterator[object]:
    from webtui.ranker.graph import build_graph

    folder = ModelFolder(models)
    graph = build_graph(folder.weights)
    unfinished = folder.path / "ranker.part"
    with unfinished.open("wb") as file:
        file.write(graph)
        os.fsync(file.fileno())
    for damaged in folder.graphs():
        damaged.unlink()
    unfinished.replace(folder.graph_with(hashlib.sha256(graph).hexdigest()))
    yield []


def score(graph: Path, tokenizer: Path) -> Iterator[object]:
    """One result when the model is loaded, then the scores for each line of input."""
    from webtui.ranker.cross_encoder import CrossEncoder

    encoder = CrossEncoder(graph, tokenizer, min(_cores(), _MOST_THREADS))
    yield []
    for line in sys.stdin.buffer:
        yield encoder.score(*json.loads(line))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def main(task: str, *paths: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints stays out of the replies
    try:
        for result in build(*map(Path, paths)) if task == "build" else score(*map(Path, paths)):
            print(json.dumps(result), file=replies, flush=True)
    except Exception as error:  # noqa: BLE001 - it becomes the note
        print(json.dumps(f"{type(error).__name__}: {error}"), file=replies, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
