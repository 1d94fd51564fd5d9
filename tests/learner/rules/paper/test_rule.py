import copy

import msgspec
import pytest

from learner.dataset.page.document import Page
from learner.errors import RollerError
from learner.rules.paper import classifier
from learner.rules.paper.rule import PaperRule


def line(slot, right, covered, *conditions):
    keys = "node", "feature", "operator", "value"
    tests = [dict(zip(keys, condition, strict=True)) for condition in conditions]
    return {"slot": slot, "right": right, "covered": covered, "conditions": tests}


RULE = {
    "classifier": {
        "context": [{"relation": "ancestor", "source": 0}],
        "model": {
            "type": "decision-list",
            "lines": [
                line("name", 9, 9, (0, "tag", "=", "b"), (1, "@class", "=", "list"), (0, "depth", ">", 1)),
                line("name", 1, 2, (0, "tag", "=", "b")),
            ],
        },
    },
    "records": {"grouping": "one", "fields": [{"name": "name", "label": "name", "many": True}]},
}
PAGE = Page("<div class=list><p><b>Ann</b><b></b><b>Bo</b></p></div><b>Legal</b>")


def test_any_vector_gives_a_node_its_slot_but_only_by_a_line_that_was_mostly_right():
    rule = msgspec.convert(RULE, PaperRule)
    assert [record.plain() for record in rule.extract(PAGE)] == [{"name": ["Ann", "Bo"]}]
    first, second = rule.explain()[1].clauses
    assert first.conditions == ('node.tag = "b"', 'node.ancestor.@class = "list"', "node.depth > 1")
    assert second.sentence == "Extracts nothing, as it was right on 1 of 2 example nodes."


def test_a_context_that_explodes_on_a_page_is_refused(monkeypatch):
    monkeypatch.setattr(classifier, "MAX_VECTORS", 20)
    with pytest.raises(RollerError, match=r"page: the rule cannot be run: .* more than 20 vectors"):
        msgspec.convert(RULE, PaperRule).extract(PAGE)


CONDITION = "classifier.model.lines.0.conditions.2"
AXES = [{"node": 0, "feature": "depth", "weight": 1, "span": 3}]


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("classifier.context.0.relation", "os:system", "no feature 'os:system'"),
        ("classifier.context.0.relation", "tag", "not a relation"),
        ("classifier.context.0.source", 1, "not an earlier"),
        ("classifier.context.0.source", -1, "not an earlier"),
        ("classifier.context", [{"relation": "children", "source": 0}] * 9, "at most 8"),
        (f"{CONDITION}.node", 2, "no node 2"),
        (f"{CONDITION}.feature", "parent", "is a relation"),
        (f"{CONDITION}.feature", "tag", "tag is not a number"),
        (f"{CONDITION}.value", "1", "needs a number"),
        (f"{CONDITION}.value", float("nan"), "needs a number"),
        (f"{CONDITION}.operator", "~", "Invalid enum"),
        ("classifier.model.lines.0.right", 10, "10 of 9"),
        ("classifier.model.lines.0.slot", "age", "'age', which the records do not have"),
        ("classifier.model", {"type": "exemplars", "axes": AXES, "lines": [{"slot": None, "sides": []}]}, "one side"),
        ("classifier.model", {"type": "exemplars", "axes": AXES, "lines": [{"slot": None, "sides": [[1]]}]}, "two"),
        ("classifier.model.lines", [line("name", 1, 1, (0, f"@a{n}", "=", "")) for n in range(301)], "at most 300"),
        ("records.grouping", "node", "have a label"),
        ("records.fields.0.label", None, "either a label or records"),
        ("records.fields", [{"name": "a", "label": "name"}, {"name": "b", "label": "name"}], "same label"),
    ],
)
def test_a_damaged_rule_is_refused(path, value, cause):
    rule = part = copy.deepcopy(RULE)
    *steps, last = path.split(".")
    for step in steps:
        part = part[int(step) if step.isdigit() else step]
    part[last] = value
    with pytest.raises(msgspec.ValidationError, match=cause):
        msgspec.convert(rule, PaperRule)
