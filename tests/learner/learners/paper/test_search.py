from itertools import pairwise

import msgspec
import pytest

from learner.features.paper.vectors import Link
from learner.learners.paper import search
from learner.learners.paper.search import Step, observing, redundant
from tests.learner.learners.paper import examples as ex


def steps_of(examples, **options):
    steps = []
    with observing(steps.append):
        return ex.learnt(examples, **options), steps


def test_the_papers_page_gives_a_perfect_rule():
    page = ex.laid_out(ex.country_html(ex.COUNTRIES[:2], [("Copyright", "ACME")]))
    rule, steps = steps_of(ex.dataset((page, ex.country_records(ex.COUNTRIES[:2]))))
    assert (steps[-1].score, steps[-1].candidates, steps[-1].taken) == (1, (), None)
    assert ex.extracted(rule, page) == ex.as_extracted(ex.country_records(ex.COUNTRIES[:2]))


def test_lists_at_other_heights_make_the_search_expand_to_a_perfect_rule():
    rule, steps = steps_of(ex.country_site())
    assert steps[0].context == ()
    assert steps[0].score < 1
    assert steps[-1].context
    assert steps[-1].score == 1
    countries = [("Kenya", "254"), ("Cuba", "53"), ("New Zealand", "64"), ("Chad", "235")]
    unseen = ex.laid_out(ex.country_html(countries, ex.COUNTRIES[:1], legal_first=True))
    assert ex.extracted(rule, unseen) == ex.as_extracted(ex.country_records(countries))


def test_each_step_takes_its_best_candidate_and_can_be_stored():
    _, steps = steps_of(ex.country_site())
    for step, following in pairwise(steps):
        best = max(step.candidates, key=lambda candidate: candidate.score)
        assert (step.taken, following.score) == (best.link, best.score)
        assert following.context == (*step.context, step.taken)
        assert following.score > step.score
    assert msgspec.json.decode(msgspec.json.encode(steps), type=list[Step]) == steps


def test_example_7_of_the_paper_leaves_out_two_contexts():
    context = (Link("parent", 0),)
    links = [Link(name, source) for source in (0, 1) for name in ("parent", "leftSibling", "rightSibling", "children")]
    assert [link for link in links if redundant(link, context)] == [Link("parent", 0), Link("children", 1)]


def test_a_context_with_too_many_vectors_is_not_tried(monkeypatch):
    monkeypatch.setattr(search, "MAX_VECTORS", 1)
    _, steps = steps_of(ex.country_site())
    assert {one.link.relation for one in steps[0].candidates if one.score is None} == {"children", "ancestor"}


def test_the_search_ends_with_its_best_rule_when_its_work_is_used_up(monkeypatch):
    monkeypatch.setattr(search, "MAX_WORK", 1)
    _, [step] = steps_of(ex.country_site())
    assert (step.candidates, step.score < 1) == ((), True)


def test_a_monitor_can_cancel():
    class Cancelling(ex.Listener):
        def progress(self, fraction, message):
            if message == "Trying node.parent":
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ex.learnt(ex.country_site(), Cancelling())
