import io

import numpy as np
import pytest

from learner.learners.paper.arff import write_arff
from learner.learners.paper.base_learners import BASE_LEARNERS, jrip
from learner.learners.paper.base_learners.decision_table import _cut_points
from learner.learners.paper.base_learners.part import _errors
from learner.learners.protocol import Options
from learner.learners.training import learn
from learner.rules.paper.decision_list import Condition
from learner.rules.rule_file import decode_rule, encode_rule
from tests.learner.learners.paper import examples as ex

ALL = list(BASE_LEARNERS)
MANY_RULES = [name for name in ALL if name != "conjunctive-rule"]


def given(model, table):
    slots = np.array([*(table.slots.index(line.slot) for line in model.lines), 0])
    return slots[model.outcomes(table)]


def halves(seed, noise=0.0, size=1600):
    """Slot 1 is a red thing of a middling size, and slot 2 a square one that is not; two columns tell nothing."""
    random = np.random.default_rng(seed)
    colour, shape = random.choice(["red", "green", "blue"], size), random.choice(["square", "round", "flat"], size)
    width = random.integers(0, 20, size)
    labels = np.where((colour == "red") & (width > 5) & (width < 15), 1, 2 * (shape == "square"))
    training = np.arange(size) < size // 2
    labels = np.where(training & (random.random(size) < noise), random.integers(0, 3, size), labels)
    idle = {"age": random.integers(0, 9, size), "side": random.choice(["left", "right"], size)}
    table = ex.table({**idle, "colour": colour, "shape": shape, "width": width}, labels)
    return table.part(training), table.part(~training)


@pytest.mark.parametrize("name", MANY_RULES)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_concept_is_learnt_and_carries_over(name, seed):
    training, test = halves(seed)
    assert (given(BASE_LEARNERS[name](training), test) == test.labels).mean() >= 0.97


@pytest.mark.parametrize("name", ["jrip", "ridor", "decision-table"])
def test_pruning_withstands_noise(name):
    training, test = halves(2, noise=0.1)
    assert (given(BASE_LEARNERS[name](training), test) == test.labels).mean() >= 0.9


@pytest.mark.parametrize("name", ALL)
def test_the_same_table_gives_the_same_model(name):
    assert BASE_LEARNERS[name](halves(3, 0.1, 300)[0]) == BASE_LEARNERS[name](halves(3, 0.1, 300)[0])


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("seed", range(6))
def test_tiny_and_contradictory_tables_give_a_model(name, seed):
    random, size = np.random.default_rng(seed), 2 + seed
    columns = {"n": random.integers(0, 2, size), "c": random.choice(["a", "b"], size)}
    table = ex.table(dict(list(columns.items())[seed % 3 // 2 : 1 + (seed % 3 > 0)]), [0, 1, *[seed % 3] * seed])
    assert set(given(BASE_LEARNERS[name](table), table)) <= set(table.labels)


@pytest.mark.parametrize("name", ALL)
def test_the_rule_file_holds_the_model(name):
    pages = [ex.COUNTRIES[:3], ex.COUNTRIES[3:], [("Kenya", "25"), ("Cuba", "53")]]
    html = ["".join(f"<p>{a}</p><i>{b}</i>" for a, b in countries) for countries in pages]
    records = [[{"code": code} for _, code in countries] for countries in pages]
    examples = ex.dataset(*list(zip(html, records, strict=True))[:2])
    rules = learn(examples, "roller-paper", Options(base_learner=name), ex.Listener())
    rule = decode_rule(encode_rule(rules)).templates[0].rule
    assert rule == rules.templates[0].rule
    assert ex.extracted(rule, html[2]) == ex.as_extracted(records[2])
    assert any(clause.conditions for explanation in rule.explain() for clause in explanation.clauses)


@pytest.mark.parametrize("name", [name for name in MANY_RULES if name != "wittgenstein"])
def test_the_search_reaches_the_country_codes(name):
    examples = ex.country_site()
    rule = ex.learnt(examples, base_learner=name)
    for page, annotation in examples.labelled:
        assert ex.extracted(rule, page) == [record.plain() for record in annotation.records]


def test_a_conjunctive_rule_is_one_rule():
    training, test = halves(0)
    model = BASE_LEARNERS["conjunctive-rule"](training.part(training.labels < 2))
    assert [line.slot for line in model.lines] == ["1", None]
    assert set(model.lines[0].conditions) == {
        Condition(0, "colour", "=", "red"),
        Condition(0, "width", ">", 5.5),
        Condition(0, "width", "<=", 14.5),
    }
    assert 2 not in given(model, test)


def test_jrip_spends_few_rules_on_chance():
    random = np.random.default_rng(0)
    table = ex.table({name: random.normal(size=600) for name in "abcde"}, np.arange(600) % 2)
    assert len(jrip.jrip(table).lines) <= 5 < 50 < len(BASE_LEARNERS["tree"](table).lines)


def test_jrips_optimisation_passes_shorten_the_rules(monkeypatch):
    def conditions():
        return sum(len(line.conditions) for seed in range(5) for line in jrip.jrip(halves(seed, 0.1)[0]).lines)

    optimised = conditions()
    monkeypatch.setattr(jrip, "OPTIMISATIONS", 0)
    assert optimised < conditions()


def test_ridor_nests_exceptions():
    training, _ = halves(0)
    lines = BASE_LEARNERS["ridor"](training).lines
    assert lines[-1].conditions == ()
    assert any(one.conditions and lines[0].conditions[: len(one.conditions)] == one.conditions for one in lines[1:])


def test_nnge_keeps_its_boxes_apart_and_gives_a_stranger_the_nearest():
    table = ex.table({"x": [0, 9, 1, 8, 5, 4, 6, 3, 7.4, 20]}, [0, 0, 0, 0, 1, 1, 1, 0, 0, 0])
    model = BASE_LEARNERS["nnge"](table.part(np.arange(7)))
    assert {(line.slot, line.sides) for line in model.lines} == {(None, ((0, 1),)), ("1", ((4, 6),)), (None, ((8, 9),))}
    assert given(model, table)[7:].tolist() == [1, 0, 0]


def test_c45s_pessimistic_errors():
    # Quinlan's voting example: six vectors and no error give 6 x 0.206, nine give 9 x 0.143.
    assert [round(_errors(size, 0) / size, 3) for size in (6, 9, 1)] == [0.206, 0.143, 0.75]
    assert _errors(16, 1) == pytest.approx(2.5, abs=0.05)


def test_fayyad_and_irani_cut_only_where_it_pays():
    assert _cut_points(np.array([[9.0, 9, 0, 0, 9], [0, 0, 9, 9, 0]]) * 3) == [1, 3]
    assert _cut_points(np.array([[1.0, 0, 1, 0], [0, 1, 0, 1]])) == []


@pytest.mark.parametrize(("balancing", "last"), [("copies", ["", ""]), ("weights", [",{2}"]), ("none", [""])])
def test_arff(balancing, last):
    stream = io.StringIO()
    write_arff(ex.table({"size": [1, 2, 3], "text": ["it's\\", "null", None]}, [0, 0, 1]), stream, balancing=balancing)
    lines = stream.getvalue().splitlines()
    assert lines[1:5] == [
        "@attribute 'node0.size' numeric",
        r"@attribute 'node0.text' {'it\'s\\','null','null_'}",
        "@attribute slot {'null','1'}",
        "@data",
    ]
    assert lines[7:] == [f"3.0,'null_','1'{end}" for end in last]
