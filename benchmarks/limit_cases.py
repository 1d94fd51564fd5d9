"""Files just inside and past each limit, for limits.py."""

import base64
import gzip
import io
import json
import quopri
import random
import zipfile
from collections.abc import Callable, Iterable
from typing import NamedTuple

import brotli  # type: ignore[import-untyped]
from backports import zstd

from learner.dataset.owl import MAX_BYTES
from learner.dataset.owl.parsing import MAX_TRIPLES
from learner.utilities import limits

MB = limits.MEGABYTE
SHOP = "https://shop.example/"
PREFIXES = (
    "@prefix : <https://shop.example/terms#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
    "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
    ":name a owl:DatatypeProperty ; rdfs:domain :C0 .\n"
)


class Case(NamedTuple):
    title: str
    suffix: str
    make: Callable[[], bytes]
    refusal: str | None = None
    """Words of the message, or None if the file has to work."""


def page(more: str = "", name: str = "Kettle") -> bytes:
    return f"<!DOCTYPE html><meta charset=utf-8><title>Shop</title><h1 class=name>{name}</h1>{more}".encode()


def _prose(size: int) -> bytes:
    paragraph = f"<p>{'Crème brûlée for 5 €. ' * 40}</p>"
    return page(paragraph * (size // len(paragraph.encode())))


def _numbered(pattern: str, count: int) -> str:
    return "".join(pattern.format(number) for number in range(count))


def _zipped(files: Iterable[tuple[str, bytes]], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, body in files:
            archive.writestr(name, body)
    return stream.getvalue()


def _nested(body: bytes, levels: int) -> bytes:
    return (
        _nested(_zipped([("inner.zip" if body.startswith(b"PK") else "p.html", body)]), levels - 1) if levels else body
    )


def _members(count: int) -> bytes:
    return _zipped([("p.html", page()), *((f"{number}.png", b"") for number in range(count - 1))], zipfile.ZIP_STORED)


def _blank_pages(count: int) -> bytes:
    return _zipped((f"{number}.html", page(" " * 10 * MB)) for number in range(count))


def _record(body: bytes, *headers: str, kind: str = "text/html") -> bytes:
    block = "\r\n".join(["HTTP/1.1 200 OK", f"Content-Type: {kind}", *headers, "", ""]).encode() + body
    head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {SHOP}\r\nContent-Length: {len(block)}\r\n\r\n"
    return head.encode() + block + b"\r\n\r\n"


def _gigabytes(count: int) -> bytes:
    return gzip.compress(b" " * 16 * MB) * 64 * count


def bomb(coding: str) -> bytes:
    """Some gigabytes of spaces in this content coding."""
    if coding == "br":
        packer = brotli.Compressor(quality=1)
        return b"".join([*(packer.process(b" " * 16 * MB) for _ in range(192)), packer.finish()])
    return _gigabytes(3) if coding == "gzip" else zstd.compress(b" " * 16 * MB) * 192


def _images(size: int) -> list[bytes]:
    """As many as take `size` bytes in Base64."""
    return [random.Random(0).randbytes(3 * MB // 4)] * (size // MB)


def _har(size: int) -> bytes:
    contents = [{"mimeType": "text/html", "text": page(_numbered("<img src={}.png>", size // MB)).decode()}]
    contents += [
        {"mimeType": "image/png", "encoding": "base64", "text": base64.b64encode(one).decode()} for one in _images(size)
    ]
    entries = [
        {"request": {"url": f"{SHOP}{number}.png"}, "response": {"status": 200, "content": content}}
        for number, content in enumerate(contents, -1)
    ]
    return json.dumps({"log": {"entries": entries}}).encode()


def _mhtml(size: int) -> bytes:
    def part(kind: str, coding: str, path: str, body: bytes) -> bytes:
        head = f"--b\nContent-Type: {kind}\nContent-Transfer-Encoding: {coding}\nContent-Location: {SHOP}{path}\n\n"
        return head.encode() + body + b"\n"

    images = _images(size * 75 // 77)
    html = quopri.encodestring(page(_numbered("<img src={}.png>", len(images))))
    parts = [part("image/png", "base64", f"{n}.png", base64.encodebytes(one)) for n, one in enumerate(images)]
    head = b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n'
    return b"".join([head, part("text/html", "quoted-printable", "", html), *parts, b"--b--\n"])


def _saved(more: str) -> bytes:
    return f"<!-- saved from url=(0021){SHOP} -->".encode() + page(more)


def _classes(count: int, children: int = 8, comment: str = "") -> bytes:
    line = ':C{0} a owl:Class ; rdfs:label "Class {0}"@en, "Klasse {0}"@de ; '
    line += 'rdfs:comment "{2}" ; rdfs:subClassOf :C{1} .\n'
    return (PREFIXES + "".join(line.format(n, (n - 1) // children, comment) for n in range(1, count))).encode()


def _owl_xml(count: int) -> bytes:
    axiom = '<SubClassOf><Class IRI="#C{}"/><Class IRI="#C0"/></SubClassOf>'
    domain = '<DataPropertyDomain><DataProperty IRI="#name"/><Class IRI="#C0"/></DataPropertyDomain>'
    start = f'<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="{SHOP}">'
    return f"{start}{domain}{_numbered(axiom, count)}</Ontology>".encode()


def _entities() -> bytes:
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e10;</a>'.encode()


_SIZE, _DEPTH, _TAGS = limits.MAX_PAGE_BYTES, limits.MAX_DEPTH, limits.MAX_TAGS
_TANGLED, _UNPACKS = "too tangled", "times its size"
_SHADOW = "<x-y><template shadowrootmode=open>"

PAGES = (
    Case("page bytes, inside", ".html", lambda: _prose(_SIZE - 1000)),
    Case("page bytes, past", ".html", lambda: _prose(_SIZE + 2000), "too big"),
    Case("tags, inside", ".html", lambda: page("<p class=a>x</p>" * (_TAGS // 2 - 10))),
    Case("elements, inside", ".html", lambda: page("<br>x" * (_TAGS - 20))),
    Case("tags, past", ".html", lambda: page("<br>" * _TAGS), "too many nodes"),
    Case("tags of a saved page, inside", ".html", lambda: _saved("<img src=./a_files/a>x" * (_TAGS // 2))),
    Case("depth, inside", ".html", lambda: page("<div>" * (_DEPTH - 2) + "x")),
    Case("depth, past", ".html", lambda: page("<div>" * (_DEPTH - 1) + "</div>" * _DEPTH), "too deeply"),
    Case("depth, far past", ".html", lambda: page("<div>" * 500_000), "too deeply"),
    Case("depth in shadow trees, past", ".html", lambda: page(_SHADOW * 50_000), "too deeply"),
    Case("end tags that search a deep tree", ".html", lambda: page("<span>" * 4900 + "</i>" * 900_000), _TANGLED),
    Case("reopened tags, inside", ".html", lambda: page("<p>" + _numbered("<b id={}>", 990) + "<p>x" * 990)),
    Case("reopened tags, past", ".html", lambda: page("<p>" + _numbered("<b id={}>", 1200) + "<p>x" * 1200), "nodes"),
    Case(
        "reopened tags, far past", ".html", lambda: page("<p>" + _numbered("<b id={}>", 4000) + "<p>x" * 7000), _TANGLED
    ),
    Case("a long tag reopened", ".html", lambda: page(f"<p><b title={'x' * MB}>" + "<p>x" * 5000), _TANGLED),
    Case("10,000 attributes on a tag", ".html", lambda: page(f"<p {_numbered('a{} ', 10_000)}>")),
    Case("500,000 attributes on a tag", ".html", lambda: page(f"<p {_numbered('a{} ', 500_000)}>"), _TANGLED),
    Case("300,000 attribute names", ".html", lambda: page(_numbered("<br a{}=1>", 300_000)), _TANGLED),
    Case("10,000 options", ".html", lambda: page("<select>" + "<option>a" * 10_000)),
    Case("90,000 options", ".html", lambda: page("<select>" + "<option>a" * 90_000), _TANGLED),
    Case("frames, inside", ".html", lambda: _saved("<iframe srcdoc=x></iframe>" * limits.MAX_FRAMES)),
    Case("frames, past", ".html", lambda: _saved("<iframe srcdoc=x></iframe>" * 100_000), "too many frames"),
    Case("zip members, inside", ".zip", lambda: _members(limits.MAX_ZIP_MEMBERS)),
    Case("zip members, past", ".zip", lambda: _members(limits.MAX_ZIP_MEMBERS + 1), "too many files"),
    Case("zip expansion, inside", ".zip", lambda: _blank_pages(19)),
    Case("zip expansion, past", ".zip", lambda: _blank_pages(21), _UNPACKS),
    Case(
        "zips in a zip",
        ".zip",
        lambda: _zipped(zip(_numbered("{}.zip ", 50).split(), [_blank_pages(19)] * 50, strict=True)),
        _UNPACKS,
    ),
    Case("zip in bzip2", ".zip", lambda: _zipped([("p.html", page())], zipfile.ZIP_BZIP2), "standard way"),
    Case("zip with paths that lead out", ".zip", lambda: _zipped([("../../out.html", page()), ("/out.html", page())])),
    Case("archive levels, inside", ".zip", lambda: _nested(page(), 3)),
    Case("archive levels, past", ".zip", lambda: _nested(page(), 4), "too many archives"),
    Case("gzip of a 3 GB page", ".html.gz", lambda: gzip.compress(page()) + _gigabytes(3), "too big"),
    Case(
        "gzip of a 3 GB zip, twice",
        ".zip.gz",
        lambda: gzip.compress(gzip.compress(b"PK\3\4") + _gigabytes(3)),
        _UNPACKS,
    ),
    Case("WARC expansion, inside", ".warc.gz", lambda: gzip.compress(_record(page(" " * 10 * MB))) * 19),
    Case(
        "WARC expansion, past",
        ".warc.gz",
        lambda: gzip.compress(_record(b" " * 64 * MB, kind="video/mp4")) * 30,
        _UNPACKS,
    ),
    Case("WARC header of 3 GB", ".warc.gz", lambda: gzip.compress(b"WARC/1.0\r\nA: ") + _gigabytes(3), "damaged"),
    Case(
        "WARC body in gzip, inside",
        ".warc",
        lambda: _record(gzip.compress(_prose(_SIZE - 1000)), "Content-Encoding: gzip"),
    ),
    Case("WARC body of 3 GB in gzip", ".warc", lambda: _record(bomb("gzip"), "Content-Encoding: gzip"), "too big"),
    Case("WARC body of 3 GB in Brotli", ".warc", lambda: _record(bomb("br"), "Content-Encoding: br"), "too big"),
    Case("WARC body of 3 GB in zstd", ".warc", lambda: _record(bomb("zstd"), "Content-Encoding: zstd"), "too big"),
    Case("HAR bytes, inside", ".har", lambda: _har(limits.MAX_CAPTURE_BYTES - MB)),
    Case("HAR bytes, past", ".har", lambda: _har(limits.MAX_CAPTURE_BYTES + MB), "too big"),
    Case("MHTML bytes, inside", ".mhtml", lambda: _mhtml(limits.MAX_MHTML_BYTES)),
    Case("MHTML bytes, past", ".mhtml", lambda: _mhtml(limits.MAX_MHTML_BYTES + 5 * MB), "too big"),
)

ONTOLOGIES = (
    Case("30,000 classes", ".ttl", lambda: _classes(30_000)),
    Case("ontology bytes, inside", ".ttl", lambda: _classes(60_000, comment="x" * 48)),
    Case("ontology bytes, inside, OWL/XML", ".owx", lambda: _owl_xml(MAX_BYTES // 67)),
    Case("ontology bytes, past", ".ttl", lambda: _classes(60_000, comment="x" * 60), "MB at most"),
    Case("triples, inside", ".ttl", lambda: f"{PREFIXES}:a :b ({'1 ' * (MAX_TRIPLES // 2 - 5)}) .".encode()),
    Case("triples, past", ".ttl", lambda: f"{PREFIXES}:a :b ({'1 ' * 4_000_000}) .".encode(), "triples at most"),
    Case("inheritance, inside", ".ttl", lambda: _classes(990, children=1)),
    Case("inheritance, past", ".ttl", lambda: _classes(20_000, children=1), "inherit more than"),
    Case(
        "a prefix of 1 MB",
        ".ttl",
        lambda: f"@prefix : <a:{'a' * MB}> . {_numbered(':{} a :b .', 9000)}".encode(),
        "IRI",
    ),
    Case("nested XML entities", ".owl", _entities, "not valid XML"),
    Case("nested Turtle", ".ttl", lambda: f"{PREFIXES}:a :b {'[ :b ' * 200_000}1{']' * 200_000} .".encode()),
    Case("nested JSON-LD", ".jsonld", lambda: b'{"a":' * 500 + b"1" + b"}" * 500, "nested more than"),
)
