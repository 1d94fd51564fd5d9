"""Decides which addresses a page, a redirect or a user may make Roller connect to."""

import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.urls import normalise_url

LOOPBACK = "127.0.0.1"
_DEFAULT_PORTS = {"http": 80, "https": 443}
_NAT64 = ip_network("64:ff9b::/96")
"""Where a network without IPv4 finds the IPv4 hosts."""
_NOT_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")))
"""Ranges for relays, protocols and documentation, which some versions of Python count as global."""
_PRIVATE_NAME = re.compile(
    r"[^.]*|.*\.(?:\d\w*|localhost|local|localdomain|internal|intranet|corp|lan|home|arpa)", re.I
)


class ForbiddenAddress(RollerError):
    """The guard does not allow the address."""


class Unreachable(RollerError):
    """The host was not found, or did not take the connection."""


@dataclass(frozen=True)
class Guard:
    """Allows public addresses, the operator's networks, and the hosts and ports that the owner typed."""

    allowed_networks: tuple[str | IPv4Network | IPv6Network, ...] = ()
    trusted: frozenset[tuple[str, int]] = frozenset()
    stand_ins: tuple[tuple[str, int], ...] = ()
    """Hosts that this machine plays itself, each with the loopback port that does. No proxy or look-up is asked."""

    def __post_init__(self) -> None:
        for network in self.allowed_networks:
            try:
                ip_network(network, strict=False)
            except ValueError as error:
                raise RollerError(f"The allowed network {network} is not of the form 10.0.0.0/8.") from error

    def trusting(self, urls: Iterable[str]) -> "Guard":
        """A guard that also allows the exact host and port of each URL. Malformed ones add nothing."""
        trusted = set(self.trusted)
        for url in [urls] if isinstance(urls, str) else urls:
            with suppress(RollerError):
                trusted.add(endpoint(normalise_url(url)))
        return replace(self, trusted=frozenset(trusted))

    def allows(self, host: str, port: int, address: str) -> bool:
        """Whether `host` may be reached on `port`, given that it resolved to the IP address `address`."""
        if (host.lower(), port) in self.trusted:
            return True
        ip = ip_address(address)
        if isinstance(ip, IPv6Address):
            ip = ip.ipv4_mapped or (IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip)
        if any(ip in ip_network(network, strict=False) for network in self.allowed_networks):
            return True
        special = ip.is_multicast or ip.is_reserved or (isinstance(ip, IPv6Address) and ip.is_site_local)
        return ip.is_global and not special and not any(ip in network for network in _NOT_PUBLIC)

    def addresses(self, host: str, port: int) -> list[str]:
        """The host's IP addresses that are allowed. Connect to these, and not by name: a second answer could differ."""
        if self.stand_in_for(host):
            return [LOOPBACK]
        if allowed := [address for address in _look_up(host, port) if self.allows(host, port, address)]:
            return allowed
        raise ForbiddenAddress(f"{host}:{port} is a private address, which is not allowed")

    def check_for_proxy(self, host: str, port: int) -> None:
        """A proxy looks the name up itself, so all its addresses must be allowed. Some names only the proxy knows."""
        try:
            allowed = all(self.allows(host, port, address) for address in _look_up(host, port))
        except Unreachable:
            allowed = (host.lower(), port) in self.trusted or not _PRIVATE_NAME.fullmatch(host.rstrip("."))
        if not allowed:
            raise ForbiddenAddress(f"{host}:{port} is a private address, which is not allowed")

    def stand_in_for(self, host: str) -> int | None:
        return dict(self.stand_ins).get(host)

    def connect(self, host: str, port: int) -> socket.socket:
        for address in self.addresses(host, port):
            with suppress(OSError):
                return socket.create_connection((address, self.stand_in_for(host) or port), limits.CONNECT_SECONDS)
        raise Unreachable(f"{host}:{port} is unreachable")


def _look_up(host: str, port: int) -> list[str]:
    try:
        return [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError) as error:
        raise Unreachable(f"the host {host} was not found") from error


@lru_cache(maxsize=64)
def endpoint(url: str) -> tuple[str, int]:
    """The host, spelt as it goes over the wire, and the port of an http or https address."""
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        if parts.scheme in _DEFAULT_PORTS and host:
            if not host.isascii():
                import idna

                host = idna.encode(host, uts46=True).decode()
            return host, parts.port or _DEFAULT_PORTS[parts.scheme]
    except ValueError as error:
        raise RollerError(f"{url} is not a web address: its host or port is malformed.") from error
    raise ForbiddenAddress(f"{url} is not a web address: only http and https can be loaded.")
