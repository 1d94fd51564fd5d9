"""Whole runs against the invented shop."""

import io
import json

import openpyxl
import pyarrow.parquet
import pytest
import rdflib
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.jobs import queue
from annotator.jobs.monitor import JobMonitor
from annotator.models import Job, Run, RunRecord
from annotator.services.projects import delete_project
from annotator.services.rules.learning import learn_version
from annotator.services.runs import checks, exports, lifecycle, repairs
from annotator.services.runs.changes import set_key
from annotator.services.runs.sources import set_source
from annotator.tasks import crawl
from benchmarks import shop
from learner import Monitor
from learner.dataset.export import FORMATS
from learner.errors import RollerError
from tests.loopback import LoopbackSite

GOODS = [shop.product(number) for number in range(2 * shop.PER_PAGE)]


def records(run):
    return [row.record.plain() for row in run.records.all()]


def counts(run):
    return run.state, run.added, run.changed, run.removed, run.unseen


def test_runs_tell_what_was_added_changed_and_removed(project, site, slots, run_now, signed_in):
    set_key(project.first_site, [slots["code"]])
    before = dict(site.routes)
    site.drop(30)
    first = run_now()
    assert (first.state, first.complete, first.version) == ("good", True, project.first_site.live_rule)
    assert records(first) == GOODS[:30] + GOODS[31:]

    site.routes = before
    site.drop(4)
    site.reprice(7, "$1.23")
    second = run_now()
    assert counts(second) == ("good", 1, 1, 1, 0)
    assert {one.kind: (one.old and one.old.plain(), one.new and one.new.plain()) for one in second.changes.all()} == {
        "added": (None, GOODS[30]),
        "changed": (GOODS[7], GOODS[7] | {"price": ["$1.23"]}),
        "removed": (GOODS[4], None),
    }
    screen = signed_in.get(f"/projects/{project.pk}/runs/2/?show=changed").text
    assert f">{GOODS[7]['price'][0]}</del>" in screen
    assert ">$1.23</ins>" in screen
    assert not list(lifecycle.crawls_folder(project.pk).iterdir())


def test_a_failed_page_or_a_cut_off_crawl_removes_nothing(project, site, slots, run_now, user):
    set_key(project.first_site, [slots["code"]])
    run_now()
    detail = site.routes.pop("/item/5")
    failed = run_now()
    assert (failed.state_in_words, *counts(failed)) == ("Incomplete", "broken", 0, 0, 0, 1)
    assert [(one.page, "404" in one.error) for one in failed.failures.all()] == [(f"{site.url}/item/5", True)]

    site.routes["/item/5"] = detail
    site.drop(37)
    set_source(project.first_site, f"{site.url}/list/1", delay=0, max_pages=12, typed_by=user)
    cut_off = run_now()
    assert (cut_off.complete, *counts(cut_off)) == (False, "broken", 0, 0, 0, 27)
    with pytest.raises(RollerError, match="run 1 got to the end"):
        checks.accept_run(cut_off)

    set_source(project.first_site, f"{site.url}/list/1", delay=0, typed_by=user)
    assert counts(run_now()) == ("good", 0, 0, 1, 0)


def test_accepted_gaps_are_normal_until_another_opens(project, site, slots, run_now, signed_in, user):
    set_key(project.first_site, [slots["name"]])
    set_source(project.first_site, f"{site.url}/list/1", delay=0, max_pages=12, typed_by=user)
    assert (run_now().state_in_words, lifecycle.last_good_run(project.first_site)) == ("Incomplete", None)
    assert "stopped at the limit of 12 pages" in signed_in.get(f"/projects/{project.pk}/runs/").text
    assert signed_in.post(f"/api/v1/projects/{project.pk}/runs/1/accept").json()["ending"]["limit"] == 12
    assert run_now().state_in_words == "Good, with gaps"

    set_source(project.first_site, f"{site.url}/list/1", delay=0, typed_by=user)
    del site.routes["/item/5"]
    checks.accept_run(run_now())
    site.drop(7)
    run = run_now()
    assert (run.state_in_words, run.removed) == ("Good, with gaps", 1)
    del site.routes["/list/2"]
    checks.accept_run(run_now())
    assert counts(run_now()) == ("good", 0, 0, 0, 20)  # the second page, and item 5


@pytest.mark.parametrize("trouble", ["robot check", "no next link", "no detail links"])
def test_a_run_that_quietly_loses_its_way_is_broken(project, site, slots, run_now, trouble):
    for page in (1, 2, 3):
        site.serve(f"/list/{page}", shop.list_page(page, 3))
    for number in shop.numbers_on(3):
        site.serve(f"/item/{number}", shop.detail_page(number))
        site.redirect(f"/old/{number}", f"/item/{number}")
    good = run_now()
    if trouble == "robot check":
        site.serve("/list/3", "<h1>Are you human?</h1><form><button>Yes</button></form>")
    elif trouble == "no next link":
        site.edit(lambda html: html.replace("<a href='/list/2'>Onward</a>", ""))
    else:
        site.edit(lambda html: html.replace("<h3><a href=", "<h3><a href='#' data-to="))
    run = run_now()
    assert (run.state, run.removed, lifecycle.last_good_run(project.first_site)) == ("broken", 0, good)
    assert (*run.ended.shortfalls, *checks.alarms_of(run))[0].pages


def test_a_broken_run_can_be_accepted(project, site, run_now, work):
    run_now()
    site.serve("/list/1", shop.list_page(1, 1))
    site.drop(0)
    run = run_now()
    assert counts(run) == ("broken", 0, 0, 0, 20)
    checks.accept_run(run)
    work()
    assert counts(lifecycle.last_good_run(project.first_site)) == ("good", 0, 0, 20, 0)


def test_an_alarm_names_the_slot_and_sample_pages(project, site, run_now, signed_in):
    site.edit(lambda html: html.partition("<dt>Maker")[0] + html.partition("wright</dd>")[2], "/item/")
    alarm = next(one for one in checks.alarms_of(run_now()) if one.slot == ("maker",))
    assert alarm.pages[0].startswith(f"{site.url}/item/")
    assert lifecycle.last_good_run(project.first_site) is None
    screen = signed_in.get(f"/projects/{project.pk}/runs/").text
    assert alarm.message in screen
    assert alarm.pages[0] in screen
    assert "The last run went wrong" in signed_in.get("/").text

    checks.accept_run(project.runs.get())
    assert [run_now().state, run_now().state] == ["good", "good"]
    site.edit(lambda html: html.replace("SKU-", "Ask our staff for the code of this product, number "))
    assert [one.slot for one in checks.alarms_of(run_now())] == [("code",)]


def test_a_repair_is_only_offered_and_then_restores_the_records(project, site, slots, run_now, work, user):
    set_source(project.first_site, f"{site.url}/list/1", delay=0, headers="session=s3cret", typed_by=user)
    good, old_rule = run_now(), project.first_site.live_rule
    site.redesign()
    broken = run_now()
    assert (broken.state, lifecycle.last_good_run(project.first_site)) == ("broken", good)

    site.headers.clear()
    repairs.start_repair(broken)
    assert work().state == "done"
    assert {headers["Cookie"] for headers in site.headers} == {"session=s3cret"}
    offer = repairs.repair_of(broken)
    project.refresh_from_db()
    assert (project.first_site.live_rule, project.pages.count()) == (old_rule, 4)
    assert GOODS[1] in [change.after for change in repairs.changes_of(offer)]

    repairs.adopt_repair(offer)
    mended = run_now()
    assert (mended.version, records(mended), *counts(mended)) == (offer.version, GOODS, "good", 0, 0, 0, 0)

    learn_version(project.first_site, Monitor())
    assert records(relearnt := run_now()) == GOODS
    assert relearnt.state == "good"


def test_a_first_run_is_repaired_from_the_labels(site, run_now, work):
    site.redesign()
    broken = run_now()
    repairs.start_repair(broken)
    assert work().state == "done"
    repairs.adopt_repair(repairs.repair_of(broken))
    assert records(run_now()) == GOODS


def test_a_site_with_nothing_known_on_it_gets_no_offer(project, site, run_now, work, signed_in):
    site.edit(lambda _: "<h1>Closed for good</h1>")
    broken = run_now()
    repairs.start_repair(broken)
    assert work().state == "failed"
    assert "label it and Learn" in signed_in.get(f"/projects/{project.pk}/runs/1/repair/").text
    with pytest.raises(RollerError, match="No repaired rule"):
        repairs.adopt_repair(repairs.repair_of(broken))


def test_a_cancelled_run_resumes_without_asking_again(project, site, slots, work, monkeypatch):
    run, take = lifecycle.start_run(project.first_site), crawl._Recorder._take

    def cancelling(recorder, *page):
        take(recorder, *page)
        lifecycle.cancel_run(run)
        recorder._monitor._next_report = 0
        recorder.progress(0, "")

    with monkeypatch.context() as patch:
        patch.setattr(crawl._Recorder, "_take", cancelling)
        work()
    run = lifecycle.runs_of(project).get()
    assert (run.state, records(run), lifecycle.last_good_run(project.first_site)) == (
        "cancelled",
        GOODS[: shop.PER_PAGE],
        None,
    )

    lifecycle.resume_run(run)
    work()
    assert records(lifecycle.last_good_run(project.first_site)) == GOODS
    assert site.requests.count("/list/1") == site.requests.count("/item/3") == 1


def test_a_worker_that_was_given_up_writes_nothing(project, slots):
    run = lifecycle.start_run(project.first_site)
    Job.objects.filter(pk=run.job_id).update(state="running", attempts=2)
    RunRecord.objects.create(run=run, position=0, data="{}")
    with pytest.raises(queue.Cancelled):
        crawl.run(run.job, JobMonitor(run.job))
    assert run.records.count() == 1


def test_private_addresses_are_for_the_owner_who_typed_them(project, site, run_now, settings):
    with LoopbackSite() as other:
        set_source(project.first_site, other.url, delay=0, typed_by=User.objects.create_user("bob"))
        assert "private address" in run_now().failures.get().error
        assert other.connections == 0
        settings.ALLOWED_NETWORKS = ["127.0.0.1/32"]
        run_now()
        assert "/" in other.requests


def test_a_sitemap_may_list_other_pages_too(project, site, run_now, user):
    paths = ["/about", "/care", "/gone", *(f"/item/{number}" for number in range(5))]
    for path in paths[:2]:
        site.serve(path, "<h2>About us</h2><ol><li>We sell things</li></ol>")
    listed = "".join(f"<url><loc>{site.url}{path}</loc></url>" for path in paths)
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{listed}</urlset>'
    set_source(project.first_site, site.serve("/sitemap.xml", sitemap, "application/xml"), delay=0, typed_by=user)
    run = run_now()
    assert (run.state_in_words, records(run), run.failures.count()) == ("Incomplete", GOODS[:5], 3)
    checks.accept_run(run)
    del site.routes["/item/2"]
    site.serve("/gone", shop.detail_page(6))
    assert counts(run_now()) == ("broken", 1, 0, 0, 1)


def test_every_format_is_streamed_and_whole(project, run_now, signed_in, monkeypatch):
    monkeypatch.setattr(exports, "_ROWS", 7)
    run, files = run_now(), {}
    for format in FORMATS:
        response = signed_in.get(f"/projects/{project.pk}/runs/1/export/{format}")
        files[format] = b"".join(response.streaming_content)
    assert [one for line in files["jsonl"].splitlines() for one in json.loads(line)["records"]] == GOODS
    assert len(files["csv"].splitlines()) == openpyxl.load_workbook(io.BytesIO(files["xlsx"])).active.max_row == 39
    assert pyarrow.parquet.read_table(io.BytesIO(files["parquet"])).num_rows == 38
    assert GOODS[37]["code"][0] in json.dumps(json.loads(files["json"]))
    for format, syntax in {"turtle": "turtle", "rdfxml": "xml", "jsonld": "json-ld"}.items():
        texts = set(map(str, rdflib.Graph().parse(data=files[format], format=syntax).objects()))
        assert texts >= {one["code"][0] for one in GOODS}

    run.records.filter(position=30).delete()
    with pytest.raises(RollerError, match="deleted"):
        list(exports.export_runs([run], "csv"))


def test_queries_do_not_grow_with_rows_and_a_project_goes_with_its_runs(project, site, run_now, signed_in):
    def queries(path):
        with CaptureQueriesContext(connection) as asked:
            assert signed_in.get(f"/projects/{project.pk}/runs/{path}").status_code == 200
        return len(asked)

    run_now()
    queries("")
    few = queries("")
    site.edit(lambda html: html.replace("SKU-0", "SKU-9"))
    assert run_now().added == 38
    assert queries("") == few
    assert max(queries("2/"), queries("2/?show=added"), queries("2/?show=removed")) < 25
    delete_project(project)
    assert not Run.objects.exists()
    assert not RunRecord.objects.exists()


def test_more_pages_like_one_are_found(project, site, signed_in, work):
    signed_in.post(f"/projects/{project.pk}/pages/similar", {"urls": f"{site.url}/item/3"})
    assert work().message == "Found 9 more pages like it, and added 10 in all."
    assert all(page.url.startswith(f"{site.url}/item/") for page in project.pages.all())
