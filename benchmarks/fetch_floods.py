"""Peak memory and time of `webtui fetch` when sites send endless bodies and compression bombs.

python benchmarks/fetch_floods.py
"""

import json
import zlib
from collections.abc import Callable
from contextlib import ExitStack, closing

from engine_setup import report, scratch_home

from tests.support.servers import Exchange, Site

Route = Callable[[Exchange], None]
MEGABYTE = b"<p>flood</p>" * (1_000_000 // 12)
DEADLINE_SECONDS, START_UP_SECONDS = 10, 2


def gzipped(piece: bytes, times: int = 1) -> bytes:
    deflater = zlib.compressobj(wbits=31)
    return b"".join(deflater.compress(piece) for _ in range(times)) + deflater.flush()


def endless(piece: bytes, headers: bytes = b"\r\n") -> Route:
    def route(exchange: Exchange) -> None:
        exchange.raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n" + headers)
        while True:  # until the client hangs up
            exchange.raw(piece)

    return route


def compressed(body: bytes, coding: str) -> Route:
    return lambda exchange: exchange.reply(body, headers={"Content-Encoding": coding})


def measure(name: str, route: Route, sites: int = 1) -> None:
    with ExitStack() as stack, scratch_home(fetch={"timeout_seconds": DEADLINE_SECONDS}) as home:
        urls = [stack.enter_context(closing(Site())).route("/", route) for _ in range(sites)]
        run = home.webtui("fetch", "--json", *urls, may_fail=True)
    results = [json.loads(line) for line in run.output.split("\n") if line.startswith("{")]
    codes = {result["error"]["code"] if "error" in result else "read" for result in results}
    report(
        name,
        f"{', '.join(codes)} after {run.seconds:.1f} s, {run.peak_megabytes:.0f} MB at the peak",
        f"a {DEADLINE_SECONDS} s deadline plus start-up, under 300 MB",
        run.seconds < DEADLINE_SECONDS + START_UP_SECONDS and run.peak_megabytes < 300,
    )


if __name__ == "__main__":
    bomb = gzipped(MEGABYTE, 1000)
    gzip_header = b"Content-Encoding: gzip\r\n\r\n"
    measure("endless body", endless(MEGABYTE))
    measure("endless body, eight sites at once", endless(MEGABYTE), sites=8)
    measure("endless one-byte chunks", endless(b"1\r\nx\r\n" * 10_000, b"Transfer-Encoding: chunked\r\n\r\n"))
    measure("endless headers", endless(b"X-Flood: x\r\n" * 10_000, headers=b""))
    measure("endless empty gzip members", endless(gzipped(b"") * 10_000, gzip_header))
    measure("1 GB gzip bomb", compressed(bomb, "gzip"))
    measure("1 GB gzip bomb, eight sites at once", compressed(bomb, "gzip"), sites=8)
    measure("the same bomb gzipped twice", compressed(gzipped(bomb), "gzip, gzip"))
    measure("a bomb of tags that stays under the size limit", compressed(gzipped(MEGABYTE, 9), "gzip"))
