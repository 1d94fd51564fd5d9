"""Twenty signed-in users label at once, against a real `roller serve` on loopback.

python -m benchmarks.crowd [--pages N]
tests/with-postgres python -m benchmarks.crowd

First each labels a page of their own, with suggestions after every click, while their project learns again and again.
Meanwhile a project of N pages learns, runs twice, is re-keyed and is deleted. Then all twenty label one page, and all
press Undo there. Times are by the clock. The exit status is 1 after an error, a lost label or a failed job.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter

from benchmarks.crowd_user import Log, Visitor
from benchmarks.sizes_commands import ROLLER
from roller_site.startup import set_up


def report(logs: list[Log], counts: Counter[str]) -> int:
    print(f"{'':22}{'count':>7}{'median':>9}{'95%':>9}{'most':>9}")
    for kind in dict.fromkeys(kind for log in logs for kind in log.seconds):
        times = sorted(one for log in logs for one in log.seconds[kind])
        figures = statistics.median(times), times[int(0.95 * len(times))], times[-1]
        print(f"{kind:22}{len(times):7}", *(f"{one:6.2f} s" for one in figures))
    statuses = sum((log.statuses for log in logs), Counter[int]())
    errors = [error for log in logs for error in log.errors]
    print(*(f"{count:6} {name}" for name, count in counts.items()), *errors[:20], sep="\n")
    print(f"{statuses.total()} requests, by status {dict(sorted(statuses.items()))}; {len(errors)} errors")
    return int(bool(errors or counts["labels lost"] or counts["jobs failed"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=5_000, help="of the other project; default %(default)s")
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"ROLLER_DATA": folder, "DATABASE_URL": os.environ.get("TEST_DATABASE_URL", "")}
        command = [ROLLER, "serve", "--port", "0", "--no-open"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                link = server.stdout.readline().strip()
                set_up()
                from benchmarks.crowd_scene import Scene

                scene, begun = Scene(Visitor(link), link, pages), time.monotonic()
                scene.on_own_pages()
                scene.on_one_page()
                print(f"{scene.database}, {time.monotonic() - begun:.0f} s")
                return report([one.log for one in (scene.owner, *scene.users)], scene.counts)
            finally:
                server.terminate()


if __name__ == "__main__":
    sys.exit(main())
