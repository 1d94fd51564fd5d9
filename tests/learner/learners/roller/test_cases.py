"""Invented sites, each with a shape that breaks other extractors. site.json says which."""

import json
from pathlib import Path

import pytest

from learner import Page, learn
from learner.rules.rule_file import decode_rule, encode_rule
from learner.utilities.html_file import snapshot_from_bytes
from tests.labelled_pages import Warnings, dataset, plain

CASES = sorted((Path(__file__).parents[3] / "fixtures" / "cases").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    train = json.loads((case / "site.json").read_bytes())["train"]
    pages = []
    for line in map(json.loads, (case / "truth.jsonl").read_bytes().splitlines()):
        snapshot = snapshot_from_bytes((case / "pages" / line["page"]).read_bytes(), line["page"], url=line.get("url"))
        pages.append((Page.from_snapshot(snapshot, line["page"]), line["records"]))
    warnings = Warnings()
    rule = decode_rule(encode_rule(learn(dataset(*(one for one in pages if one[0].name in train)), monitor=warnings)))
    assert warnings.messages == []
    for page, records in pages:
        assert plain(rule, page) == records, page.name
        assert rule.extract(page).fits == bool(records)
