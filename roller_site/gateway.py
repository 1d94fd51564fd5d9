"""The HTTP server. It takes in a whole request before Django sees any of it, so some refusals have to be its own."""

import json
import socket
import sys
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from waitress.utilities import Error, RequestEntityTooLarge

from annotator import disk
from learner.utilities.full_disk import is_full_disk

_OPEN_FILES = 10_000  # macOS refuses more than 10,240
_TOO_LARGE = f"An upload may have {settings.MAX_UPLOAD_BYTES // 1024**3} GB in all. Send the files in several goes."


class _Refusal(Error):
    def __init__(self, status: str, cause: str, path: str) -> None:
        super().__init__(cause)
        self._status, self._for_api = status, path.startswith("/api/v1/")

    def to_response(self, ident: str | None = None) -> Any:
        if self._for_api:
            return self._status, [("Content-Type", "application/json")], json.dumps({"detail": self.body}).encode()
        return self._status, [("Content-Type", "text/plain; charset=utf-8")], self.body.encode()


class _Request(HTTPRequestParser):
    path: str

    def received(self, data: bytes) -> int:
        try:
            taken = super().received(data)
        except OSError as error:  # a large body goes to a temporary file
            if not is_full_disk(error):
                raise
            self._refuse("507 Insufficient Storage", disk.FULL)
            return len(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self._refuse("413 Content Too Large", _TOO_LARGE)
        return taken

    def _refuse(self, status: str, cause: str) -> None:
        self.error, self.completed = _Refusal(status, cause, self.path), True
        self.expect_continue = False  # or waitress would ask curl for the body that it has just refused


class _Channel(HTTPChannel):
    parser_class = _Request


def _allow_open_files() -> None:
    """Django keeps each file of an upload open, and a process may often have only 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def server_on(listener: socket.socket) -> BaseWSGIServer:
    _allow_open_files()
    behind_proxy: dict[str, Any] = {
        "url_scheme": "https",
        "trusted_proxy": listener.getsockname()[0],
        "trusted_proxy_headers": "x-forwarded-for",
    }
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=8,
        connection_limit=500,  # each browser keeps six open, and the default of 100 stops the seventeenth
        asyncore_use_poll=True,  # select() fails at file number 1,024
        max_request_body_size=settings.MAX_UPLOAD_BYTES,
        outbuf_overflow=64 * 1024**2,  # an answer needs no temporary file, so it can be read on a full disk
        ident="Roller",
        **(behind_proxy if settings.SHARED else {}),
    )
    assert isinstance(server, BaseWSGIServer)  # there is one socket
    server.channel_class = _Channel
    return server
