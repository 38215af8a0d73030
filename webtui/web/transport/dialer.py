"""Opening connections: one look-up, a check of every address, then a call to an address that was checked."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from ipaddress import ip_address

import httpcore

from webtui.background.threads import in_thread
from webtui.policy.addresses import is_public
from webtui.web.refusals import private_address

_SECONDS_BEFORE_NEXT_ADDRESS = 3


class Dialer(httpcore.AsyncNetworkBackend):
    def __init__(self, public_only: bool) -> None:
        self._public_only = public_only
        self._backend = httpcore.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        try:
            found = await in_thread(partial(socket.getaddrinfo, host, port, type=socket.SOCK_STREAM))
        except (OSError, UnicodeError) as error:
            raise httpcore.ConnectError(error) from error
        *others, last = addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        if self._public_only and not all(is_public(ip_address(address)) for address in addresses):
            raise private_address(host)
        for address in others:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await self._backend.connect_tcp(address, port, _SECONDS_BEFORE_NEXT_ADDRESS)
        return await self._backend.connect_tcp(last, port, timeout)
