import html
import json
import random

import pytest

from learner import RollerError, learn, load_rule, save_rule
from learner.learners.factory import OWN
from learner.rules.rule_file import decode_rule, encode_rule
from tests.labelled_pages import dataset, detail_page, framed, list_page, plain


@pytest.fixture(scope="module")
def body():
    cut = [(framed(f"<p>Stock: {n} left</p>", f"{n}.html"), [{"stock": [str(n)]}]) for n in (3, 40)]
    return encode_rule(learn(dataset(list_page(0), list_page(3), detail_page(0), detail_page(1), *cut)))


def test_a_rule_is_the_same_after_saving_and_loading(body, tmp_path):
    save_rule(decode_rule(body), tmp_path / "rule.json")
    assert (tmp_path / "rule.json").read_bytes() == body
    assert plain(load_rule(tmp_path / "rule.json"), list_page(6)[0]) == list_page(6)[1]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", OWN)
def test_any_learnt_rule_reads_back_and_extracts_the_same(name, seed, monkeypatch):
    monkeypatch.setenv("ROLLER_CHROMIUM", "none")
    dice = random.Random(seed)

    def word():
        return "w" + "".join(dice.choices("ab\\\"'<&[(*$é字😀", k=4))

    slots = {word(): (dice.choice(["b", "i", "span"]), html.escape(word()), html.escape(word())) for _ in range(3)}

    def page(number):
        records = [{slot: [f"v{dice.randrange(10**6)}"] for slot in slots} for _ in range(3)]
        cells = [
            [f'{label}: <{tag} class="{kind}">{one[slot][0]}</{tag}>' for slot, (tag, kind, label) in slots.items()]
            for one in records
        ]
        return framed(f"<ul>{''.join('<li>' + ' '.join(row) for row in cells)}</ul>", f"{number}.html"), records

    rule, (unseen, records) = learn(dataset(page(0), page(1), page(2)), name), page(3)
    again = decode_rule(encode_rule(rule))
    assert encode_rule(again) == encode_rule(rule)
    assert plain(again, unseen) == plain(rule, unseen) == records


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editor_may_change_the_encoding_and_the_line_ends(body, encoding):
    assert encode_rule(decode_rule(body.decode().replace("\n", "\r\n").encode(encoding))) == body


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"format": "roller-rule"', b'"format": "other"', "not a rule file"),
        (b'"version": 2', b'"version": 99', "not 99"),
        (b'"kind": "slots"', b'"kind": "os:system"', "no kind of rule called 'os:system'"),
        (b'"feature": "class"', b'"feature": "colour"', "no feature 'colour'"),
        (b'"templates": [', b'"templates": [[', "not JSON"),
        (b'"name": "Record"', b'"name": "\\ud800"', "damaged"),
        (
            b'"templates": [',
            b'"conversions": [{"slot": ["price"], "conversion": {"datatype": "url"}}], "templates": [',
            "'price' is of the datatype text, but its conversion gives url",
        ),
        (b'"spare": 0', b'"spare": -1', "damaged.*spare"),
        (b'"spare": 0', b'"spare": 99', "counts of a slot's values contradict"),
        (b'"records": 2', b'"records": 1', "counts of pages and records contradict"),
    ],
)
def test_a_broken_rule_is_refused_with_its_cause(body, old, new, cause):
    assert old in body
    with pytest.raises(RollerError, match=f"^mine.json: .*{cause}"):
        decode_rule(body.replace(old, new), "mine.json")


def _places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from _places(value)


def test_a_damaged_rule_is_refused_or_runs(body):
    dice, data, ran = random.Random(0), json.loads(body), 0
    odd = [
        "",
        "*",
        "-",
        "\\",
        '"]',
        "\x00",
        "\ud800",
        "a b",
        ":is(",
        "<word>",
        "²",
        "#text",
        -1,
        0,
        10**30,
        None,
        [],
        {},
    ]
    places = list(_places(data))
    pages = list_page(6)[0], detail_page(6)[0], framed("<p>Stock: 5 left</p>")
    for _ in range(1500):
        holder, key = dice.choice(places)
        kept, holder[key] = holder[key], dice.choice(odd)
        damaged, holder[key] = json.dumps(data).encode(), kept
        try:
            rule = decode_rule(damaged)
        except RollerError:
            continue
        ran += 1
        for template in rule.templates:
            template.rule.explain()
        for page in pages:
            rule.extract(page).located(page)
    assert 100 < ran < 1400
