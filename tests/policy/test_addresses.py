from ipaddress import ip_address

import pytest

from webtui.policy.addresses import is_plainly_private, is_public, parse_ranges

PRIVATE = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1
224.0.0.1 255.255.255.255
:: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::ffff:100.64.0.1 64:ff9b::7f00:1 2002:7f00:1::"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
)
def test_public_addresses(address):
    assert is_public(ip_address(address))


def test_only_literals_and_localhost_are_known_without_a_look_up():
    assert all(map(is_plainly_private, ["localhost", "app.localhost", "10.0.0.1", "::1"]))
    assert not any(map(is_plainly_private, ["wiki.corp", "localhost.example", "93.184.216.34"]))


def test_a_listed_range_counts_as_public_and_no_other_does():
    ranges = parse_ranges([" 198.18.0.1/15", "fc00::/18"])
    assert not is_public(ip_address("198.19.0.7"))
    assert all(is_public(ip_address(each), ranges) for each in ("198.19.0.7", "::ffff:198.18.0.1", "fc00::5"))
    assert not any(is_public(ip_address(each), ranges) for each in PRIVATE.split())
    with pytest.raises(ValueError, match="not an address range"):
        parse_ranges(["198.18.*"])
