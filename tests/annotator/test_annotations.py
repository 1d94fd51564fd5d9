import pytest
from django.urls import reverse

from annotator.labelling.edits import JoinRecord, MoveLabel, Regroup, RemoveLabel, SetComplete, SplitRecord, TakeFrom
from annotator.labelling.places import Place
from annotator.schema import Schema
from annotator.services.ontology import slots
from annotator.services.studio import annotations
from annotator.services.studio.annotations import HistoryMove
from learner.errors import RollerError

LIST = '<ul><li><b title="Kettle">Ka</b><i>p1</i><u>t1</u><li><b>La</b><i>p2</i><u>t2</u><li><b>Mu</b><i>p3</i></ul>'
TWO = [{"name": ["Ka"], "price": ["p1"]}, {"name": ["La"], "price": ["p2"]}]


@pytest.fixture
def page(labeller):
    page = labeller(LIST)
    for slot, text in (("name", "Ka"), ("price", "p1"), ("name", "La"), ("price", "p2")):
        page.click(slot, text)
    return page


def test_records_can_be_corrected_and_stay_so(page):
    page.edit([JoinRecord(page.label("La").records[0])])
    page.click("tag", "t2")
    page.click("name", "Mu")
    assert page.records == [{"name": ["Ka", "La"], "price": ["p1", "p2"], "tag": ["t2"]}, {"name": ["Mu"]}]
    page.edit([SplitRecord(page.label("p2").id)])
    page.edit([MoveLabel(page.label("t2").id, 1)])
    assert page.records == [{"name": ["Ka", "La"], "price": ["p1"]}, {"price": ["p2"]}, {"name": ["Mu"], "tag": ["t2"]}]
    page.edit([Regroup()])
    assert page.records == [TWO[0], TWO[1] | {"tag": ["t2"]}, {"name": ["Mu"]}]


def test_a_value_can_be_taken_from_an_attribute(page):
    page.edit([TakeFrom(page.label("Ka").id, Place(page.label("Ka").locator.node, attribute="title"))])
    assert page.records[0]["name"] == ["Kettle"]


def test_a_refused_change_takes_its_companions_along(page):
    with pytest.raises(RollerError, match="no record before"):
        page.edit([RemoveLabel(page.label("p2").id), MoveLabel(page.label("Ka").id, -1)])
    assert page.records == TWO


def test_undo_and_redo(page):
    for _ in range(4):
        page.edit(HistoryMove(-1))
    assert page.records == []
    with pytest.raises(RollerError, match="nothing to undo"):
        page.edit(HistoryMove(-1))
    page.edit(HistoryMove(1))
    page.click("name", "Mu")
    assert page.records == [{"name": ["Ka"]}, {"name": ["Mu"]}]
    with pytest.raises(RollerError, match="nothing to redo"):
        page.edit(HistoryMove(1))


def test_undo_stops_where_the_history_does(page, monkeypatch):
    monkeypatch.setattr(annotations, "HISTORY", 2)
    page.click("name", "Mu")
    page.edit(HistoryMove(-1))
    assert not annotations.can_undo(page.edit(HistoryMove(-1)))
    with pytest.raises(RollerError, match="nothing to undo"):
        page.edit(HistoryMove(-1))
    assert page.records == [TWO[0], {"name": ["La"]}]


def test_renaming_a_slot_keeps_its_labels(page, project):
    slots.change_slot(project.slots.get(name="price"), name="cost", datatype="text", many=None)
    assert page.records[1] == {"name": ["La"], "cost": ["p2"]}


def test_a_restored_slot_finds_its_labels_in_the_right_records(page, project):
    price = project.slots.get(name="price")
    slots.delete_slot(price)
    page.edit([RemoveLabel(page.label("Ka").id)])
    page.click("name", "Mu")
    assert page.records == [{"name": ["La"]}, {"name": ["Mu"]}]
    slots.restore_slot(price)
    assert page.records == [{"price": ["p1"]}, TWO[1], {"name": ["Mu"]}]


def test_a_complete_page_says_nothing_about_a_later_slot(page, project):
    before = tuple(Schema(project).attributes)
    page.complete()
    assert page.annotation.complete
    slots.add_slots(project, "tag")
    assert (page.annotation.complete, page.annotation.absent) == (False, ())
    page.edit([SetComplete(True, before)])  # from a tab that does not show the new slot
    assert annotations.page_states(project.pages.all(), Schema(project))[0].state == "recheck"
    page.complete()
    assert page.annotation.complete


def test_a_complete_page_without_labels_has_no_records(project, labeller):
    slots.add_slots(project, "name")
    page = labeller(LIST)
    assert page.annotation is None
    page.complete()
    assert (page.annotation.records, page.annotation.complete) == ((), True)


@pytest.fixture
def save(signed_in, page, project):
    def save(edit_id, revision, *changes):
        body = {"id": edit_id, "revision": revision, "changes": changes}
        return signed_in.post(reverse("save-labels", args=[project.pk, page.page.pk]), body, "application/json")

    return save


def test_an_edit_sent_twice_is_made_once_and_a_stale_one_never(save, page):
    remove = {"type": "RemoveLabel", "label": page.label("p2").id}
    assert [save("a", 4, remove).json()["revision"] for _ in range(2)] == [5, 5]
    stale = save("b", 4, {"type": "RemoveLabel", "label": page.label("p1").id})
    assert (stale.status_code, len(stale.json()["labels"])) == (409, 3)


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ({"node": 999}, "no element number 999"),
        ({"node": 5, "quote": "Zebra"}, "'Zebra' is not in the element"),
        ({"node": 1}, "no text there"),
        ({"node": "x"}, "Expected `int`"),
    ],
)
def test_a_bad_place_is_refused_with_its_cause(save, page, place, cause):
    response = save("a", 4, {"type": "AddLabel", "slot": page.label("Ka").slot, "place": place})
    assert response.status_code == 400
    assert cause in response.json()["error"]
    assert page.records == TWO


@pytest.mark.parametrize(
    ("other", "changes", "lacking"),
    [
        ("has a tag", [], True),
        ("has a tag", [{"type": "SetAbsent", "absent": True}], False),
        ("has a tag", [{"type": "AddLabel", "place": {"node": 7}}], False),
        ("has a tag, and a third is only begun", [], True),
        ("has a tag, and a third is complete without", [], False),
        ("has a tag, but another layout", [], False),
    ],
)
def test_completing_asks_about_a_slot_that_the_other_pages_have(
    signed_in, project, labeller, page, other, changes, lacking
):
    layout = "<table class=tags><tr><th>Tag<td><a>t1</a></table>" if "layout" in other else LIST + " "
    labeller(layout, "second.html").click("tag", "t1")
    if "third" in other:
        (third := labeller(LIST + "  ", "third.html")).click("name", "Ka")
        third.edit([SetComplete("complete" in other, tuple(Schema(project).attributes))])
    tag = project.slots.get(name="tag").pk
    completion = {"type": "SetComplete", "complete": True, "slots": list(Schema(project).attributes)}
    body = {"id": "a", "revision": 4, "changes": [*(one | {"slot": tag} for one in changes), completion], "asks": True}
    answer = signed_in.post(reverse("save-labels", args=[project.pk, page.page.pk]), body, "application/json").json()
    assert (answer.get("lacking"), answer["state"]) == (([tag], "started") if lacking else (None, "complete"))
