import json

import msgspec
import pytest

from learner.dataset.page.document import Page
from learner.dataset.record import Extraction, walk
from learner.errors import RollerError
from learner.rules.transducer import condition
from learner.rules.transducer.condition import REACH, Condition
from learner.rules.transducer.transducer import State, Transducer, Transition


def looping(enter, leave, **state):
    only = State(("x",), (leave,), (enter,), **state)
    return Transducer((only,), (Transition(None, 0), Transition(0, 0)))


def texts(rule, html):
    return [value.text for _, value in walk(rule.extract(Page(html)))]


BOLD = looping(Condition("<b>"), Condition("", "</b>"))


def test_values_are_found_and_located_after_wide_characters():
    page = Page("<p>日本語 𝔘<b>é one</b> ß <b>é one</b>")
    records = Extraction("p", records=BOLD.extract(page)).located(page).records
    assert [(value.text, value.locator.xpath[-4:]) for _, value in walk(records)] == [
        ("é one", "b[1]"),
        ("é one", "b[2]"),
    ]


def test_a_value_whose_end_is_missing_is_dropped_and_the_run_goes_on():
    rule = looping(Condition("<p>"), Condition("", ";"))
    assert texts(rule, "<p>one;<p>no end<p>three;<p>none") == ["one", "three"]


@pytest.mark.parametrize("padding", range(2 * REACH - 32, 2 * REACH - 22))
def test_a_match_across_the_edge_of_a_window_is_found(padding):
    assert texts(BOLD, "x" * padding + "<b>one</b>") == ["one"]


def test_conditions_that_read_nothing_do_not_loop():
    assert texts(looping(Condition(), Condition()), "<p>é日 text") == []


@pytest.mark.parametrize("rival", ["never", "a.*never|never", "(?:a+)+never"])
def test_the_text_read_grows_in_step_with_the_page(monkeypatch, rival):
    read = []

    class Counting:
        def __init__(self, expression):
            self.expression, self.groups, self.programsize = expression, expression.groups, expression.programsize

        def search(self, text, start, end):
            read.append(min(end, len(text)) - start)
            return self.expression.search(text, start, end)

    compiled = condition._compiled
    monkeypatch.setattr(condition, "_compiled", lambda pattern: Counting(compiled(pattern)))
    state = State(("x",), (Condition("", "</b>(?:.*never)?"),), (Condition("<b>"), Condition(rival)))
    rule = Transducer((state,), (Transition(None, 0), Transition(0, 0)))
    totals = []
    for count in (1000, 4000):
        read.clear()
        assert len(texts(rule, f"<b>{'a' * 100}</b>" * count)) == count
        totals.append(sum(read))
    assert totals[1] < 4.5 * totals[0]


def test_a_run_that_outlasts_its_allowance_is_stopped(monkeypatch):
    monkeypatch.setattr(condition, "SPARE_SECONDS", -1)
    with pytest.raises(RollerError, match=r"slow\.html: the rule was stopped"):
        BOLD.extract(Page("<b>one</b>", name="slow.html"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"<b>"', '"(?<=a)b"', "RE2"),
        ('"<b>"', '"(a)"', "capturing"),
        ('"<b>"', '"a)(?:b"', "RE2"),
        ('"<b>"', json.dumps("[^<]{1000}" * 5), "too large"),
        ('"<b>"', json.dumps("a" * 9000), "too large"),
        ('{"left":"<b>"}', ",".join(['{"left":"<b>"}'] * 51), "alternative"),
        ('"target":0', '"target":1', "no state"),
        ('"source":0', '"source":-1', "no state"),
        ('"target":0', '"target":0,"keeps":-1', "cannot keep"),
        ('["x"]', "[]", "needs a slot"),
        ('["x"]', '["x"],"confidence":2', "confidence"),
    ],
)
def test_a_damaged_transducer_is_refused_on_loading(old, new, cause):
    stored = msgspec.json.encode(BOLD).decode()
    with pytest.raises(msgspec.ValidationError, match=cause):
        msgspec.json.decode(stored.replace(old, new), type=Transducer)
