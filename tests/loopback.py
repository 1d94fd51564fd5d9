"""A small web site on loopback that notes every connection and request."""

import json
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl

RED_SQUARE = (
    b'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><rect width="40" height="40" fill="red"/></svg>'
)


class Asked(NamedTuple):
    path: str
    fields: dict
    cookie: str


class LoopbackSite(ThreadingHTTPServer):
    def __init__(self, tls=None):
        """`tls` is a server's SSL context."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes = {}
        self.answer = None
        """For paths without a route: a function from an `Asked` to HTML, JSON data, or (status, headers, body)."""
        self.requests = []
        self.connections = 0
        if tls:  # with the handshake put off, a connection is counted even if that fails
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, body="", content_type="text/html; charset=utf-8", status=200, **headers):
        """`body` is text, bytes, or a function that yields pieces of bytes."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.routes[path] = (status, {"Content-Type": content_type, **headers}, body)
        return self.url + path

    def redirect(self, path, location):
        return self.serve(path, status=302, Location=location)

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def server_close(self):
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ssl.SSLError):  # the client did not like the certificate
            super().handle()

    def do_GET(self):
        self.server.requests.append(self.path)
        status, headers, body = self.server.routes.get(self.path) or self._answer()
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in body() if callable(body) else [body.encode() if isinstance(body, str) else body]:
                self.wfile.write(piece)

    do_POST = do_GET

    def _answer(self):
        path, _, query = self.path.partition("?")
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        asked = Asked(path, dict(parse_qsl(f"{query}&{sent}")), self.headers.get("Cookie", ""))
        match self.server.answer and self.server.answer(asked):
            case None:
                return 404, {"Content-Type": "text/html"}, "Not here"
            case str(html):
                return 200, {"Content-Type": "text/html; charset=utf-8"}, html
            case tuple(whole):
                return whole
            case data:
                return 200, {"Content-Type": "application/json"}, json.dumps(data)

    def log_message(self, *_):
        pass
