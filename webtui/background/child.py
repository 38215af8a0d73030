"""The worker process: it runs each pickled call from its input, and writes back the result or the error."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress

LENGTH_BYTES = 8


def serve() -> None:
    with suppress(EOFError):
        while True:
            _answer(pickle.load(sys.stdin.buffer))


def _answer(call: Callable[[], object]) -> None:
    try:
        reply = pickle.dumps((call(), None))
    except Exception as error:  # noqa: BLE001 - raised again in the parent
        reply = pickle.dumps((None, error))
    sys.stdout.buffer.write(len(reply).to_bytes(LENGTH_BYTES))
    sys.stdout.buffer.write(reply)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
