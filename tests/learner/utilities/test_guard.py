"""Addresses are only classified here; the one connection is to a server of the test's own."""

import socket

import pytest

from learner.errors import RollerError
from learner.utilities.guard import ForbiddenAddress, Guard
from tests.loopback import LoopbackSite

SPECIAL = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255
    :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::"""


@pytest.mark.parametrize("address", SPECIAL.split())
def test_special_addresses_are_not_allowed(address):
    assert not Guard().allows("shop.example", 80, address)


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
)
def test_public_addresses_are_allowed(address):
    assert Guard().allows("shop.example", 80, address)


def test_an_allow_list_opens_only_its_networks():
    guard = Guard(allowed_networks=("10.1.0.0/16",))
    assert guard.allows("wiki", 80, "10.1.2.3")
    assert not guard.allows("wiki", 80, "10.2.2.3")
    with pytest.raises(RollerError, match="intranet"):
        Guard(allowed_networks=("intranet",))


def test_trust_is_for_the_exact_host_and_port():
    guard = Guard().trusting(["http://Wiki:8000/a", "https://bücher.example/", "file:///a", "http://["])
    assert guard.trusted == {("wiki", 8000), ("xn--bcher-kva.example", 443)}
    assert guard.allows("wiki", 8000, "10.0.0.1")
    assert not guard.allows("wiki", 8001, "10.0.0.1")
    assert not guard.allows("10.0.0.1", 8000, "10.0.0.1")


def test_the_name_is_looked_up_once_and_that_answer_is_used(monkeypatch):
    asked = []

    def look_up(host, port, *_, **__):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port))]

    with LoopbackSite() as site:
        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        with Guard(allowed_networks=("127.0.0.1",)).connect("shop.example", site.server_port) as connection:
            assert connection.getpeername() == site.server_address
        assert asked.count("shop.example") == 1
        with pytest.raises(ForbiddenAddress):
            Guard().connect("shop.example", site.server_port)
