"""The hosts that make up a site, which crawls and steps do not leave."""

from collections.abc import Iterable
from contextlib import suppress

from learner.errors import RollerError
from learner.utilities.guard import endpoint


class Site:
    """The hosts of some URLs, with or without "www.", and the hosts below them."""

    def __init__(self, urls: Iterable[str]) -> None:
        self.hosts: set[tuple[str, int | None]] = set()
        for url in urls:
            with suppress(RollerError):  # loading it will say what is wrong
                self.hosts.add(_host_and_port(url))

    def __contains__(self, url: str) -> bool:
        try:
            host, port = _host_and_port(url)
        except RollerError:
            return False
        labels = host.split(".")
        return any((".".join(labels[at:]), port) in self.hosts for at in range(len(labels)))


def _host_and_port(url: str) -> tuple[str, int | None]:
    host, port = endpoint(url)
    return host.removeprefix("www."), None if port in (80, 443) else port
