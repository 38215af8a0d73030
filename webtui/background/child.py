"""The worker process: it runs each pickled call from its input, and writes back the result or the error."""

import os
import pickle
import sys

LENGTH_BYTES = 8


def serve() -> None:
    if sys.platform != "win32":
        os.nice(10)
    while sys.stdin.buffer.peek(1):
        _answer_one()


def _answer_one() -> None:
    try:
        reply = pickle.dumps((pickle.load(sys.stdin.buffer)(), None))
    except Exception as error:  # noqa: BLE001 - raised again in the parent
        reply = pickle.dumps((None, error))
    sys.stdout.buffer.write(len(reply).to_bytes(LENGTH_BYTES))
    sys.stdout.buffer.write(reply)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
