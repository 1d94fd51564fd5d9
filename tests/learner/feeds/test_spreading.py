import gzip
import os
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from distributed import LocalCluster

from benchmarks import scale
from benchmarks.shop import detail_page
from learner.commands.dispatch import COMMANDS, run
from learner.feeds.parallel.warc_ranges import ranges

RECORDS = list(scale.shop_records(450))
PACKED = b"".join(map(gzip.compress, RECORDS))
PLAIN = b"".join(RECORDS)
PICTURES = [scale.warc_record(f"http://shop.example/{n}.png", bytes(5000), "image/png") for n in range(450)]
INNER = gzip.compress(scale.warc_record("http://shop.example/old.warc.gz", PACKED, "application/gzip"), 0)
REVISITS = [record.replace(b"Type: response", b"Type: revisit") for record in RECORDS]
ARCHIVES = {
    "plain.warc": PLAIN,
    "members.warc.gz": PACKED,
    "whole.warc.gz": gzip.compress(PLAIN, 0),
    "blocks.warc.gz": b"".join(gzip.compress(PLAIN[at : at + 60_000], 0) for at in range(0, len(PLAIN), 60_000)),
    "nested.warc.gz": PACKED + INNER + PACKED,
    "cut.warc": PLAIN[:-700],
    "cut.warc.gz": PACKED[:-100],
    "pictures.warc": b"".join(PICTURES),
    "late.warc": b"".join(PICTURES + RECORDS[:2]),
    "revisited.warc": b"".join(REVISITS[:9] + RECORDS + REVISITS[:9]),
    "elsewhere.warc": b"".join(REVISITS[:9] + RECORDS[5:-5] + REVISITS[-9:]),
    "only-revisits.warc": b"".join(REVISITS),
}


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    work = tmp_path_factory.mktemp("batch")
    scale.prepare(work, 6000)
    (work / "pages/1_files").mkdir(parents=True)
    for name in [*map("{}.html".format, range(40)), "1_files/frame.html", os.fsdecode(b"caf\xe9.html")]:
        (work / "pages" / name).write_text(detail_page(len(name)))
    (work / "pages/robot.html").write_text("<p>Are you a robot?")
    (work / "pages/empty.html").touch()
    with zipfile.ZipFile(work / "pages/more.zip", "w") as archive:
        for number in range(150):
            archive.writestr(f"{number}.html", detail_page(number))
    for name, body in ARCHIVES.items():
        (work / name).write_bytes(body)
    return work


@pytest.fixture
def extract(work, monkeypatch, capfdbinary):
    monkeypatch.chdir(work)
    return lambda *words: (run(COMMANDS, ["extract", "rule.json", *words]), *capfdbinary.readouterr())


@pytest.mark.parametrize("options", [(), ("--details",), ("--format", "csv")])
def test_several_processes_write_what_one_does(extract, options):
    inputs = ("pages", "missing.html", *(ARCHIVES if not options else ["cut.warc"]), "pages/3.html")
    alone = extract(*inputs, *options)
    assert alone[0] == 1 and alone[1].count(b"\n") > 600
    assert extract(*inputs, *options, "--jobs", "2") == alone


@pytest.mark.parametrize(
    "inputs",
    [("pages/1*.html", "./pages/**/2?.html"), ("./pages/*.htx", "pages/3.html"), ("pages/3.html", "pictures.warc")],
)
def test_several_processes_agree_with_one_on_what_is_there(extract, inputs):
    alone = extract(*inputs)
    assert b'"records":[{' in alone[1]
    assert extract(*inputs, "--jobs", "2") == alone


def test_several_processes_report_just_the_revisits_whose_content_is_in_no_stretch(extract):
    status, _, errors = extract("revisited.warc", "elsewhere.warc", "--jobs", "2")
    cause = b"elsewhere.warc has no content for http://shop.example/item/0 and 9 more, and refers to an earlier archive"
    assert (status, errors) == (1, b"error: %s.\n" % cause)


def test_several_processes_take_a_list_of_addresses(work, extract):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=work / "pages"))
    Thread(target=server.serve_forever, args=(0.01,)).start()
    try:
        urls = [f"http://127.0.0.1:{server.server_port}/{name}.html" for name in (*range(6), "robot", "gone")]
        (work / "addresses.txt").write_text("\n".join(urls))
        alone = extract("addresses.txt", "pages/3.html", "--details")
        assert alone[0] == 1 and alone[1].count(b'"records":[{') == 7
        assert extract("addresses.txt", "pages/3.html", "--details", "--jobs", "2") == alone
    finally:
        server.shutdown()
        server.server_close()


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.mark.parametrize(("name", "count"), [("plain.warc", 5), ("members.warc.gz", 5), ("whole.warc.gz", 0)])
def test_an_archive_is_cut_between_records(work, name, count):
    assert len(list(ranges(work / name, 1 << 20, 100))) == count


def test_a_cluster_survives_a_killed_worker(work):
    assert scale.on_cluster(work, 2, kill_after=1).digest == scale.extract(work).digest
    assert not (work / "records.jsonl.parts").exists()


def test_parts_are_used_again_unless_their_input_changed(work, extract):
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None, silence_logs=50) as cluster:
        words = ("pages", "plain.warc", "--scheduler", cluster.scheduler_address, "--parts", "kept")
        assert extract(*words)[1] == extract(*words[:2])[1]
        count = len(list((work / "kept").iterdir()))
        (work / "pages/0.html").write_text(detail_page(777_777))
        _, lines, warnings = extract(*words)
    assert f"{count - 1} parts were taken".encode() in warnings
    assert b"777777" in lines and lines == extract(*words[:2])[1]


def test_a_cluster_keeps_the_earlier_file_if_no_page_fits(work, extract):
    (work / "kept.jsonl").write_text("Yesterday's records")
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None, silence_logs=50) as cluster:
        status, _, _ = extract("pages/robot.html", "--scheduler", cluster.scheduler_address, "-o", "kept.jsonl")
    assert (status, (work / "kept.jsonl").read_text()) == (3, "Yesterday's records")


def test_a_worker_of_another_version_is_refused(extract, monkeypatch):
    monkeypatch.setattr("learner.feeds.parallel.cluster._VERSION", "99")
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None, silence_logs=50) as cluster:
        status, lines, warnings = extract("pages/3.html", "--scheduler", cluster.scheduler_address)
    assert (status, lines) == (1, b"") and b"every machine needs Roller 99" in warnings
