"""The way through: from an address or files to kept guesses, their correction, and all the records."""

from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.demo.project import create_demo
from annotator.labelling.edits import Accept, Reject, SetComplete, SetLink
from annotator.labelling.places import Place
from annotator.models import Job, Project
from annotator.schema import Schema
from annotator.services import demo_shop, network, starting
from annotator.services.ontology.slots import add_slots
from annotator.services.pages.store import document_of, store_page
from annotator.services.rules import results, versions
from annotator.services.rules.datasets import dataset_of
from annotator.services.rules.learning import start_learning
from annotator.services.studio import annotations
from annotator.services.studio.drafts import DraftMonitor
from annotator.services.studio.kept_guesses import KeptGuesses
from annotator.services.studio.nested_pages import guess_nested_records
from annotator.services.studio.suggestions import find_values, proposed_columns
from learner.errors import RollerError
from learner.utilities.html.snapshot import Snapshot
from learner.utilities.web.client import HttpClient
from tests.annotator.conftest import Labeller
from tests.archive_files import exported, imported
from tests.loopback import LoopbackSite

SHELVES = [("Pot", "Whisk", "Kettle", "Ladle"), ("Jar", "Sieve", "Tongs", "Grater")]


def shelf(names):
    rows = "".join(f"<tr><td>{name}<td>${len(name)}<td class=old>${len(name) + 10}" for name in names)
    return f"<table><tr><th>Name<th>Price<th>Before{rows}</table>"


@pytest.fixture
def site(signed_in, work):
    """Two lists, uploaded on the first screen."""
    files = [SimpleUploadedFile(f"shelf-{number}.html", shelf(one).encode()) for number, one in enumerate(SHELVES)]
    assert signed_in.post("/", {"files": files}).url.endswith("/label/")
    assert work().state == "done"
    return Project.objects.get(name="shelf-0").first_site


def found(page):
    return find_values(page, Schema(page.project), DraftMonitor(bool))


def column(site, slot):
    site.refresh_from_db()
    return [row.record.values[slot][0].text for row in results.rows_of(site.live_rule)]


def get_all(client, site, work, **fields):
    assert client.post(f"/projects/{site.address}/get-all", fields).url.endswith("/data/")
    assert work().state == "done"
    site.refresh_from_db()


def test_files_alone_give_records_that_are_unconfirmed_and_unscored(site, signed_in, work):
    offer = found(site.pages.first())
    assert (len(offer.values), len(offer.reasons)) == (12, 3)
    get_all(signed_in, site, work)
    assert column(site, "name") == [*SHELVES[0], *SHELVES[1]]
    assert (site.live_rule.guessed, site.live_rule.scores, site.live_rule.labelled_pages) == (True, "", 0)
    assert not annotations.label_counts(site.project)
    get_all(signed_in, site, work)
    assert site.rule_versions.count() == 1


def test_one_click_corrects_a_column_on_all_pages_and_keeps_the_other_guesses(site, signed_in, work):
    Labeller(site.pages.first()).click("price", "$13")
    get_all(signed_in, site, work)
    assert column(site, "price") == [f"${len(name) + 10}" for names in SHELVES for name in names]
    assert (column(site, "name"), site.live_rule.guessed) == ([*SHELVES[0], *SHELVES[1]], True)


def test_guesses_are_all_of_their_slots_values_until_the_user_corrects_that_slot(site):
    def whole():
        return {one.whole for _, one in dataset_of(site).labelled}

    assert whole() == {(("before",), ("name",), ("price",))}
    Labeller(site.pages.first()).click("price", "$13")
    assert whole() == {(("name",),)}  # the click took the place of a guess for "before"
    assert not any(one.complete for _, one in dataset_of(site).labelled)


def test_a_rejected_record_goes_and_the_rest_stay(site):
    page, schema = site.pages.first(), Schema(site.project)
    ladle = [one for one in found(page).values if one.records == found(page).values[-1].records]
    Labeller(page).edit([Reject(one.slot, Place(one.node)) for one in ladle])
    merged = learnt_from(site, page, schema)
    assert [record.plain()["name"] for record in merged.records] == [["Pot"], ["Whisk"], ["Kettle"]]
    assert learnt_from(site, site.pages.last(), schema) is None


def learnt_from(site, page, schema):
    return KeptGuesses(site, schema).added_to(Labeller(page).labels, page.pk).annotation(schema)


def test_accepting_one_page_confirms_the_rule_and_gives_a_score(site, signed_in, work):
    page, values = site.pages.first(), found(site.pages.first()).values
    changes = [Accept(frozenset(range(len(values))), True), SetComplete(True, tuple(Schema(site.project).attributes))]
    annotations.edit(page, annotations.annotation_of(page).revision, changes, found=values)
    assert found(site.pages.last()).reasons == {}
    get_all(signed_in, site, work)
    assert (site.live_rule.guessed, site.live_rule.validation.pages) == (False, 1)


def test_a_guess_that_the_studio_shows_for_a_new_slot_is_in_the_records(labeller, signed_in, work):
    first = labeller(shelf(SHELVES[0]))
    first.click("name", "Pot")
    first.click("name", "Whisk")
    add_slots(first.project, "before")
    get_all(signed_in, site := first.project.first_site, work, page=first.page.pk)
    assert (column(site, "before"), site.live_rule.guessed) == (["$13", "$15", "$16", "$15"], True)


def test_a_click_for_a_new_slot_displaces_the_guess_in_its_place(site, signed_in, work):
    add_slots(site.project, "was")
    Labeller(site.pages.first()).click("was", "$13")
    assert not any(Schema(site.project).path(one.slot) == ("before",) for one in found(site.pages.last()).values)
    get_all(signed_in, site, work)
    assert [row.record.plain() for row in results.rows_of(site.live_rule)][-1] == {
        "name": ["Grater"],
        "price": [{"amount": 6, "currency": "$"}],
        "was": ["$16"],
    }


def reviews(*names):
    return "".join(f"<article class=review><b>{name}</b><q>So says {name}</q></article>" for name in names)


@pytest.mark.parametrize("markup", ["<div class=book><h1>All</h1>{}</div>", "<main><h1>All</h1><section>{}</section>"])
def test_a_page_of_nested_records_is_offered_those_alone_and_they_count(markup, labeller, signed_in, work):
    book = labeller(f"<div class=book><h1>Pot</h1>{reviews('Ann', 'Bob')}<a href=all>See all</a></div>")
    for slot, text in (("name", "Pot"), ("review.who", "Ann"), ("review.text", "So says Ann"), ("review.who", "Bob")):
        book.click(slot, text)
    document, site = document_of(book.page), book.project.first_site
    book.edit([SetLink("detail", (document.number(document.tree.css_first("a")),))])
    html = markup.format(reviews("Ann", "Bob", "Cy"))
    rest = store_page(site, "all", Snapshot(html, document.resolve("all")))
    guess_nested_records(rest)
    assert proposed_columns(rest) == []
    assert Counter(Schema(site.project).path(one.slot)[-1] for one in found(rest).values) == {"who": 3, "text": 3}
    get_all(signed_in, site, work)
    assert [one.part for one in site.live_rule.rule.templates] == ["page", "nested"]


def test_with_every_slot_removed_there_is_nothing_to_learn(site, signed_in, work):
    get_all(signed_in, site, work)
    start_learning(site)
    site.project.slots.update(deleted=True)
    assert "nothing to learn from" in work().message
    with pytest.raises(RollerError, match="nothing to learn from"):
        starting.get_all(site)


def test_leaving_the_studio_learns_unless_the_rule_was_chosen_or_learning_was_cancelled(site, signed_in, work):
    def leave():
        signed_in.post(f"/projects/{site.address}/learn/if-behind")
        return site.jobs.filter(state="queued").count()

    assert (leave(), leave()) == (1, 1)
    work()
    assert leave() == 0
    Labeller(site.pages.first()).click("price", "$13")
    assert leave() == 1
    site.jobs.filter(state="queued").update(state=Job.State.CANCELLED)
    assert leave() == 0
    get_all(signed_in, site, work)
    versions.make_live(site.rule_versions.get(number=1))
    Labeller(site.pages.first()).click("price", "$15")
    assert leave() == 0


@pytest.mark.parametrize("typed", ["", "  ", "nothing here", "ftp://shop.example/"])
def test_a_bad_address_makes_no_project_and_stays_in_the_field(signed_in, typed):
    answer = signed_in.post("/", {"address": typed})
    assert (answer.status_code, Project.objects.count(), answer.context["typed"]) == (200, 0, typed)
    assert b"toast error" in answer.content


def test_an_address_names_the_project_and_is_its_source_without_the_password(user):
    site = starting.start_project(user, "https://ann:sesame@www.shop.example/all").first_site
    assert (site.project.name, site.urls) == ("shop.example", ["https://www.shop.example/all"])
    assert starting.start_site(site, user, "https://shop.example/other") == site.jobs.get()
    with pytest.raises(RollerError, match="still looking"):
        starting.get_all(site)


def test_a_sitemap_will_do_for_an_address_and_another_file_is_named(user, work):
    with LoopbackSite() as web:
        urls = [web.serve(f"/{n}", f"<h1>{name}</h1><dl><dt>Price<dd>${n + 3}") for n, name in enumerate(SHELVES[0])]
        listed = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
        pages = web.serve("/pages.xml", f"<urlset>{listed}</urlset>", "application/xml")
        index = f"<sitemapindex><sitemap><loc>{pages}</loc></sitemap></sitemapindex>"
        site = starting.start_project(user, web.serve("/sitemap.xml", index, "application/xml")).first_site
        assert work().state == "done"
        assert ([one.url for one in site.pages.all()], len(found(site.pages.last()).values)) == (urls, 2)
        starting.start_project(user, web.serve("/other.xml", "<other/>", "application/xml"))
        assert work().message.endswith("is a file of type application/xml, not a web page.")


def test_the_demo_project_and_its_archive_run_with_no_network(user, work):
    site = imported(user, exported(create_demo(user))).first_site
    starting.get_all(site)
    work()
    work()
    run = site.runs.get()
    assert (run.state, run.records.count()) == ("good", len(demo_shop.teas()))


def test_an_archive_keeps_guesses_as_guesses(site, user):
    copy = imported(user, exported(site.project)).first_site
    assert (len(found(copy.pages.first()).reasons), annotations.label_counts(copy.project)) == (3, {})


def test_the_demo_shop_answers_anyone_on_a_shared_server_behind_a_proxy(settings, monkeypatch):
    settings.SHARED = True
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    guard = network.guard(network.vouched_for(None, [demo_shop.ADDRESS, "http://127.0.0.1/"]))
    assert b"Morning Ferry" in HttpClient(guard).fetch(f"{demo_shop.ADDRESS}/").body
    assert not guard.allows("127.0.0.1", demo_shop.port(), "127.0.0.1")
    assert not network.guard(network.vouched_for(None, [f"{demo_shop.ADDRESS}.org/"])).stand_ins
