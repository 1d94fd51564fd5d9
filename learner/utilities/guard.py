"""Decides which addresses a page, a redirect or a user may make Roller connect to."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

import idna
from requests_hardened.ip_filter import EXTRA_BLOCKED_NET_RANGES

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.urls import normalise_url

_DEFAULT_PORTS = {"http": 80, "https": 443}


class ForbiddenAddress(RollerError):
    """The guard does not allow the address."""


@dataclass(frozen=True)
class Guard:
    """Allows public addresses, the operator's networks, and the hosts and ports that the owner typed."""

    allowed_networks: tuple[str | IPv4Network | IPv6Network, ...] = ()
    trusted: frozenset[tuple[str, int]] = frozenset()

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
            ip = ip.ipv4_mapped or ip
        if any(ip in ip_network(network, strict=False) for network in self.allowed_networks):
            return True
        special = ip.is_multicast or ip.is_reserved or (isinstance(ip, IPv6Address) and ip.is_site_local)
        return ip.is_global and not special and not any(ip in network for network in EXTRA_BLOCKED_NET_RANGES)

    def connect(self, host: str, port: int) -> socket.socket:
        """Look the name up once and connect to an address that passed, so that a second answer cannot differ."""
        try:
            found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except (OSError, UnicodeError) as error:
            raise RollerError(f"the host {host} was not found") from error
        failure: RollerError = ForbiddenAddress(f"{host}:{port} is a private address, which is not allowed")
        for address in found:
            if self.allows(host, port, address):
                try:
                    return socket.create_connection((address, port), limits.CONNECT_SECONDS)
                except OSError as error:
                    failure = RollerError(f"{host}:{port} is unreachable ({(error.strerror or str(error)).lower()})")
        raise failure


def endpoint(url: str) -> tuple[str, int]:
    """The host, spelt as it goes over the wire, and the port of an http or https address."""
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        if parts.scheme in _DEFAULT_PORTS and host:
            ascii_host = host if host.isascii() else idna.encode(host, uts46=True).decode()
            return ascii_host, parts.port or _DEFAULT_PORTS[parts.scheme]
    except ValueError as error:
        raise RollerError(f"{url} is not a web address: its host or port is malformed.") from error
    raise ForbiddenAddress(f"{url} is not a web address: only http and https can be loaded.")
