import threading

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.api import records
from annotator.models import ApiToken
from annotator.services.ontology.files import stored_name
from annotator.services.ontology.slots import add_slots
from annotator.services.studio import annotations
from learner.dataset.page.document import Page
from learner.errors import RollerError
from learner.rules.rule_file import decode_rule
from tests.loopback import LoopbackSite


def shop(*goods):
    rows = "".join(f"<li><h2>{name}</h2><span class=price>{price}</span></li>" for name, price in goods)
    return f"<html><title>Shop</title><h1>Our goods</h1><ul class=goods>{rows}</ul>"


def plain(*goods):
    return [{"name": [name], "price": [price]} for name, price in goods]


GOODS = [("Kettle", "$9"), ("Lamp", "$9"), ("Crème pot", "$4")]
OTHERS = [("Mug", "$2"), ("Tray", "$7")]


@pytest.fixture
def at(project):
    return f"projects/{project.pk}"


@pytest.fixture
def labels_at(api, at):
    api.post(f"{at}/slots", {"paths": ["name", "price"]})
    return f"{at}/pages/{api.post(f'{at}/pages', {'html': shop(*GOODS)}).json()['id']}/annotation"


@pytest.fixture
def taught(api, at, labels_at, work):
    api.put(labels_at, {"records": plain(*GOODS)})
    api.post(f"{at}/learn")
    assert work().state == "done"


def test_a_token_is_shown_once_stored_hashed_and_revocable(signed_in, project, api_of, user):
    made = signed_in.post(reverse("account"), {"name": "Nightly"})
    secret, token = made.context["secret"], ApiToken.objects.get()
    assert secret in made.text
    assert "no-store" in made["Cache-Control"]
    assert secret not in signed_in.get(reverse("account")).text + str(vars(token)) + str(dict(signed_in.session))
    api = api_of(user)
    api.credentials(HTTP_AUTHORIZATION=f"Bearer {secret}")
    assert [one["name"] for one in api.get("projects").json()["results"]] == ["Shop"]
    signed_in.post(reverse("revoke-token", args=[token.pk]))
    assert api.get("projects").status_code == 401


def test_another_users_token_cannot_be_revoked(signed_in, api_of):
    api_of(User.objects.create_user("bo"))
    assert signed_in.post(reverse("revoke-token", args=[ApiToken.objects.get().pk])).status_code == 404


def test_viewers_and_read_only_tokens_read_and_extract(taught, at, api_of, user, project):
    viewer = User.objects.create_user("bo")
    project.memberships.create(user=viewer, role="viewer")
    for api in (api_of(viewer), api_of(user, read_only=True)):
        assert api.get(f"{at}/records").json()["count"] == 3
        assert api.post(f"{at}/extract", {"html": shop(*OTHERS)}).json()["records"] == plain(*OTHERS)
        assert (api.post(f"{at}/learn").status_code, api.delete(at).status_code) == (403, 403)
    assert project.pages.count() == 1


def test_only_an_owner_chooses_members_and_deletes(api, api_of, at):
    editor = api_of(User.objects.create_user("bo"))
    assert editor.get("projects").json()["count"] == 0
    assert api.put(f"{at}/members/Bo", {"role": "editor"}).json() == {"name": "bo", "role": "editor"}
    assert editor.patch(at, {"name": "Ours"}).json()["role"] == "editor"
    assert editor.put(f"{at}/members/bo", {"role": "owner"}).status_code == editor.delete(at).status_code == 403
    assert "only owner" in api.delete(f"{at}/members/ann").json()["detail"]
    assert api.delete(at).status_code == 204
    assert editor.get(at).status_code == 404


def test_paging_gives_each_record_once(api, learnt):
    address, found = f"projects/{learnt.pk}/records?page_size=7", []
    while address:
        page = api.get(address).json()
        address, found = page["next"], found + page["results"]
    assert len(found) > 7
    assert found == api.get(f"projects/{learnt.pk}/records").json()["results"]


def test_labels_that_are_read_and_sent_back_stay_the_same(api, demo):
    for page in demo.pages.exclude(annotation=None):
        address = f"projects/{demo.pk}/pages/{page.pk}/annotation"
        read = api.get(address).json()
        assert read["records"]
        assert api.put(address, read).json() == read | {"revision": read["revision"] + 1}
        assert api.put(address, read).status_code == 409


def test_equal_values_go_to_their_own_records_and_the_studio_can_undo(api, labels_at, project):
    saved = api.put(labels_at, {"records": plain(*GOODS)}).json()
    assert (saved["records"], saved["state"]) == (plain(*GOODS), "complete")
    assert len({one["price"][0]["node"] for one in saved["locators"]}) == 3
    annotations.edit(project.pages.get(), saved["revision"], annotations.HistoryMove(-1))
    assert api.get(labels_at).json()["state"] == "unlabelled"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"records": plain(("Kettle", "$9"), ("Spoon", "$4"))}, "'Spoon', given for name, is not on"),
        ({"records": [{"nmae": ["Kettle"]}]}, "no slot 'nmae'"),
        ({"records": [{"price": [9]}]}, "as it stands on the page"),
        ({"records": [], "complet": False}, "no field 'complet'"),
        ({}, "records: This field is required"),
    ],
)
def test_bad_labels_are_refused_whole(api, labels_at, body, cause):
    response = api.put(labels_at, body)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert api.get(labels_at).json()["revision"] == 0


def test_html_is_taken_as_text_whatever_it_declares(api, at):
    html = "<meta charset=latin1><title>Crème\0</title><p>一"
    first, again = (api.post(f"{at}/pages", {"html": html, "url": "shop.example/" + "é" * 900}).json() for _ in "12")
    assert first == again
    assert api.get(f"{at}/pages/{first['id']}").json()["html"] == html


def test_json_past_the_limit_is_refused(api, at, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    assert api.post(f"{at}/pages", {"html": "<p>" + "a" * 200}).status_code == 413


def test_uploads_become_a_job(api, at, work):
    files = [SimpleUploadedFile("a.html", b"<p>A"), SimpleUploadedFile("b.html", b"")]
    job = api.post(f"{at}/pages/upload", {"files": files}, format="multipart").json()
    work()
    job = api.get(f"{at}/jobs/{job['id']}").json()
    assert (job["state"], job["problems"]) == ("done", ["b.html is empty."])


def test_an_ontology_goes_from_one_project_to_another(api, at, project):
    add_slots(project, "name, offer.price")
    other = f"projects/{api.post('projects', {'name': 'Other'}).json()['id']}"
    file = SimpleUploadedFile("shop.ttl", api.get(f"{at}/ontology.ttl").content)
    slots = api.post(f"{other}/ontology", {"file": file}, format="multipart").json()["slots"]
    assert [slot["path"] for slot in slots] == ["name", "offer", "offer.price"]
    assert api.patch(f"{other}/slots/{slots[0]['id']}", {"name": "title"}).json()["slots"][0]["path"] == "title"
    assert api.delete(f"{at}/slots/{slots[0]['id']}").status_code == 404


def test_an_earlier_rule_goes_live_again(taught, api, at, work):
    api.post(f"{at}/learn")
    work()
    assert [(one["number"], one["live"]) for one in api.get(f"{at}/rules").json()["results"]] == [(2, True), (1, False)]
    api.post(f"{at}/rules/1/live")
    work()
    assert api.get(at).json()["live_rule"] == 1
    assert decode_rule(api.get(f"{at}/rules/1/file").content).extract(Page(shop(*OTHERS))).fits


def test_a_page_of_another_kind_gives_no_records_and_says_so(taught, api, at):
    answer = api.post(f"{at}/extract", {"html": "<h1>Are you a robot?</h1>"}).json()
    assert (answer["fits"], answer["records"]) == (False, [])


@pytest.mark.parametrize(
    ("name", "shared", "networks", "reaches"),
    [("ann", False, [], True), ("bo", False, [], False), ("ann", True, [], False), ("bo", True, ["127.0.0.1"], True)],
)
def test_who_reaches_a_private_address(taught, api_of, at, project, work, settings, name, shared, networks, reaches):
    project.memberships.create(user=User.objects.create_user("bo"), role="owner")
    settings.SHARED, settings.ALLOWED_NETWORKS = shared, networks
    api = api_of(User.objects.get(username=name))
    with LoopbackSite() as site:
        url = site.serve("/", shop(*OTHERS))
        answer = api.post(f"{at}/extract", {"url": url}).json()
        api.post(f"{at}/pages/load", {"urls": [url], "render": False})
        assert work().state == ("done" if reaches else "failed")
        assert answer["records"] == plain(*OTHERS) if reaches else "private address" in answer["detail"]
        assert bool(site.connections) == reaches


def test_fetches_beyond_the_limit_are_told_to_wait(taught, api, at, monkeypatch):
    monkeypatch.setattr(records, "FETCHES", threading.Semaphore(0))
    with LoopbackSite() as site:
        response = api.post(f"{at}/extract", {"url": site.url})
    assert (response.status_code, response["Retry-After"]) == (429, "2")


def test_runs_with_their_records_and_changes(taught, api, at, work):
    name = api.get(f"{at}/ontology").json()["slots"][0]["id"]
    with LoopbackSite() as site:
        source = {"urls": [site.serve("/", shop(*GOODS))], "delay": 0, "key": [name], "headers": "Cookie: id=s3cret"}
        assert "s3cret" not in api.patch(f"{at}/source", source).text
        assert api.patch(f"{at}/source", {"max_pages": 5, "schedule": "soon"}).status_code == 400
        assert api.get(f"{at}/source").json()["max_pages"] == 1000
        assert api.get(f"{at}/runs/last-good").status_code == 404
        for goods in (GOODS, [("Kettle", "$8"), *GOODS[1:]]):
            site.serve("/", shop(*goods))
            assert api.post(f"{at}/runs").json()["state"] == "queued"
            work()
    run = api.get(f"{at}/runs/last-good").json()
    assert (run["number"], run["record_count"], run["changed"]) == (2, 3, 1)
    assert [one["record"] for one in api.get(f"{at}/runs/1/records").json()["results"]] == plain(*GOODS)
    (change,) = api.get(f"{at}/runs/2/changes").json()["results"]
    assert [change["before"], change["after"]] == plain(("Kettle", "$9"), ("Kettle", "$8"))
    assert b"Kettle,$8" in api.get(f"{at}/runs/2/records.csv", HTTP_ACCEPT="text/csv").getvalue()
    assert (api.delete(f"{at}/runs/2").status_code, api.delete(f"{at}/runs/1").status_code) == (400, 204)


def test_the_file_of_a_run_that_is_not_good_says_so_in_its_name(taught, api, at):
    api.patch(f"{at}/source", {"urls": ["https://shop.example/"]})
    api.post(f"{at}/runs")
    api.post(f"{at}/runs/1/cancel")
    assert "run-1-cancelled.csv" in api.get(f"{at}/runs/1/records.csv")["Content-Disposition"]


def test_a_password_in_a_given_address_stays_out_of_the_page(taught, api, at):
    page = {"html": shop(*OTHERS), "url": "https://ann:secret@shop.example/goods"}
    added, found = api.post(f"{at}/pages", page).json(), api.post(f"{at}/extract", page).json()
    assert added["name"] == added["url"] == found["url"] == "https://shop.example/goods"


def test_a_password_does_not_outlast_the_job_that_needed_it(api, at, project):
    job = api.post(f"{at}/pages/load", {"urls": ["https://ann:secret@shop.example/"]}).json()
    api.post(f"{at}/jobs/{job['id']}/cancel")
    assert "secret" not in str(project.jobs.values().get())


def test_labels_that_a_program_set_are_its_users_to_undo(api, labels_at, project):
    api.put(labels_at, {"records": plain(*GOODS)})
    with pytest.raises(RollerError, match="ann’s"):
        annotations.edit(project.pages.get(), 1, annotations.HistoryMove(-1), author=User.objects.create_user("bo"))


def test_an_uploaded_ontology_is_kept_and_what_was_not_loaded_is_named(api, at, project):
    turtle = b"""@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix : <https://shop.example/terms#> .
        <https://shop.example/terms> a owl:Ontology; owl:imports <https://shop.example/units> . :Good a owl:Class .
        :name a owl:DatatypeProperty; <http://www.w3.org/2000/01/rdf-schema#domain> :Good ."""

    def upload(**more):
        return api.post(f"{at}/ontology", {"file": SimpleUploadedFile("shop.ttl", turtle), **more}, format="multipart")

    assert "#Good" in upload(class_iri="https://shop.example/terms#Bad").json()["detail"]
    assert stored_name(project) is None
    answer = upload().json()
    assert ([slot["path"] for slot in answer["slots"]], stored_name(project)) == (["name"], "shop.ttl")
    assert "https://shop.example/units" in answer["warnings"][0]


def test_labels_that_are_sent_back_say_nothing_of_a_slot_added_since(api, labels_at, project):
    read = api.put(labels_at, {"records": plain(*GOODS)}).json()
    add_slots(project, "heading")
    saved = api.put(labels_at, read).json()
    assert saved["state"] == "recheck"
    records = [saved["records"][0] | {"heading": ["Our goods"]}, *saved["records"][1:]]
    assert api.put(labels_at, {"records": records, "slots": read["slots"]}).json()["state"] == "complete"
