"""Which addresses belong to the public internet."""

from ipaddress import IPv4Address, IPv6Address, ip_network

from webtui.core.url import ip_literal, is_loopback

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """Stricter than `is_global`, which passes multicast and IPv6 wrappers around private addresses."""
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(int(address) & 0xFFFFFFFF))
        if address not in _GLOBAL_UNICAST or address.sixtofour:
            return False
    return address.is_global and not address.is_multicast


def is_plainly_private(host: str) -> bool:
    """What can be told with no look-up: a literal address or `localhost`."""
    address = ip_literal(host)
    return not is_public(address) if address else is_loopback(host)
