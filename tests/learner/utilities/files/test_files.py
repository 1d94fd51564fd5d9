import base64
import gzip
import io
import json
import random
import re
import struct
import subprocess
import sys
import zipfile
import zlib
from email.message import EmailMessage

import brotli
import pytest

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.files.folder import read_path
from learner.utilities.html.markup import NO_ADDRESS
from learner.utilities.web.content_coding import zstd
from tests.page_files import read_pages

SHOP = "https://shop.example/"
PAGE = "<link rel=stylesheet href=a.css><h1>Café</h1><img src=a.png>"
SAVED = {
    "Café.html": f'<!-- saved from url=(0021){SHOP} --><link rel=stylesheet href="./Café_files/a.css">',
    "Café_files/a.css": "p { background: url(b%20c.png?v=2) }",
    "Café_files/b c.png": "png",
    "Café_files/frame.html": "<p>A frame",
    "list/p10.html": "<img src=../logo.png><img src=../notes.txt>",
    "list/p2.HTM": "<p>Two",
    "list/item.php": "<!DOCTYPE html><p>Item",
    "list/empty.html": "",
    "logo.png": "png",
    "notes.txt": "Private",
    "report.pdf": "%PDF-1.4",
    "__MACOSX/._Café.html": "\0\5",
    ".git/x.html": "<p>Hidden",
}


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, body in files.items():
            archive.writestr(name, body)
    return stream.getvalue()


def warc_record(path, content_type, body, status="200 OK", headers=(), kind="response"):
    block = "\r\n".join([f"HTTP/1.1 {status}", f"Content-Type: {content_type}", *headers, "", ""]).encode() + body
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {SHOP}{path}\r\nContent-Length: {len(block)}\r\n\r\n"
    return head.encode() + block + b"\r\n\r\n"


RECORDS = [
    warc_record("", "text/html; charset=latin1", PAGE.encode("latin1")),
    warc_record("gone", "text/html", b"<p>Gone", "404 Not Found"),
    warc_record("a.css", "text/css", b"p{}"),
    warc_record("a.png", "image/png", b"\x89PNG"),
]


def arc_header(more=""):
    fields = "1 0 Archive\nURL IP-address Archive-date Content-type Archive-length\n"
    return f"filedesc://a.arc 0.0.0.0 20010101000000 text/plain{more} {len(fields)}\n{fields}\n".encode()


def arc_record(path, content_type, body, status="200 OK", more=""):
    block = f"HTTP/1.0 {status}\r\nContent-Type: {content_type}\r\n\r\n".encode() + body
    return f"{SHOP}{path} 192.0.2.1 20010101000000 {content_type}{more} {len(block)}\n".encode() + block + b"\n"


ARC_RECORDS = [
    arc_header(),
    arc_record("", "text/html", PAGE.encode()),
    arc_record("a.css", "text/css", b"p{}"),
    arc_record("a.png", "image/png", b"\x89PNG"),
]


def har():
    contents = {
        "": {"mimeType": "text/html; charset=latin1", "text": PAGE},
        "a.css": {"mimeType": "text/css", "text": "p{}"},
        "a.png": {"mimeType": "image/png", "text": base64.b64encode(b"\x89PNG").decode(), "encoding": "base64"},
    }
    entries = [{"request": {"url": SHOP + p}, "response": {"status": 200, "content": c}} for p, c in contents.items()]
    frame = {"url": SHOP + "frame", "headers": [{"name": "Sec-Fetch-Dest", "value": "iframe"}]}
    entries.append({**entries[0], "request": frame})
    return json.dumps({"log": {"entries": entries}}).encode()


def mhtml():
    message = EmailMessage()
    message.set_content(PAGE, "html", cte="quoted-printable", headers=[f"Content-Location: {SHOP}"])
    message.add_related("p{}", "css", headers=[f"Content-Location: {SHOP}a.css"])
    message.add_related(b"\x89PNG", "image", "png", headers=[f"Content-Location: {SHOP}a.png"])
    return message.as_bytes()


ARCHIVES = {
    "a.warc": b"".join(RECORDS),
    "a.warc.gz": b"".join(map(gzip.compress, RECORDS)),
    "whole.warc.gz": gzip.compress(b"".join(RECORDS)),
    "a.arc": b"".join(ARC_RECORDS),
    "a.arc.gz": b"".join(map(gzip.compress, ARC_RECORDS)),
    "a.har": har(),
    "bom.har": b"\xef\xbb\xbf" + har(),
    "a.mhtml": mhtml(),
    "crlf.mht": mhtml().replace(b"\n", b"\r\n"),
    "cr.mht": mhtml().replace(b"\n", b"\r"),
    "spaces.mht": re.sub(rb"(?<=.)\n", b" \n", mhtml().replace(b"<h1>", b"<h=\n1>")),
    "a.zip": zipped({"a.warc": b"".join(RECORDS)}),
}


@pytest.mark.parametrize("container", ["zip", "folder"])
def test_saved_pages_come_with_their_files(container, tmp_path):
    for name, text in SAVED.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    found = read_pages(str(tmp_path), zipped(SAVED)) if container == "zip" else read_path(tmp_path)
    pages = {name.removeprefix(f"{tmp_path}/"): page for name, page in found}

    listed = [name for name in pages if name.startswith("list/")]
    assert listed == ["list/empty.html", "list/item.php", "list/p2.HTM", "list/p10.html"]
    assert pages.keys() - listed == {"Café.html", "report.pdf"}
    assert "empty.html is empty" in str(pages["list/empty.html"])
    assert "report.pdf is a PDF" in str(pages["report.pdf"])
    assert pages["Café.html"].url == SHOP
    assert set(pages["Café.html"].resources) == {
        SHOP + "Caf%C3%A9_files/" + name for name in ("a.css", "b%20c.png?v=2")
    }
    assert set(pages["list/p10.html"].resources) == {NO_ADDRESS + "logo.png"}


def test_a_page_reads_nothing_outside_its_folder(tmp_path):
    (tmp_path / "secret.png").write_text("secret")
    (folder := tmp_path / "pages").mkdir()
    (folder / "link.png").symlink_to(tmp_path / "secret.png")
    (folder / "own.png").write_text("own")
    links = ["own.png", "link.png", "../secret.png", "%2e%2e/secret.png", f"/%2f{tmp_path}/secret.png", "a%00.png"]
    (folder / "p.html").write_text("".join(f"<img src={link}>" for link in links))
    [(_, page)] = read_path(folder / "p.html")
    assert [resource.body for resource in page.resources.values()] == [b"own"]


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_gives_the_page_its_address_and_its_files(name, renamed):
    [(_, page)] = read_pages("upload" if renamed else name, ARCHIVES[name])
    assert (page.html.strip(), page.url) == (PAGE, SHOP)
    assert {key: value.body.strip() for key, value in page.resources.items()} == {
        SHOP + "a.css": b"p{}",
        SHOP + "a.png": b"\x89PNG",
    }


@pytest.mark.parametrize("name", ARCHIVES)
def test_resources_can_be_left_out(name, tmp_path):
    (tmp_path / name).write_bytes(ARCHIVES[name])
    [(_, page)] = read_path(tmp_path, resources=False)
    assert (page.html.strip(), page.resources) == (PAGE, {})


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_file_cut_anywhere_never_gives_part_of_a_page(name):
    body = ARCHIVES[name]
    for size in range(80, len(body)):
        pages = [page for _, page in read_pages(name, body[:size])]
        assert pages
        assert all(isinstance(page, RollerError) or page.html.strip() == PAGE for page in pages), size


@pytest.mark.parametrize("name", ARCHIVES)
def test_damage_is_reported_and_never_raised(name):
    chance = random.Random(name)
    for _ in range(300):
        body = bytearray(ARCHIVES[name])
        body[chance.randrange(len(body))] = chance.randrange(256)
        assert list(read_pages(name, bytes(body)))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kept", [20, 70, 96, 98, 110, 150])
def test_a_warc_that_is_cut_short_gives_its_whole_pages_and_says_so(pack, kept):
    first, *_, last = read_pages("a.warc", pack(RECORDS[0] + RECORDS[0][:kept]))
    assert first[1].html == PAGE
    assert "cut short" in str(last[1])


def test_one_damaged_member_does_not_stop_the_rest():
    body = zipped({"a.html": "<p>First", "b.html": "<p>Second"}, zipfile.ZIP_STORED).replace(b"First", b"Wrong")
    (_, first), (_, second) = read_pages("z.zip", body)
    assert "z.zip/a.html could not be unpacked" in str(first)
    assert second.html == "<p>Second"


def test_a_zip_that_expands_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "HARMLESS_EXPANSION_BYTES", limits.MEGABYTE)
    [(_, error)] = read_pages("z.zip", zipped({"a.html": " " * 5 * limits.MEGABYTE}))
    assert "z.zip unpacks to 5 MB" in str(error)


def test_nothing_to_read_is_an_error(tmp_path):
    nested = zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"p.html": PAGE})})})})
    for pages, cause in [
        (read_path(tmp_path), "holds no web pages"),
        (read_path(tmp_path / "gone.html"), "gone.html could not be read: no such file"),
        (read_pages("z.zip", zipped({"a.css": "p{}"})), "z.zip holds no web pages"),
        (read_pages("z.zip", nested), "too many archives"),
    ]:
        [(_, error)] = pages
        assert cause in str(error)


def test_a_plain_file_is_read_without_heavy_imports(tmp_path):
    (tmp_path / "p.html").write_text("<p>Text")
    code = f"""import sys, pathlib, learner.utilities.files.folder as files
[(_, page)] = files.read_path(pathlib.Path({str(tmp_path)!r}), resources=False)
print(page.html, *{{'tinycss2', 'warcio', 'requests', 'playwright'}} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=120) == "<p>Text\n"


def chunked(body):
    return b"5;x=1\r\n%s\r\n%x\r\n%s\r\n0\r\nTrailer: 1\r\n\r\n" % (body[:5], len(body) - 5, body[5:])


CODINGS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd.compress}
LONG_PAGE = "".join(f"<p>{number}" for number in range(40_000))[:100_000]


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("stored", ["packed", "chunked", "decoded"])
def test_a_recorded_body_is_decoded(coding, stored):
    body = LONG_PAGE.encode() if stored == "decoded" else CODINGS[coding](LONG_PAGE.encode())
    headers = [f"Content-Encoding: {coding}", *["Transfer-Encoding: Chunked"] * (stored != "packed")]
    record = warc_record("", "text/html", chunked(body) if stored == "chunked" else body, headers=headers)
    assert [page.html for _, page in read_pages("a.warc", record)] == [LONG_PAGE]


@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("framing", ["length", "chunks", "none"])
def test_a_download_that_broke_off_gives_no_page(coding, framing):
    body = CODINGS[coding](LONG_PAGE.encode())
    told = {"length": [f"Content-Length: {len(body)}"], "chunks": ["Transfer-Encoding: chunked"], "none": []}[framing]
    half = (chunked(body) if framing == "chunks" else body)[: len(body) // 2]
    record = warc_record("", "text/html", half, headers=[f"Content-Encoding: {coding}", *told])
    assert [str(page) for _, page in read_pages("a.warc", record)] == [f"{SHOP} is cut short in the archive."]


def test_revisits_and_redirects_lead_to_their_content():
    def digested(kind, digest):
        return f"{kind}\r\nWARC-Payload-Digest: sha1:{digest}"

    records = [
        warc_record("old", "text/html", b"<p>Moved", "301 Moved", ["Location: /"]),
        warc_record("", "text/html", PAGE.encode(), kind=digested("response", "A")),
        warc_record("", "text/html", b"", kind=digested("revisit", "A")),
        warc_record("a.css", "text/html", b"", "302 Found", ["Location: v2/a.css"]),
        warc_record("v2/a.css", "text/css", b"p{}"),
        warc_record("b.png", "image/png", b"png", kind=digested("response", "B")),
        warc_record("a.png", "image/png", b"", kind=digested("revisit", "B")),
        warc_record("elsewhere", "text/html", b"", kind=digested("revisit", "C")),
    ]
    (_, page), (_, error) = read_pages("a.warc", b"".join(records))
    assert {key: one.body for key, one in page.resources.items()} == {SHOP + "a.css": b"p{}", SHOP + "a.png": b"png"}
    assert f"a.warc has no content for {SHOP}elsewhere" in str(error)


@pytest.mark.parametrize("packing", ["gzip", "zips in a zip", "content encoding"])
def test_one_allowance_covers_all_that_a_file_unpacks_to(monkeypatch, packing):
    monkeypatch.setattr(limits, "HARMLESS_EXPANSION_BYTES", limits.MEGABYTE)
    page = b"<p>" + b"x" * 600_000
    body = {
        "gzip": gzip.compress(warc_record("", "text/html", page) * 4),
        "zips in a zip": zipped({f"{number}.zip": zipped({"p.html": page}) for number in range(4)}),
        "content encoding": warc_record("", "text/html", gzip.compress(page), headers=["Content-Encoding: gzip"]) * 4,
    }[packing]
    *before, (_, error) = read_pages("bomb", body)
    assert [one.html for _, one in before] in ([], [page.decode()])
    assert "bomb unpacks to 1 MB or more" in str(error)


def test_a_method_that_unpacks_without_bound_is_refused():
    [(_, error)] = read_pages("z.zip", zipped({"a.html": PAGE}, zipfile.ZIP_BZIP2))
    assert "not packed in the standard way" in str(error)


def test_a_name_in_a_code_page_is_read_from_its_unicode_twin():
    info, name = zipfile.ZipInfo("XXX.html"), "Чай.html".encode()
    info.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32("Чай.html".encode("cp866"))) + name
    body = zipped({info: PAGE}).replace(b"XXX", "Чай".encode("cp866"))
    assert [name for name, _ in read_pages("z.zip", body)] == ["z.zip/Чай.html"]


@pytest.mark.parametrize(("title", "paths"), [(SHOP, ["a"]), ("A tab's title", ["a", "b"])])
def test_a_visit_that_chrome_recorded_has_one_page(title, paths):
    response = {"status": 200, "content": {"mimeType": "text/html", "text": PAGE}}
    entries = [{"pageref": "1", "request": {"url": SHOP + path}, "response": response} for path in "ab"]
    body = json.dumps({"log": {"pages": [{"id": "1", "title": title}], "entries": entries}}).encode()
    assert [name for name, _ in read_pages("a.har", body)] == [SHOP + path for path in paths]


def test_notes_are_not_taken_for_a_page():
    [(_, error)] = read_pages("notes.md", b"# Notes")
    assert "notes.md is plain text" in str(error)


def test_a_record_that_is_longer_than_it_says_gives_no_page():
    pages = read_pages("a.warc", RECORDS[0].replace(b"<h1>", b"<h1>Edited afterwards") + RECORDS[2])
    assert [type(page) for _, page in pages] == [RollerError] * 2


def test_a_zip_of_too_many_files_is_refused_before_they_are_listed(monkeypatch):
    body = zipped({f"{number}.html": "<p>x" for number in range(4)})
    monkeypatch.setattr(limits, "MAX_ZIP_MEMBERS", 4)
    assert [page.html for _, page in read_pages("a.zip", body)] == ["<p>x"] * 4
    monkeypatch.setattr(limits, "MAX_ZIP_MEMBERS", 3)
    monkeypatch.setattr(zipfile, "ZipInfo", lambda *_: pytest.fail("a file was listed"))
    ((_, error),) = read_pages("a.zip", body)
    assert "a.zip holds too many files" in str(error)


def test_the_files_of_an_inner_zip_do_not_count_for_the_outer(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIP_MEMBERS", 3)
    inner = zipped({f"{number}.html": "<p>x" for number in range(3)})
    with zipfile.ZipFile(outer := io.BytesIO(), "w") as archive:
        archive.comment = b"With a comment, the end of the file is searched for the list."
        archive.writestr("a.zip", inner)
        archive.writestr("b.zip", inner)
    assert [page.html for _, page in read_pages("all.zip", outer.getvalue())] == ["<p>x"] * 6


def test_half_a_character_does_not_spoil_a_recording():
    content = {"mimeType": "text/html", "text": "<p>\ud83d and \ude00, 😀, \\ud83d and \\\ud83d"}
    entry = {"request": {"url": SHOP}, "response": {"status": 200, "content": content}}
    ((_, page),) = read_pages("a.har", json.dumps({"log": {"entries": [entry]}}).encode())
    assert page.html == "<p>\ufffd and \ufffd, 😀, \\ud83d and \\\ufffd"


def related(start, *parts):
    head = f"MIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n start={start}; boundary=B\r\n\r\n"
    advert = "Content-Type: text/html\r\nContent-ID: <advert>\r\n\r\n<p>An advert"
    return (head + "".join(f"--B\r\n{part}\r\n" for part in (advert, *parts)) + "--B--\r\n").encode()


ROOT = f"Content-Type: text/html\r\nContent-Location: {SHOP}\r\n\r\n<p>The page"
EITHER = f"Content-Type: multipart/alternative; boundary=C\r\n\r\n--C\r\n\r\nPlain text\r\n--C\r\n{ROOT}\r\n--C--"


@pytest.mark.parametrize("start", ['"<root@a>"', '"root@a"', '"cid:root@a"', f'"{SHOP}"'])
@pytest.mark.parametrize("root", [ROOT, EITHER])
def test_the_page_of_an_mhtml_file_is_the_part_that_it_starts_with(start, root):
    [(_, page)] = read_pages("a.mhtml", related(start, f"Content-ID: <root@a>\r\n{root}"))
    assert (page.html, page.url) == ("<p>The page", SHOP)


def test_a_frame_does_not_stand_in_for_a_missing_page():
    [(_, error)] = read_pages("a.mhtml", related('"<root@a>"'))
    assert "lacks the part that it names as its page" in str(error)


@pytest.mark.parametrize("more", ["", " 200 checksum - 0 a.arc"], ids=["version 1", "version 2"])
def test_an_arc_file_gives_each_of_its_pages(more):
    lookup = f"dns:shop.example 192.0.2.1 20010101000000 text/dns{more} 2\nIN\n".encode()
    pages = [arc_record(path, "text/html", b"<p>" + path.encode(), more=more) for path in "ab"]
    body = b"".join([arc_header(more), lookup, *pages, arc_record("c", "text/html", b"<p>", "404 Gone", more)])
    found = [(name, page.url, page.html) for name, page in read_pages("a.arc", body)]
    assert found == [(SHOP + path, SHOP + path, f"<p>{path}") for path in "ab"]


def bare_revisit(path, *headers):
    head = ["WARC/1.1", "WARC-Type: revisit", f"WARC-Target-URI: {SHOP}{path}", *headers, "Content-Length: 0"]
    return "\r\n".join([*head, "", "", "", ""]).encode()


@pytest.mark.parametrize(
    ("revisit", "reported"),
    [
        (bare_revisit("b", "WARC-Payload-Digest: sha1:A"), False),
        (bare_revisit("b", "WARC-Payload-Digest: sha1:B"), True),
        (bare_revisit("b.png", "WARC-Payload-Digest: sha1:B"), False),
        (bare_revisit("b", f"WARC-Refers-To-Target-URI: {SHOP}a"), False),
        (warc_record("a", "", b"", "304 Not Modified", kind="revisit"), False),
        (warc_record("b", "", b"", "304 Not Modified", kind="revisit"), True),
    ],
)
def test_a_revisit_of_any_kind_is_reported_if_its_page_is_elsewhere(revisit, reported):
    held = warc_record("a", "text/html", b"<p>A", kind="response\r\nWARC-Payload-Digest: sha1:A")
    (_, page), *errors = read_pages("a.warc", revisit + held)
    assert page.html == "<p>A"
    cause = f"a.warc has no content for {SHOP}b, and refers to an earlier archive."
    assert [str(error) for _, error in errors] == [cause] * reported
