"""The browser's only way out: a SOCKS5 proxy on loopback that asks the guard for every connection.

Playwright's own routing misses redirects, shared workers and their WebSockets. With SOCKS the browser hands over host
names unresolved, and no HTTP has to be understood here.
"""

import selectors
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from learner.errors import RollerError
from learner.utilities.guard import Guard
from learner.utilities.web import company_proxy

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"  # Chromium sends even IP addresses as names
_GRANTED = b"\x05\x00\x00\x01" + bytes(6)
_REFUSED = b"\x05\x02\x00\x01" + bytes(6)


class FilteringProxy(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, guard: Guard) -> None:
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.guard = guard
        self.failures: dict[tuple[str, int], RollerError] = {}
        """Why a host and port could not be reached; SOCKS has no way to tell the browser."""
        self.url = f"socks5://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self._serve, name="roller-proxy", daemon=True).start()

    def _serve(self) -> None:
        """Unlike `serve_forever`, it does not wake up to see whether it should end."""
        with suppress(OSError):
            while True:
                self.process_request(*self.get_request())

    def server_close(self) -> None:
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        super().server_close()


class _Tunnel(BaseRequestHandler):
    server: FilteringProxy
    request: socket.socket

    def handle(self) -> None:
        with suppress(OSError):  # either end may hang up at any time
            self._read(self._read(2)[1])
            self.request.sendall(_NO_AUTHENTICATION)
            if self._read(4) != _CONNECT_BY_NAME:
                return
            host = self._read(self._read(1)[0]).decode("latin-1")
            port = int.from_bytes(self._read(2))
            try:
                with self._connect(host, port) as remote:
                    self._relay(remote)
            except RollerError as error:
                self.server.failures[host, port] = error
                self.request.sendall(_REFUSED)

    def _connect(self, host: str, port: int) -> socket.socket:
        guard, request = self.server.guard, self.request
        if guard.stand_in_for(host) or not any(
            company_proxy.proxy_for(scheme, host, port) for scheme in ("http", "https")
        ):
            remote = guard.connect(host, port)
            request.sendall(_GRANTED)
            return remote
        guard.check_for_proxy(host, port)
        request.sendall(_GRANTED)
        if not (start := request.recv(1 << 16)):  # its first bytes tell HTTP from HTTPS
            raise ConnectionResetError
        is_plain = start[:1].isalpha()
        if (proxy := company_proxy.proxy_for("http" if is_plain else "https", host, port)) is None:
            remote = guard.connect(host, port)
        elif is_plain and proxy.startswith("http:") and b"\r\nUpgrade:" not in start:
            return company_proxy.forward(proxy, host, port, start)
        else:
            remote = company_proxy.tunnel(proxy, host, port)
        remote.sendall(start)
        return remote

    def _read(self, size: int) -> bytes:
        data = self.request.recv(size, socket.MSG_WAITALL)
        if len(data) < size:
            raise ConnectionResetError
        return data

    def _relay(self, remote: socket.socket) -> None:
        other_end = {self.request: remote, remote: self.request}
        with selectors.DefaultSelector() as selector:
            for end in other_end:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                selector.register(end, selectors.EVENT_READ, end)
            while True:
                for ready, _ in selector.select():
                    if not (data := ready.data.recv(1 << 16)):
                        return
                    other_end[ready.data].sendall(data)
