"""The Data screen on runs, and on stored lists that link to stored detail pages."""

import pytest
from django.contrib.auth.models import User

from annotator.models import Job, StoredIndex
from annotator.services.data import sources
from annotator.services.pages.store import document_of
from annotator.services.runs import lifecycle
from benchmarks import shop
from tests.data_screen import DataScreen

COUNT = 2 * shop.PER_PAGE


@pytest.fixture
def screen(signed_in, project):
    return lambda query=None: DataScreen(signed_in, project.first_site, query)


def text_at(project, address):
    """The text of the node that an address of the studio names."""
    page = project.pages.get(pk=address.split("/")[4])
    return page.url.rpartition("/")[2], document_of(page).elements[int(address.split("node=")[1].split("&")[0])].text()


def test_stored_lists_and_details_are_joined(project, slots, screen):
    shown, (code,), (name,) = screen(), shop.product(2)["code"], shop.product(5)["name"]
    assert shown.column("name") == [shop.product(number)["name"][0] for number in shop.numbers_on(1)]
    assert [row["code"] for row in shown.csv()[1] if row["code"]] == [shop.product(n)["code"][0] for n in (1, 2, 3)]
    assert f"{shop.PER_PAGE - 3} records have no stored detail page" in shown.text
    assert (text_at(project, shown.link(code)), text_at(project, shown.link(name))) == (("2", code), ("1", name))


def test_a_run_is_shown_while_it_goes_and_offered_when_it_has_ended(project, slots, screen, signed_in, work):
    lifecycle.start_run(project.first_site)
    for query in (None, {"from": 1}):
        shown = screen(query)
        assert ("not everything yet" in shown.text, shown.link("Download CSV")) == (True, None)
        assert signed_in.get(shown.address + "download/csv", query).status_code == 302
    work()
    assert StoredIndex.objects.filter(run__number=1).exists()
    shown = screen()
    assert (f"{COUNT} records from run 1" in shown.text, shown.csv()[0]) == (True, "shop-run-1.csv")
    assert shown.csv()[1] == screen({"from": 1}).csv()[1] != screen({"from": "pages"}).csv()[1]
    export = signed_in.get(f"/projects/{project.pk}/export/").text
    assert (f"{COUNT} records of run 1" in export, f'href="{shown.link("Download CSV")}"' in export) == (True, True)
    assert shop.product(0)["code"][0] in signed_in.get(shown.link("History")).text

    StoredIndex.objects.all().delete()  # as for a run that Roller 0.1 stored, or that was imported
    assert screen({"q": "item/30"}).column("code") == shop.product(30)["code"]
    assert "has no run 7" in screen({"from": 7}).tree.text()


def test_get_all_never_offers_what_it_is_about_to_replace(project, slots, screen, signed_in, work, monkeypatch):
    """Here its job starts the run, and ends, just after the screen has found that there is no run."""
    current = sources.current

    def overtaken(site):
        source = current(site)
        work()
        return source

    monkeypatch.setattr(sources, "current", overtaken)
    signed_in.post(f"/projects/{project.pk}/get-all")
    first = screen()
    assert ("stored pages" in first.text, first.link("Download CSV")) == (True, None)
    work()
    signed_in.post(f"/projects/{project.pk}/get-all")
    assert signed_in.get(first.address + "download/csv").status_code == 302
    work()
    assert screen().csv()[0] == "shop-run-2.csv"


def test_a_run_stays_on_offer_while_its_rule_falls_behind(project, run_now, screen, signed_in, work):
    run_now()
    project.slots.filter(name="price").update(datatype="price")
    signed_in.post(f"/projects/{project.pk}/learn")
    assert ("changed since rule 1 found these" in screen().text, screen().csv()[0]) == (True, "shop-run-1.csv")
    work()
    assert "rule 2 is live now" in screen().text


def test_a_cell_of_a_run_loads_its_page_and_opens_it(project, site, run_now, screen, signed_in, work):
    run_now()
    shown, (stored,), (absent,) = screen(), shop.product(2)["code"], shop.product(30)["code"]
    assert text_at(project, signed_in.get(shown.link(stored))["Location"]) == ("2", stored)
    cell = shown.cells("code")[30].css_first("button").attributes["formaction"]
    assert ("not stored" in signed_in.get(cell).text, Job.objects.filter(kind="load").count()) == (True, 0)
    waiting, again = (signed_in.post(cell)["Location"] for _ in range(2))
    assert (waiting, "Loading the page" in signed_in.get(waiting).text) == (again, True)
    work()
    assert text_at(project, signed_in.get(waiting)["Location"]) == ("30", absent)

    del site.routes["/item/31"]
    waiting = signed_in.post(cell.replace("record=30", "record=31"))["Location"]
    work()
    assert "404" in signed_in.get(waiting).text

    project.memberships.create(user=(viewer := User.objects.create_user("bo")), role="viewer")
    signed_in.force_login(viewer)
    assert (screen().tree.css("button.cell-value"), signed_in.post(cell).status_code) == ([], 403)
    assert len(screen().csv()[1]) == COUNT


def test_a_run_that_is_not_whole_says_so_and_so_does_its_file(project, site, run_now, screen, signed_in):
    project.sites.update(max_pages=5)
    run_now()
    shown = screen()
    assert ("limit of 5 pages" in shown.text, bool(shown.link("Raise the page limit"))) == (True, True)
    assert shown.csv()[0] == "shop-run-1-broken-incomplete.csv"
    signed_in.post(f"/projects/{project.pk}/runs/1/accept")
    assert ("gaps were accepted" in screen().text, screen().csv()[0]) == (True, "shop-run-1-incomplete.csv")

    lifecycle.cancel_run(lifecycle.start_run(project.first_site))
    assert ("Run 2 was cancelled" in screen().text, "from run 1" in screen().text) == (True, True)
