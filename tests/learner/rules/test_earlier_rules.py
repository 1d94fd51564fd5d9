import json
from pathlib import Path

import pytest

from learner import load_rule
from learner.dataset.page.document import Page
from learner.rules.rule_file import VERSION

EARLIER = Path(__file__).parents[2] / "fixtures" / "earlier"


@pytest.mark.parametrize("learner", ["roller", "roller-paper", "nlr", "softmealy", "fivatech", "iepad"])
@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_rule_file_of_each_format_version_gives_its_records(version, learner):
    path = EARLIER / f"rule-{version}" / f"{learner}.json"
    assert json.loads(path.read_bytes())["version"] == version
    rule = load_rule(path)
    records = rule.extract(Page(path.with_name("page.html").read_text())).records
    assert rule.learner == learner
    assert [record.plain() for record in records] == [
        {"name": ["Ladder"], "price": ["$42"]},
        {"name": ["Peg"], "price": ["$1"]},
        {"name": ["Mirror"], "price": ["$27"]},
    ]
