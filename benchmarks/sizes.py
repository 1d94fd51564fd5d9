"""Whether the whole job works at the largest sizes that are promised, and how its cost grows.

python -m benchmarks.sizes [--shapes table page project] [--parts app commands browser] [--pictures FOLDER]

Each step is done on invented pages at a tenth of the size and at full size. Every process but Chromium's has 2 GB.
Seconds are of CPU time, and "lock" is the longest transaction. In the browser they are those of the tab's main thread,
and memory is its scripts'. The exit status is 1 if a step fails, takes over twenty times as long at full size, makes a
query for every fifty records, or holds the lock for five seconds. Uploading stores each page by itself, so that a
cancel keeps those that came before: it may make six queries a page.
"""

import argparse
import gc
import os
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.meter import Cost
from benchmarks.sizes_commands import command_costs
from benchmarks.stock import SHAPES, Shape
from roller_site.startup import set_up

MEMORY = 2 * 1024**3
PARTS = ("app", "commands", "browser")


def costs_of(part: str, shape: Shape, pictures: Path | None) -> list[Cost]:
    """In a process of its own."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        if part == "browser":
            from benchmarks.sizes_browser import browser_costs

            return browser_costs(shape, Path(folder), MEMORY, pictures)
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        if part == "commands":
            return command_costs(shape, Path(folder))
        os.environ["ROLLER_DATA"] = folder
        set_up()
        gc.set_threshold(20_000)  # as in the server and its workers
        from benchmarks.sizes_app import app_costs

        return app_costs(shape)


def faults_of(small: Cost, full: Cost, shape: Shape) -> list[str]:
    allowed = 6 * shape.pages if full.step == "upload" else shape.pages * shape.records // 50
    faults = {
        "worse than linear": full.seconds > max(20 * small.seconds, 1),
        "a query for each row": (full.queries or 0) - (small.queries or 0) > max(allowed, 200),
        "a long lock": (full.lock or 0) > 5,
    }
    return [fault for fault, found in faults.items() if found]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shapes", nargs="+", choices=list(SHAPES), default=list(SHAPES))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--pictures", type=Path, help="a folder for a screenshot of each step in the browser")
    arguments = parser.parse_args()
    steps = failed = 0
    for name, part in ((name, part) for name in arguments.shapes for part in arguments.parts):
        if pictures := arguments.pictures and arguments.pictures / name:
            pictures.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            tenth, whole = (pool.submit(costs_of, part, shape, pictures).result() for shape in SHAPES[name])
        print(f"\n{f'{name}, {part}':28}{'a tenth':>9}{'full':>9}{'ratio':>7}{'MB':>6}{'queries':>16}{'lock':>8}")
        for small, full in zip(tenth, whole, strict=True):
            line = f"{full.step:28}{small.seconds:7.2f} s{full.seconds:7.2f} s"
            line += f"{full.seconds / max(small.seconds, 0.001):7.1f}{full.megabytes:6}"
            if full.queries is not None:
                line += f"{small.queries:8}{full.queries:8}{full.lock:6.2f} s"
            faults = faults_of(small, full, SHAPES[name][1])
            print(line, *(f"FAULT: {fault}" for fault in faults), flush=True)
            steps, failed = steps + 1, failed + bool(faults)
    print(f"\n{steps} steps, {failed} with faults")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
