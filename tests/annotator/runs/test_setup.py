"""A project's source, its secrets and its schedule."""

from datetime import UTC, datetime, timedelta

import pytest
from django.core import serializers
from django.utils import timezone

from annotator.models import Job, Project, Run, Site
from annotator.services.ontology.slots import add_slots
from annotator.services.runs import schedules
from annotator.services.runs.sources import crawl_options, set_source
from annotator.tasks import clock
from tests.loopback import LoopbackSite


def headers_of(project):
    source = project.first_site
    return crawl_options(source, source.urls, 1).headers


@pytest.mark.parametrize(
    "typed",
    [
        "Cookie: a=1; b=x:y",
        "a=1; b=x:y",
        "  cookie:a=1\r\n\r\nCookie: b=x:y\r\n",
        "GET /shop HTTP/1.1\nHost: shop.example\nAccept-Encoding: br\nCookie: a=1; b=x:y",
    ],
)
def test_headers_are_taken_as_people_paste_them(project, typed):
    set_source(project.first_site, "shop.example", headers=typed)
    assert headers_of(project) == {"cookie": "a=1; b=x:y"}


def test_headers_stay_with_the_host_that_they_were_given_for(project):
    set_source(project.first_site, "https://shop.example/a", headers="X-Key: 1")
    set_source(project.first_site, "https://shop.example/b")
    assert headers_of(project) == {"x-key": "1"}
    assert crawl_options(project.first_site, ["https://other.example/"], 1).headers == {}
    set_source(project.first_site, "http://shop.example/b")
    set_source(project.first_site, "https://shop.example/b")
    assert headers_of(project) == {}


def test_secrets_reach_the_site_and_nothing_else(project, site, run_now, signed_in, caplog, tmp_path):
    base = f"/projects/{project.pk}/"
    form = {"part": "source", "max_pages": 9, "delay": 0, "headers": "Cookie: id=s3cret"}
    with LoopbackSite() as other:
        site.redirect("/item/2", other.url)
        form["urls"] = site.url.replace("//", "//ann:s3cret@") + "/list/1"
        refusals = [{"max_pages": 0}, {"headers": "s3cret"}, {"urls": "ftp://ann:s3cret@shop.example"}]
        seen = [signed_in.post(f"{base}runs/setup/", form | one, follow=True).text for one in (*refusals, {})]
        run_now()
        assert other.connections == 0
    assert {(one["Cookie"], one["Authorization"]) for one in site.headers} == {("id=s3cret", "Basic YW5uOnMzY3JldA==")}
    for path in ("runs/", "runs/setup/", "runs/1/?show=failed", "runs/1/export/jsonl", "export/rule"):
        seen.append(signed_in.get(base + path).getvalue().decode())
    seen += [serializers.serialize("json", model.objects.all()) for model in (Site, Run, Job)]
    assert not [text for text in (*seen, caplog.text) if "s3cret" in text or "YW5uOnMzY3JldA" in text]


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ({"part": "source", "urls": "no address", "max_pages": 5, "delay": 1}, "No address was found"),
        ({"part": "source", "urls": "file:///pages", "max_pages": 5, "delay": 1}, "only http and https"),
        ({"part": "source", "urls": "a.example", "max_pages": "many", "delay": 1}, "Page limit: Enter a whole number"),
        ({"part": "source", "urls": "a.example", "max_pages": 10**12, "delay": 1}, "1,000,000 at most"),
        ({"part": "source", "urls": "a.example", "max_pages": 5, "delay": "nan"}, "Delay: Enter a number"),
        ({"part": "schedule", "repeat": "cron", "cron": "* * * * * *"}, "give minute, hour"),
        ({"part": "schedule", "repeat": "cron", "cron": "61 * * * *"}, "bad minute"),
        ({"part": "schedule", "repeat": "cron", "cron": "0 0 30 2 *"}, "is not a schedule"),
        ({"part": "schedule", "repeat": "hourly", "time_zone": "Mars/Base"}, "no time zone"),
        ({"part": "keeping", "keep_runs": 0}, "from 1 to 1,000"),
        ({"part": "webhook", "webhook_url": "mailto:ann@shop.example"}, "only http and https"),
    ],
)
def test_bad_input_is_refused_with_its_cause(project, signed_in, form, message):
    before = Site.objects.values().get(), Project.objects.values().get()
    assert message in signed_in.post(f"/projects/{project.pk}/runs/setup/", form).text
    assert (Site.objects.values().get(), Project.objects.values().get()) == before


def test_a_weekly_schedule_comes_back_as_it_was_set(project, signed_in):
    form = {"part": "schedule", "repeat": "weekly", "weekday": "3", "time": "07:05", "time_zone": "Asia/Tokyo"}
    fields = signed_in.post(f"/projects/{project.pk}/runs/setup/", form, follow=True).context["fields"]
    assert fields.items() >= form.items() - {("part", "schedule")}
    assert f"{project.first_site.next_run:%A %H:%M}" == "Tuesday 22:05"


@pytest.fixture
def ready(project):
    project.sites.update(
        live_rule=project.rule_versions.create(site=project.first_site, number=1, slots=[], labelled_pages=0)
    )
    set_source(project.first_site, "shop.example")


def test_one_run_makes_up_for_a_long_pause(project, ready):
    due = schedules.set_schedule(project.first_site, "0 * * * *").next_run
    schedules.start_due_runs(due - timedelta(seconds=1))
    assert not project.runs.exists()
    late = due + timedelta(days=3, minutes=10)
    for _ in range(2):
        schedules.start_due_runs(late)
        project.jobs.update(state="failed")
    assert project.runs.get().scheduled
    assert project.first_site.next_run == late + timedelta(minutes=50)


def test_a_time_that_finds_a_run_under_way_is_left_out(project, ready):
    due = schedules.set_schedule(project.first_site, "0 * * * *").next_run
    schedules.start_due_runs(due)
    schedules.start_due_runs(due + timedelta(hours=1))
    assert (project.runs.count(), project.first_site.next_run) == (1, due + timedelta(hours=2))


def test_of_two_clocks_that_see_a_run_due_one_starts_it(project, ready, monkeypatch):
    due, next_after = schedules.set_schedule(project.first_site, "0 * * * *").next_run, schedules._next_after

    def overtaken(source, now):
        monkeypatch.undo()
        schedules.start_due_runs(now)
        project.jobs.update(state="failed")
        return next_after(source, now)

    monkeypatch.setattr(schedules, "_next_after", overtaken)
    schedules.start_due_runs(due)
    assert project.runs.count() == 1


def test_the_hour_that_comes_twice_in_autumn_has_one_run(project, ready, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: datetime(2027, 10, 30, 12, tzinfo=UTC))
    first = schedules.set_schedule(project.first_site, "30 2 * * *", "Europe/Paris").next_run
    schedules.start_due_runs(first)
    assert (first, project.first_site.next_run) == (
        datetime(2027, 10, 31, 0, 30, tzinfo=UTC),
        datetime(2027, 11, 1, 1, 30, tzinfo=UTC),
    )


@pytest.mark.parametrize(
    ("schedule", "runs"), [("30 2 * * *", 1), ("10,30 2 * * *", 1), ("0 * * * *", 1), ("*/20 * * * *", 3)]
)
def test_waking_in_the_hour_that_comes_twice_repeats_no_run(project, ready, monkeypatch, schedule, runs):
    second_pass = datetime(2027, 10, 31, 1, 5, tzinfo=UTC)  # 02:05 in Paris
    monkeypatch.setattr(timezone, "now", lambda: second_pass - timedelta(hours=5))
    schedules.set_schedule(project.first_site, schedule, "Europe/Paris")
    for minute in range(0, 55, 5):
        schedules.start_due_runs(second_pass + timedelta(minutes=minute))
        project.jobs.update(state="failed")
    assert project.runs.count() == runs


@pytest.mark.parametrize(("ahead", "hours_to_wait"), [(timedelta(days=365), 0), (timedelta(seconds=40), 1)])
def test_a_schedule_goes_on_after_the_clock_is_set_back(project, ready, monkeypatch, ahead, hours_to_wait):
    now, noon = datetime(2027, 3, 1, 11, 59, 30, tzinfo=UTC), datetime(2027, 3, 1, 12, tzinfo=UTC)
    monkeypatch.setattr(timezone, "now", lambda: now)
    schedules.set_schedule(project.first_site, "0 * * * *")
    for error in (ahead, timedelta()):
        monkeypatch.setattr(timezone, "now", lambda error=error: now + error)
        clock.tick()
    assert (project.runs.count(), project.first_site.next_run) == (1, noon + timedelta(hours=hours_to_wait))


def test_a_form_from_an_older_tab_saves_only_what_was_changed_in_it(project, signed_in):
    def save(part, **form):
        return signed_in.post(f"/projects/{project.pk}/runs/setup/", {"part": part} | form, follow=True).text

    def untouched(**fields):
        return fields | {f"shown-{name}": value for name, value in fields.items()}

    name, code, price = (slot.pk for slot in add_slots(project, "name, code, price"))
    set_source(project.first_site, "https://new.example/")
    schedules.set_schedule(project.first_site, "0 6 * * *", "Europe/Paris")
    save("key", key=[name, code])
    save("keeping", keep_runs=50)

    save("key", key=[price], **{"shown-key": name})
    save("keeping", **untouched(keep_runs=30))
    save("schedule", time="07:30", **untouched(repeat="daily", time_zone="UTC"))
    source = project.first_site
    assert (source.key, source.keep_runs) == ([code, price], 50)
    assert (source.schedule, source.time_zone) == ("30 7 * * *", "Europe/Paris")
    assert "changed meanwhile" in save("source", headers="Cookie: id=1", **untouched(urls="https://old.example/"))
    assert headers_of(project) == {}
