import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from annotator.labelling.edits import AddLabel, Reject, RemoveLabel, SetComplete
from annotator.labelling.places import Place
from annotator.services.ontology.slots import add_slots
from annotator.services.studio import annotations, drafts
from annotator.services.studio.annotations import Conflict, HistoryMove, edit
from learner.errors import RollerError

POT, MUG, JUG = (Place(node) for node in (4, 5, 6))


@pytest.fixture
def page(labeller):
    return labeller("<ul><li>Big pot<li>Mug<li>Jug</ul>")


@pytest.fixture
def name(project):
    return add_slots(project, "name")[0].pk


def quotes(page):
    return sorted(label.locator.quote for label in page.labels.labels)


def test_labels_given_at_the_same_time_are_all_kept(page, name):
    for place in (POT, MUG, POT):
        edit(page.page, 0, [AddLabel(name, place)])
    edit(page.page, 0, [Reject(name, JUG)])
    assert (quotes(page), len(page.labels.rejected)) == (["Big pot", "Mug"], 1)


def test_nobody_takes_back_or_vouches_for_what_they_have_not_seen(page, name):
    edit(page.page, 0, [AddLabel(name, POT), Reject(name, JUG)])
    before = page.labels
    unseen = AddLabel(name, Place(4, "pot")), AddLabel(name, JUG), Reject(name, POT), RemoveLabel(1), SetComplete(True)
    for changes in (*([one] for one in unseen), HistoryMove(-1)):
        with pytest.raises(Conflict):
            edit(page.page, 0, changes)
    assert page.labels == before


def test_an_edit_that_is_overtaken_while_it_is_worked_out_loses_nothing(page, name, monkeypatch):
    def read_and_be_overtaken(stored):
        monkeypatch.undo()
        seen = annotations.annotation_of(stored)
        edit(stored, 0, [AddLabel(name, MUG)])
        return seen

    monkeypatch.setattr(annotations, "annotation_of", read_and_be_overtaken)
    assert edit(page.page, 0, [AddLabel(name, POT)]).revision == 2
    assert quotes(page) == ["Big pot", "Mug"]


def test_only_its_author_can_undo_or_redo_a_change(page, name, user):
    bo = User.objects.create_user("bo")
    edit(page.page, 0, [AddLabel(name, POT)], author=user)
    edit(page.page, 1, [AddLabel(name, MUG)], author=bo)
    with pytest.raises(RollerError, match="bo’s, and only they can undo"):
        edit(page.page, 2, HistoryMove(-1), author=user)
    edit(page.page, 2, HistoryMove(-1), author=bo)
    with pytest.raises(RollerError, match="bo’s, and only they can redo"):
        edit(page.page, 3, HistoryMove(1), author=user)
    assert quotes(page) == ["Big pot"]


def test_requests_beyond_the_few_that_may_wait_are_told_to_come_back(monkeypatch):
    monkeypatch.setattr(drafts, "_MAX_REQUESTS", 1)
    learner = drafts.DraftLearner()
    for _ in range(2):
        first, second = (learner.turn(drafts.DraftMonitor(bool), urgent=True) for _ in range(2))
        with first, pytest.raises(drafts.Dropped), second:
            pass
    assert not learner.awaited


def test_a_page_is_not_deleted_with_labels_that_the_question_did_not_count(signed_in, project, page, name):
    address = reverse("delete-page", args=[project.pk, page.page.pk])
    edit(page.page, 0, [AddLabel(name, POT)])
    assert "was not deleted" in signed_in.post(address, {"label_count": 0}, follow=True).text
    assert quotes(page) == ["Big pot"]
    signed_in.post(address, {"label_count": 1})
    assert not project.pages.exists()
