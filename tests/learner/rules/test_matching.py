import pytest
from msgspec.structs import replace

from learner.dataset.annotation import Annotation, Dataset, Example
from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.dataset.record import Record, Value
from learner.errors import RollerError
from learner.features.condition import Condition
from learner.learners.training import learn
from learner.rules.slots.level import Boundary, Level
from learner.rules.slots.matching import matching_nodes
from learner.rules.slots.selector import Selector
from learner.rules.slots.slot_rule import SlotRule, Way

PAGE = Page(
    "<b class=cost>banner</b>"
    "<ul><li class=item><b class=cost>1</b><p><b class=cost>2</b><b>3</b></p><i>x</i><li>y<li class=item><b>4</b></ul>"
)
COST = Selector("b", (Condition("class", "cost"), Condition("record", up=1)))


@pytest.fixture(scope="module")
def rule():
    records = (Record({"cost": [Value("1")]}),)
    learnt = learn(Dataset((Example(PAGE, Annotation(records)),), Ontology.describing(records))).templates[0].rule
    top = Level(
        Boundary((Selector("li", (Condition("class", "item"),)),), (Selector("li"),)),
        (SlotRule("cost", (Way(COST, 1),), (Way(Selector("b"), 1),)),),
        {"part": Level(Boundary((Selector("p"),)), (SlotRule("cost", (Way(COST, 1),)),))},
    )
    return replace(learnt, top=top)


@pytest.mark.parametrize(
    ("slot", "clause", "condition", "texts"),
    [
        (("cost",), 0, 0, ["banner", "1", "2", "3", "4"]),
        (("cost",), 0, 1, ["banner", "1", "2"]),
        (("cost",), 0, 2, ["1", "4"]),
        (("cost",), 0, None, ["1"]),
        (("cost",), 1, None, ["1", "2", "3", "4"]),
        ((), 0, None, ["123x", "4"]),
        ((), 1, None, ["123x", "y", "4"]),
        (("part",), 0, None, ["23"]),
        (("part", "cost"), 0, None, ["2"]),
    ],
)
def test_the_nodes_of_a_condition_or_a_clause(rule, slot, clause, condition, texts):
    assert [node.text() for node in matching_nodes(rule, slot, clause, condition, PAGE)] == texts


def test_all_that_is_explained_can_be_shown_also_on_a_page_without_records(rule):
    for explanation in rule.explain():
        for number, clause in enumerate(explanation.clauses):
            for condition in (None, *range(len(clause.conditions))):
                assert matching_nodes(rule, explanation.slot, number, condition, PAGE)
                assert matching_nodes(rule, explanation.slot, number, condition, Page("<h1>Gone")) == []


@pytest.mark.parametrize(("slot", "clause", "condition"), [(("name",), 0, 0), (("cost",), 2, 0), (("cost",), 0, 3)])
def test_what_the_rule_lacks_is_named(rule, slot, clause, condition):
    with pytest.raises(RollerError, match="has no"):
        matching_nodes(rule, slot, clause, condition, PAGE)
