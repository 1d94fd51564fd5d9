import csv
import os
import re
import shlex
import socket
import subprocess
from contextlib import ExitStack

from pyarrow import parquet

from benchmarks.shop import product
from learner import save_rule
from tests.manual.reader import ENVIRONMENT, blocks, moved, python, shell
from tests.small_shop import shop_rule


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def test_several_cores_and_a_cluster(folder):
    extracting, starting = blocks("scaling", "sh")
    places = {"head:8786": free_address(), "head:8787": free_address(), "/data/warcs": folder / "warcs"}
    with ExitStack() as stack:
        for line in moved(starting, places).replace("auto", "1").splitlines():
            words = [*shlex.split(line), *(["--host", "127.0.0.1"] if "worker" in line else [])]
            server = subprocess.Popen(words, env=os.environ | ENVIRONMENT, cwd=folder, stderr=subprocess.PIPE)
            stack.enter_context(server)
            stack.callback(server.terminate)
            assert any(re.search(rb"Scheduler at|Registered to", line) for line in server.stderr)
        shell(moved(extracting, places), folder)
    assert len((folder / "records.jsonl").read_text().splitlines()) == 20
    assert parquet.read_table(folder / "records.parquet")["name"].to_pylist() == [product(n)["name"] for n in range(20)]


def test_the_spider_gives_a_frame(tmp_path, site):
    save_rule(shop_rule(tmp_path), tmp_path / "rule.json")
    (code,) = blocks("scaling", "python")
    rows = csv.DictReader(python(code, tmp_path, "rule.json", f"{site.url}/list/1").stdout.splitlines())
    assert list(rows) == [{slot: product(number)[slot][0] for slot in ("name", "price")} for number in range(38)]
