"""What is done to a page while a slot is deleted neither loses that slot's labels nor regroups the records."""

import random

import pytest

from annotator.labelling.edits import Accept, ClearLabels, JoinRecord, RemoveLabel, SetComplete, SplitRecord
from annotator.labelling.from_records import SetRecords
from annotator.labelling.suggested import FoundValue
from annotator.schema import Schema
from annotator.services.ontology import slots
from annotator.services.studio import annotations
from annotator.services.studio.annotations import HistoryMove
from learner.errors import RollerError
from tests.annotator.test_grouping import CASES, clicks

QUOTES = (
    "<div><p>By <b>Ann</b><p>Tags: <a>t1</a> <a>t2</a></div><div><p>By <b>Bo</b><p>Tags: <a>t3</a> <a>t4</a></div>"
    "<div><p>By <b>Cy</b><p>Tags: <a>t5</a></div>"
)
ANN, BO = {"author": ["Ann"], "tag": ["t1", "t2"]}, {"author": ["Bo"], "tag": ["t3", "t4"]}


def labelled(page, records):
    for slot, text in clicks(records):
        page.click(slot, text)
    return page


def state(page):
    return page.labels.summary().state(Schema(page.project))


@pytest.fixture
def quotes(labeller):
    page = labelled(labeller(QUOTES), [ANN, BO])
    page.complete()
    return page


@pytest.fixture
def restore(project, quotes):
    """Deletes the author, and gives the way back."""
    author = project.slots.get(name="author")
    slots.delete_slot(author)
    return lambda: slots.restore_slot(author)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("arranged", [False, True])
@pytest.mark.parametrize(("html", "records"), [*CASES.values(), (QUOTES, [ANN, BO])], ids=[*CASES, "quotes"])
def test_a_label_taken_off_and_put_back_changes_no_record(project, labeller, html, records, arranged, seed):
    slots.add_slots(project, "name, price, tag")
    page, dice = labelled(labeller(html), records), random.Random(seed)
    if arranged:
        page.edit([SetRecords(records, [], False)])
    page.complete()
    slot, text = dice.choice(list(clicks(records)))
    others = [one.slot for one in Schema(project).entries() if not f"{slot}.".startswith(f"{one.path}.")]
    slots.delete_slot(deleted := dice.choice(others))
    before = page.records
    page.edit([RemoveLabel(page.label(text).id)])
    page.click(slot, text)
    assert page.records == before
    slots.restore_slot(deleted)
    assert page.records == records


def test_a_page_stays_complete_until_it_gains_a_record_that_may_lack_the_slot(project, quotes, restore):
    quotes.edit([RemoveLabel(quotes.label("t3").id)])
    quotes.click("tag", "t3")
    restore()
    assert (quotes.records, state(quotes)) == ([ANN, BO], "complete")
    slots.delete_slot(project.slots.get(name="author"))
    quotes.click("tag", "t5")
    assert state(quotes) == "complete"
    restore()
    assert state(quotes) == "recheck"


def test_a_split_takes_the_hidden_labels_along(quotes, restore):
    quotes.edit([JoinRecord(quotes.label("t3").records[0])])
    quotes.edit([SplitRecord(quotes.label("t2").id)])
    restore()
    assert quotes.records == [{"author": ["Ann"], "tag": ["t1"]}, {"author": ["Bo"], "tag": ["t2", "t3", "t4"]}]


def test_accepted_records_take_in_the_hidden_labels(project, labeller):
    page = labelled(labeller(QUOTES), [ANN, BO, {"author": ["Cy"]}])
    tag, at = page.label("t1").slot, page.label("Cy").locator.node + 2
    page.edit([JoinRecord(page.label("Bo").records[0])])
    slots.delete_slot(author := project.slots.get(name="author"))
    revision = annotations.annotation_of(page.page).revision
    annotations.edit(page.page, revision, [Accept(frozenset({0}))], found=(FoundValue(tag, at, None, None, (1,), 1),))
    slots.restore_slot(author)
    assert page.records[1:] == [{"author": ["Cy"], "tag": ["t5"]}]


@pytest.mark.parametrize("tags", [[["t1", "t2"], ["t3", "t4"]], [["t2"], ["t4"]]])
@pytest.mark.parametrize("cleared", [False, True])
def test_records_from_a_program_take_in_the_hidden_labels(quotes, restore, tags, cleared):
    if cleared:
        quotes.edit([SetRecords([], [], False)])
    quotes.edit([SetRecords([{"tag": own} for own in tags], [], True)])
    restore()
    assert quotes.records == [ANN | {"tag": tags[0]}, BO | {"tag": tags[1]}]


def test_records_that_a_program_sends_back_keep_the_users_corrections(quotes, restore):
    quotes.edit([JoinRecord(quotes.label("t3").records[0])])
    quotes.edit([SetRecords(quotes.records, [], True)])
    restore()
    assert quotes.records == [{"author": ["Ann", "Bo"], "tag": ["t1", "t2", "t3", "t4"]}]


def test_no_records_spares_the_labels_that_the_tab_did_not_show(project, quotes, restore):
    shown = tuple(Schema(project).attributes)
    restore()
    quotes.edit([ClearLabels(frozenset(shown)), SetComplete(True, shown)])
    assert (quotes.records, state(quotes)) == ([{"author": ["Ann"]}, {"author": ["Bo"]}], "recheck")


def test_undo_removes_no_label_that_cannot_be_seen(quotes, restore):
    for _ in ("complete", "t4", "t3"):
        quotes.edit(HistoryMove(-1))
    with pytest.raises(RollerError, match="labels of the deleted slot “author”"):
        quotes.edit(HistoryMove(-1))
    restore()
    assert quotes.records == [ANN, {"author": ["Bo"]}]


def test_deleted_slots_give_way_to_nested_ones_for_the_same_values(project, labeller):
    page = labeller("<h1>Ka</h1><p><b>s1</b><i>p1</i><p><b>s2</b><i>p2</i>")
    labelled(page, [{"name": ["Ka"], "seller": ["s1", "s2"], "price": ["p1", "p2"]}])
    project.slots.exclude(name="name").update(deleted=True)
    nested = [{"name": ["Ka"], "offer": [{"price": ["p1"]}, {"price": ["p2"]}]}]
    assert labelled(page, nested).records == nested
