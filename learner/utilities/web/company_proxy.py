"""The proxy through which this machine reaches the web, if its environment or its system names one."""

import socket
from base64 import b64encode
from contextlib import closing
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import pycurl

from learner.utilities import limits
from learner.utilities.guard import Unreachable


def proxy_for(scheme: str, host: str, port: int) -> str | None:
    proxies = getproxies()
    if not (proxy := proxies.get(scheme) or proxies.get("all")) or proxy_bypass(f"{host}:{port}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def unreachable() -> Unreachable:
    """It does not name the proxy, whose URL may hold a password."""
    return Unreachable("this machine's proxy is unreachable, or refused the connection")


def tunnel(proxy: str, host: str, port: int) -> socket.socket:
    """A connection to the host through the proxy."""
    with closing(pycurl.Curl()) as curl:
        curl.setopt(pycurl.URL, f"http://{f'[{host}]' if ':' in host else host}:{port}/".encode("latin-1"))
        curl.setopt(pycurl.PROXY, proxy)
        curl.setopt(pycurl.NOPROXY, "")
        curl.setopt(pycurl.HTTPPROXYTUNNEL, True)
        curl.setopt(pycurl.CONNECT_ONLY, True)
        curl.setopt(pycurl.CONNECTTIMEOUT, int(limits.CONNECT_SECONDS))
        try:
            curl.perform()
        except pycurl.error:
            raise unreachable() from None
        connection = socket.socket(fileno=socket.dup(curl.getinfo(pycurl.ACTIVESOCKET)))
    connection.setblocking(True)
    return connection


def forward(proxy: str, host: str, port: int, request: bytes) -> socket.socket:
    """Hands the start of a plain HTTP request to the proxy: most allow tunnels to port 443 alone."""
    parts, (line, _, rest) = urlsplit(proxy), request.partition(b"\r\n")
    origin = f" http://{f'[{host}]' if ':' in host else host}:{port}/".encode("latin-1")
    lines = [line.replace(b" /", origin, 1)]
    if parts.username:
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        lines.append(b"Proxy-Authorization: Basic " + b64encode(login.encode()))
    try:
        connection = socket.create_connection((parts.hostname, parts.port or 1080), limits.CONNECT_SECONDS)
    except OSError:
        raise unreachable() from None
    # Only a connection's first request is rewritten, so it has to be the last.
    connection.sendall(b"\r\n".join([*lines, rest.replace(b"Connection: keep-alive", b"Connection: close", 1)]))
    return connection
