"""Crawls the invented shop twice, once killed half-way, and counts records lost and doubled.

python -m benchmarks.crawl [--pages 2000]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.shop import PER_PAGE, Shop, product, write_examples

ROLLER = (sys.executable, "-c", "from roller_site.main import main; main()")


class Result(NamedTuple):
    records: int
    lost: int
    doubled_or_wrong: int
    fetched_twice: int
    too_early: int
    answers: dict[int, int]
    seconds: float


def trial(pages: int, work: Path, *, kill: bool) -> Result:
    with Shop(pages // (PER_PAGE + 1)) as shop:
        subprocess.run([*ROLLER, "learn", write_examples(work, shop.url), "-o", work / "rule.json"], check=True)
        command = [*ROLLER, "crawl", work / "rule.json", f"{shop.url}/list/1", "--state", work / "state"]
        command += ["--delay", "0", "--max-pages", str(2 * pages), "-o", work / "records.jsonl"]
        start = time.perf_counter()
        if kill:
            with subprocess.Popen(command) as crawler:
                while shop.answers[200] < pages // 2:
                    if crawler.poll() is not None:
                        raise SystemExit("the crawler ended before it could be killed")
                    time.sleep(0.002)
                crawler.kill()
        subprocess.run(command, check=True)
        seconds = time.perf_counter() - start
    lines = map(json.loads, (work / "records.jsonl").read_text().splitlines())
    found = Counter(json.dumps(record, sort_keys=True) for line in lines for record in line["records"])
    wanted = Counter(json.dumps(product(number), sort_keys=True) for number in range(shop.list_pages * PER_PAGE))
    lost, extra = (wanted - found).total(), (found - wanted).total()
    return Result(
        found.total(), lost, extra, shop.answers[200] - pages, shop.early, dict(shop.answers), round(seconds, 1)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2000, help=f"a multiple of {PER_PAGE + 1}")
    pages, faults = parser.parse_args().pages, 0
    for kill in (False, True):
        with tempfile.TemporaryDirectory() as work:
            result = trial(pages, Path(work), kill=kill)
        print("killed half-way:" if kill else "undisturbed:", result, flush=True)
        faults += result.lost + result.doubled_or_wrong + result.too_early
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
