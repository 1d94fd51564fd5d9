"""The content of a recorded HTTP response.

warcio's own decoding knows no zstd, unpacks a chunk of any size at once, and takes a broken stream for a whole one.
urllib3's has the last fault too.
"""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from types import SimpleNamespace
from typing import Any, cast

import brotli  # type: ignore[import-untyped]

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_CHUNK = re.compile(rb"[0-9a-fA-F]+[ \t]*(?:;[^\r\n]*)?\r?\n")


class CutShort(Exception):
    """The body ends before its end, or is damaged."""


def decoded(body: bytes, header: Callable[[str], str | None], limit: int) -> bytes:
    """All of it, or a little more than `limit`. Many archivers keep the headers of a body that they have decoded."""
    chunked = "chunked" in (header("Transfer-Encoding") or "").lower()
    declared = (header("Content-Length") or "").strip()
    if chunked and _CHUNK.match(body):
        body = _joined(body)
    if not chunked and declared.isdecimal() and len(body) < float(declared):
        raise CutShort
    for coding in reversed(re.findall(r"[\w-]+", (header("Content-Encoding") or "").lower())[:5]):
        if len(body) <= limit and (unpacked := _unpacked(body, coding, limit)) is not None:
            body = unpacked
    return body


def _joined(body: bytes) -> bytes:
    message = io.BytesIO(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + body)
    response = HTTPResponse(cast(Any, SimpleNamespace(makefile=lambda _: message)))
    try:
        response.begin()
        return response.read()
    except (HTTPException, ValueError, OverflowError):
        raise CutShort from None


def _unpacked(body: bytes, coding: str, limit: int) -> bytes | None:
    """None if the body is not in this coding."""
    try:
        if coding in ("gzip", "x-gzip") and body.startswith(b"\x1f\x8b"):
            return gzip.GzipFile(fileobj=io.BytesIO(body)).read(limit + 1)
        if coding == "zstd" and body.startswith(b"\x28\xb5\x2f\xfd"):
            return zstd.ZstdFile(io.BytesIO(body)).read(limit + 1)
    except (OSError, EOFError, zlib.error, zstd.ZstdError):
        raise CutShort from None
    try:  # these two have no mark to be known by
        if coding == "br":
            decoder = brotli.Decompressor()
            content, whole = decoder.process(body, output_buffer_limit=limit + 1), decoder.is_finished()
        elif coding == "deflate":
            inflater = zlib.decompressobj(zlib.MAX_WBITS if body.startswith(b"\x78") else -zlib.MAX_WBITS)
            content, whole = inflater.decompress(body, limit + 1), inflater.eof
        else:
            return None
    except (brotli.error, zlib.error):
        return None
    if content and not whole and len(content) <= limit:
        raise CutShort
    return content or None
