import csv
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.shop import product
from learner import save_rule
from tests.small_shop import SmallShop, shop_rule


def test_the_documented_spider_gives_a_frame(tmp_path):
    (code,) = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[3] / "docs/scaling.md").read_text(), re.DOTALL)
    save_rule(shop_rule(tmp_path), tmp_path / "rule.json")
    with SmallShop() as site:
        command = [sys.executable, "-c", code, tmp_path / "rule.json", f"{site.url}/list/1"]
        rows = csv.DictReader(subprocess.check_output(command, text=True, timeout=120).splitlines())
    assert list(rows) == [{slot: product(number)[slot][0] for slot in ("name", "price")} for number in range(38)]
