import csv

import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from annotator.jobs.monitor import Cancelled
from annotator.models import Comparison, Role
from annotator.reporting import search_steps
from annotator.services.projects import create_project
from annotator.services.rules import comparing
from learner.errors import RollerError
from learner.features.paper.vectors import Link
from learner.learners.paper.search import Candidate, Step
from learner.progress import Monitor

PLAN = {
    "learners": ["roller", "nlr"], "training_pages": 1, "splits": 1, "repeats": 1, "seed": 0, "seconds": 100,
    "megabytes": 2000, "jobs": 1, "precision": 0, "recall": 0, "f1": 0.7, "learning_time": 0.1, "extraction_time": 0.2,
}  # fmt: skip


@pytest.fixture
def shop(project, labeller):
    for name in ("Pot", "Rake", "Hose"):
        page = labeller(f"<p>Shop<h1>{name}</h1><p>Bye", f"{name}.html")
        page.click("name", name)
        page.complete()
    return project


@pytest.fixture
def ask(signed_in, shop):
    def ask(**changes):
        plan = PLAN | {"projects": [shop.pk]} | changes
        return signed_in.post(reverse("compare", args=[shop.pk]), plan, follow=True).text

    return ask


class StopAfterOne(Monitor):
    def progress(self, fraction, message):
        if fraction:
            raise Cancelled


def test_a_stopped_comparison_resumes_and_reports(signed_in, shop, ask, work):
    address = reverse("compare", args=[shop.pk])
    assert "Running: 0 of 2" in ask()
    assert "still running" in ask(splits=2)
    with pytest.raises(Cancelled):
        comparing.run_plan(Comparison.objects.get(), StopAfterOne())
    shop.jobs.update(state="cancelled")
    text = signed_in.get(address).text
    assert "Stopped with 1 of 2" in text
    assert "Verdict" not in text
    signed_in.post(reverse("resume-comparison", args=[shop.pk]))
    assert work().message == "Compared the learners, with 1 new run and 1 from before."
    screen = LexborHTMLParser(signed_in.get(address).text)
    assert {one.text() for one in screen.css("#ranking tbody th")} == {"roller", "nlr"}
    assert len(screen.css(".box-plot .median")) == 5 * 2
    body = signed_in.get(reverse("comparison-csv", args=[shop.pk])).getvalue().decode("utf-8-sig")
    assert [(row["learner"], row["f1"]) for row in csv.DictReader(body.splitlines())] == [
        ("roller", "1.0"),
        ("nlr", "1.0"),
    ]
    for learners in (["nlr"], ["roller", "nlr"]):
        ask(learners=learners)
        assert "0 new runs" in work().message
        assert len(comparing.runs_of(Comparison.objects.get())) == len(learners)

    colleague = User.objects.create_user("bo")
    shop.memberships.create(user=colleague, role=Role.EDITOR)
    signed_in.force_login(colleague)
    assert "Ranking" not in signed_in.get(address).text


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"learners": []}, "at least one learner"),
        ({"training_pages": 3}, "“Shop” has 3 complete pages"),
        ({"f1": 0.9}, "add up to 1"),
        ({"splits": "many"}, "Splits: Enter a whole number"),
        ({"splits": 1000, "repeats": 100}, "200,000 runs"),
    ],
)
def test_a_plan_that_cannot_work_is_refused_at_once(shop, ask, changes, cause):
    assert cause in ask(**changes)
    assert not shop.jobs.exists()


def test_a_strangers_project_cannot_be_compared(shop, ask):
    theirs = create_project(User.objects.create_user("bo"), "Secret")
    assert "Secret" not in ask(projects=[theirs.pk])
    assert not shop.jobs.exists()


def test_variants_are_each_base_learner_with_each_scorer(ask):
    ask(learners=["nlr", "roller-paper"], base_learners=["jrip", "part"], scorers=["phi"])
    variants = comparing.plan_of(Comparison.objects.get()).variants
    assert [one.name for one in variants] == ["nlr", "roller-paper:jrip:phi", "roller-paper:part:phi"]


def test_the_papers_variants_take_one_tick(ask):
    assert "0 of 72 runs" in ask(learners=["roller-paper"], papers_variants="on")


def test_adopting_a_learner_learns_with_it(signed_in, shop, work):
    for variant in ("all", "guess", "nlr"):
        signed_in.post(reverse("adopt-learner", args=[shop.pk]), {"variant": variant})
    work()
    assert [one.learner for one in shop.rule_versions.all()] == ["nlr"]


def test_a_step_is_drawn_as_a_tree_with_the_best_candidate_first():
    taken = Link("leftSibling", 1)
    candidates = (Candidate(Link("child", 0), None), Candidate(Link("parent", 1), 0.6), Candidate(taken, 0.9))
    step = search_steps.drawn(Step((Link("parent", 0), Link("rightSibling", 0)), 0.5, candidates, taken))
    assert [(node.label, node.x // search_steps.INDENT, node.new) for node in step.nodes] == [
        ("node", 0, False), ("parent", 1, False), ("leftSibling", 2, True), ("rightSibling", 1, False),
    ]  # fmt: skip
    assert [one.name for one in step.candidates] == ["node.parent.leftSibling", "node.parent.parent", "node.child"]


def test_the_search_shows_the_neighbour_that_it_took(signed_in, project, labeller, work, monkeypatch):
    def no_browser(page):
        raise RollerError("there is no browser")

    monkeypatch.setattr("learner.learners.paper.learner.rendering_of", no_browser)
    for number, (wanted, other) in enumerate([("Peru", "Chad"), ("Chad", "Peru")] * 2):
        parts = [f"<p class=list><i>{wanted}</i></p>", f"<p class=legal><i>{other}</i></p>"]
        page = labeller("".join(parts[:: 1 if number < 2 else -1]), f"{number}.html")
        page.click("country", wanted)
        page.complete()
    address = reverse("search", args=[project.pk])
    waiting = signed_in.post(address, {"base_learner": "tree", "scorer": "phi"}, follow=True).text
    assert "<option selected>tree" in waiting
    assert work().message == "The search took 2 steps."
    first, last = LexborHTMLParser(signed_in.get(address).text).css(".step")
    assert first.css_first(".taken").text().startswith("node.parent1.000")
    assert [one.text() for one in last.css(".context text")] == ["node", "parent"]
    assert not project.rule_versions.exists()
