"""A screen says only what is so, does only what it was asked to, and leaves a way on."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import Comparison
from annotator.reporting.cells import sort_key
from annotator.schema import Schema
from annotator.services.ontology.slots import add_slots
from annotator.services.rules import comparing
from annotator.services.rules.learning import start_learning
from annotator.services.runs import schedules, webhooks
from annotator.services.runs.sources import set_source
from annotator.services.studio.annotations import page_states
from learner import Monitor
from learner.dataset.record import Value
from learner.validation.laboratory import Protocol, Variant


@pytest.fixture
def pages(labeller):
    pages = []
    for name, day in (("Größe-1.html", 10), ("Größe-2.html", 11), ("size-3.html", 12)):
        pages.append(labeller(f"<h1>Shoe {day}</h1><p>{day} October 2020</p>", name))
        pages[-1].click("day", f"{day} October 2020")
    return pages


def test_learn_during_learning_starts_another_only_for_other_labels(project, pages):
    site = project.first_site
    first = start_learning(site)
    project.jobs.update(state="running")
    assert start_learning(site) == first
    pages[0].click("name", "Shoe 10")
    second = start_learning(site)
    pages[1].click("name", "Shoe 11")
    assert first != second == start_learning(site)


@pytest.mark.parametrize("button", ["test", "renew"])
def test_only_saving_changes_the_webhooks_address(project, signed_in, button):
    webhooks.set_webhook(project, "https://hooks.example/a")
    form = {"part": "webhook", "webhook_url": "", button: ""}
    assert "Save the webhook first" in signed_in.post(f"/projects/{project.pk}/runs/setup/", form).text
    project.refresh_from_db()
    assert project.webhook_url == "https://hooks.example/a"


def test_a_schedule_that_cannot_start_a_run_names_no_time(project, signed_in):
    schedules.set_schedule(project.first_site, "0 * * * *")
    screen = signed_in.get(f"/projects/{project.pk}/runs/setup/")
    assert "No run starts until there is a rule and a source." in screen.text
    assert screen["Cache-Control"].count("no-store") == 1
    assert signed_in.get(f"/api/v1/projects/{project.pk}/source").json()["next_run"] is None


def test_a_comparison_is_out_of_date_once_labels_change_but_not_for_another_learner(project, pages, user, signed_in):
    for page in pages:
        page.complete()
    plan = comparing.Plan((project.pk,), (Variant("roller"),), Protocol(1, splits=1))
    comparing.run_plan(comparing.set_plan(project, user, plan), Monitor())
    type(project).objects.update(learner="softmealy")
    assert not comparing.is_outdated(Comparison.objects.get(), plan)
    pages[0].click("name", "Shoe 10")
    assert "Out of date" in signed_in.get(f"/projects/{project.pk}/compare/").text


def test_the_command_on_export_has_the_sites_choices(project, signed_in):
    project.sites.update(locale="de_DE")
    type(project).objects.update(learner="softmealy")
    assert "--learner softmealy --locale de_DE -o RULE" in signed_in.get(f"/projects/{project.pk}/export/").text


def test_labelled_pages_are_marked_complete_at_once_if_they_are_those_that_were_shown(project, pages, signed_in):
    def mark():
        return re.search(r'name="mark" value="(\w+)"', signed_in.get(f"/projects/{project.pk}/pages/").text)[1]

    def states_after(mark):
        signed_in.post(f"/projects/{project.pk}/pages/complete", {"mark": mark})
        return {one.state for one in page_states(project.pages.all(), Schema(project))}

    earlier = mark()
    add_slots(project, "colour")
    assert states_after(earlier) == {"started"}
    assert states_after(mark()) == {"complete"}


def test_a_faulty_spreadsheet_is_not_called_a_page(project, signed_in, work):
    signed_in.post(f"/projects/{project.pk}/pages/upload", {"examples": SimpleUploadedFile("a.xlsx", b"PK")})
    assert work().message == "Nothing in the upload could be used."


def test_refused_weights_stay_in_view(project, signed_in):
    form = signed_in.get(address := f"/projects/{project.pk}/compare/").context["form"]
    given = {name: value for name, value in form.initial.items() if value is not None} | {"precision": 1, "recall": 1}
    refusal = signed_in.post(address, given)
    assert not refusal.context["form"].errors
    assert "<details open><summary>Limits and weights" in refusal.text


@pytest.mark.parametrize("has_source", [False, True])
@pytest.mark.parametrize("path", ["", "/source", "/sites/{site}"])
def test_the_api_takes_back_its_own_answer(project, signed_in, path, has_source):
    if has_source:
        set_source(project.first_site, "https://shop.example/list?page=[1-3]")
    address = f"/api/v1/projects/{project.pk}" + path.format(site=project.first_site.pk)
    answer = signed_in.get(address).json()
    assert signed_in.patch(address, answer, content_type="application/json").json() == answer


@pytest.mark.parametrize(
    "texts",
    [
        ["\u221212", "-1.5", "-1.25", "-1", "\u22120.75", "0", "0.5", "3", "12"],
        ["-$12", "-$3", "$2", "$1,200"],
        ["A-2", "A-12"],
        ["2020-01-02", "2020-01-11", "2020-10-01"],
    ],
)
def test_numbers_in_text_sort_by_size(texts):
    assert sorted(texts[1:] + texts[:1], key=lambda text: sort_key(Value(text))) == texts


def test_choosing_a_role_does_not_send_it(project, signed_in, django_user_model):
    project.memberships.create(user=django_user_model.objects.create_user("bo"), role="editor")
    screen = signed_in.get(f"/projects/{project.pk}/members/").text
    assert ("data-submit" in screen, "Save the role of bo" in screen) == (False, True)
