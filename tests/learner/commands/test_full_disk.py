import subprocess
from pathlib import Path

import pytest

from benchmarks.shop import write_examples
from tests.running_app import ROLLER

FULL = Path("/dev/full")


@pytest.mark.skipif(not FULL.exists(), reason="this system has no device that is always full")
def test_output_that_has_no_room_is_one_line_and_status_1(tmp_path):
    examples, rule = write_examples(tmp_path, "https://shop.example", lists=False), tmp_path / "rule.json"
    subprocess.run([ROLLER, "learn", examples, "-o", rule], check=True, timeout=120)
    with FULL.open("wb") as stream:
        done = subprocess.run(
            [ROLLER, "extract", rule, tmp_path / "1.html"], stdout=stream, stderr=subprocess.PIPE, timeout=120
        )
    assert (done.returncode, done.stderr) == (1, b"roller: the disk is full; make room and try again\n")
