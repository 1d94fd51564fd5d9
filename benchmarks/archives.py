"""Whether a project is the same after an export and an import, and what they cost.

python -m benchmarks.archives [SITE...] [--pages N...] [--changes N]

A SITE is an unpacked folder of the bench. Three of its pages are labelled from its truth, a rule is learnt, and the
project goes through an archive. `--pages` does the same with that many invented pages, to count queries, CPU time and
memory. `--changes` imports the archive of tests/fixtures with one value changed, and opens its screens.
The exit status is 1 if anything differs or fails.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from roller_site.database import reach_server_data


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sites", metavar="SITE", type=Path, nargs="*")
    parser.add_argument("--pages", metavar="N", type=int, nargs="+", default=[])
    parser.add_argument("--changes", metavar="N", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(ROLLER_DATA=folder, ROLLER_URL="", DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""))
        reach_server_data(or_start=True)
        from benchmarks import archive_trials as trials

        passed = [*map(trials.round_trip, options.sites), *map(trials.cost, options.pages)]
        return 0 if all(passed) and (not options.changes or trials.changed_values(options.changes)) else 1


if __name__ == "__main__":
    sys.exit(main())
