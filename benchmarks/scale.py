"""Extracts invented pages from one WARC file: with one process, with --jobs 2, and on a local Dask cluster.

python -m benchmarks.scale [--pages 100000]
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from distributed import Client, LocalCluster

from benchmarks.crawl import ROLLER
from benchmarks.shop import detail_page, write_examples


class Run(NamedTuple):
    seconds: float
    digest: str
    megabytes: tuple[int, int]
    """The largest process's resident memory: its peak in the first half of the run, and in the second."""


def warc_record(url: str, body: bytes, kind: str = "text/html") -> bytes:
    http = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
    head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(http)}\r\n\r\n"
    return head.encode() + http + b"\r\n\r\n"


def shop_records(pages: int) -> Iterable[bytes]:
    return (warc_record(f"http://shop.example/item/{number}", detail_page(number).encode()) for number in range(pages))


def prepare(work: Path, pages: int) -> None:
    with (work / "shop.warc.gz").open("wb") as file:
        file.writelines(gzip.compress(record, 1) for record in shop_records(pages))
    examples = write_examples(work, "http://shop.example", lists=False)
    subprocess.run([*ROLLER, "learn", examples, "-o", work / "rule.json"], check=True)


def extract(work: Path, *options: str, meanwhile: Callable[[], None] = lambda: None) -> Run:
    output, peaks, start = work / "records.jsonl", [], time.perf_counter()
    with subprocess.Popen(
        [*ROLLER, "extract", work / "rule.json", work / "shop.warc.gz", "-o", output, *options]
    ) as run:
        while run.returncode is None:
            with suppress(psutil.NoSuchProcess):
                peaks.append(max(child.memory_info().rss for child in psutil.Process().children(recursive=True)) >> 20)
            meanwhile()
            with suppress(subprocess.TimeoutExpired):
                run.wait(0.2)
    seconds, half = time.perf_counter() - start, len(peaks) // 2
    if run.returncode:
        raise SystemExit(f"roller extract {' '.join(options)} failed")
    with output.open("rb") as file:
        digest = file_digest(file, "sha256").hexdigest()[:12]
    return Run(round(seconds, 1), digest, (max(peaks[: half + 1]), max(peaks[half:])))


def on_cluster(work: Path, workers: int, kill_after: int | None = None) -> Run:
    """With `kill_after`, one worker is killed once so many parts are written."""
    parts = work / "records.jsonl.parts"
    settings: Any = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "silence_logs": 50}
    with LocalCluster(n_workers=workers, **settings) as cluster, Client(cluster) as client:
        victims = list(client.run(os.getpid).values())[: kill_after is not None]

        def kill() -> None:
            if victims and len(list(parts.glob("*.part"))) >= (kill_after or 0):
                psutil.Process(victims.pop()).kill()

        run = extract(work, "--scheduler", cluster.scheduler_address, meanwhile=kill)
    if victims:
        raise SystemExit("the run ended before a worker could be killed; give it more pages")
    return run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as folder:
        prepare(work := Path(folder), pages)
        trials = {
            "one process": lambda: extract(work),
            "--jobs 2": lambda: extract(work, "--jobs", "2"),
            "one worker": lambda: on_cluster(work, 1),
            "two workers": lambda: on_cluster(work, 2),
            "two workers, one killed": lambda: on_cluster(work, 2, pages // 1500),
        }
        runs = {}
        for name, trial in trials.items():
            runs[name] = run = trial()
            print(f"{name:24} {run.seconds:6.1f} s  output {run.digest}  MB by half {run.megabytes}", flush=True)
        whole = sum(1 for _ in (work / "records.jsonl").open()) == pages
    same = whole and len({run.digest for run in runs.values()}) == 1
    flat = all(run.megabytes[1] <= 1.2 * run.megabytes[0] for run in runs.values())
    speed_up = runs["one worker"].seconds / runs["two workers"].seconds
    print(f"same records: {same}; flat memory: {flat}; two workers against one: {speed_up:.2f}")
    print(f"--jobs 2 against one process: {runs['one process'].seconds / runs['--jobs 2'].seconds:.2f}")
    print(f"100 million such pages: {2 * runs['two workers'].seconds * 1e8 / pages / 3600:.1f} core-hours")
    return int(not (same and flat and speed_up >= 1.7))


if __name__ == "__main__":
    sys.exit(main())
