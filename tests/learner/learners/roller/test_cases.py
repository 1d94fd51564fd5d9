"""Invented sites, each with a shape that breaks other extractors. site.json says which."""

import json
from pathlib import Path

import pytest

from learner import Page, learn
from learner.rules.rule_file import decode_rule, encode_rule
from learner.utilities.html.from_bytes import snapshot_from_bytes
from tests.labelled_pages import Warnings, dataset, example, plain

CASES = sorted((Path(__file__).parents[3] / "fixtures" / "cases").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case):
    train = json.loads((case / "site.json").read_bytes())["train"]
    pages, examples = [], []
    for line in map(json.loads, (case / "truth.jsonl").read_bytes().splitlines()):
        snapshot = snapshot_from_bytes((case / "pages" / line["page"]).read_bytes(), line["page"], url=line.get("url"))
        page, complete = Page.from_snapshot(snapshot, line["page"]), line.get("complete", True)
        pages += [(page, line["records"])] * complete
        examples += [example(page, line["records"], complete=complete)] * (line["page"] in train)
    warnings = Warnings()
    rule = decode_rule(encode_rule(learn(dataset(*examples), monitor=warnings)))
    assert warnings.messages == []
    for page, records in pages:
        assert plain(rule, page) == records, page.name
        assert rule.extract(page).fits == bool(records)
