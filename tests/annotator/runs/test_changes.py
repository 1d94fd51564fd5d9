"""Comparing and pruning runs that are written straight into the database."""

import random
from collections import Counter

import msgspec
import pytest

from annotator.models import RunRecord
from annotator.models.runs import PAGE_ADDRESS
from annotator.services.ontology.slots import add_slots
from annotator.services.runs import lifecycle
from annotator.services.runs.changes import compare_again, set_key
from annotator.services.runs.sources import set_source
from learner import Monitor
from learner.dataset.record import Record, Value
from learner.errors import RollerError


@pytest.fixture
def ids(project):
    set_source(project.first_site, "shop.example")
    return [slot.pk for slot in add_slots(project, "code, price")]


@pytest.fixture
def run_with(project, ids):
    """A record is "code price page", with - for no value."""

    def run_with(*records, names=("code", "price"), outcome="good", complete=True):
        slots = [[[name], slot] for name, slot in zip(names, ids, strict=True)]
        number = project.rule_versions.count() + 1
        project.sites.update(
            live_rule=project.rule_versions.create(
                site=project.first_site, number=number, slots=slots, labelled_pages=0
            )
        )
        run = lifecycle.start_run(project.first_site)
        for position, (*texts, page) in enumerate(f"{one} list".split()[:3] for one in records):
            record = Record({name: [Value(text)] for name, text in zip(names, texts, strict=True) if text != "-"})
            data = msgspec.json.encode(record).decode()
            RunRecord.objects.create(run=run, position=position, page=f"http://shop.example/{page}", data=data)
        run.outcome, run.complete = outcome, complete
        run.save()
        compare_again(run, Monitor())
        return run

    return run_with


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (["a 1", "b 2"], ["b 2", "a 1"], (0, 0, 0)),
        (["a 1", "b 2"], ["b 3", "c 1"], (1, 1, 1)),
        (["a 1 p"], ["a 2 q"], (0, 1, 0)),
        (["a 1", "a 1"], ["a 1"], (0, 0, 1)),
        (["a 1", "a 2"], ["a 3", "a 1"], (0, 1, 0)),
        (["a 1", "a 2"], ["a 3", "a 4"], (2, 0, 2)),
        (["a 1 p", "a 2 q"], ["a 3 p", "a 4 q"], (0, 2, 0)),
        (["- 1", "- 2"], ["- 3", "- 1"], (1, 0, 1)),
    ],
)
def test_records_are_paired_only_where_the_key_leaves_no_doubt(project, ids, run_with, before, after, expected):
    set_key(project.first_site, ids[:1])
    run_with(*before)
    run = run_with(*after)
    assert (run.added, run.changed, run.removed) == expected


def test_a_poor_key_is_counted(project, ids, run_with):
    set_key(project.first_site, ids[:1])
    run = run_with("a 1", "a 2", "b 1", "- 1", "- 2", "- 3")
    assert (run.sharing_key, run.without_key) == (2, 3)


def test_a_new_key_compares_the_newest_run_again(project, run_with, work):
    run_with("a 1 p")
    run = run_with("b 2 p")
    assert (run.added, run.changed, run.removed) == (1, 0, 1)
    project.jobs.update(state="done")
    set_key(project.first_site, [PAGE_ADDRESS])
    work()
    run.refresh_from_db()
    assert (run.added, run.changed, run.removed, run.changes.count()) == (0, 1, 0, 1)
    with pytest.raises(RollerError, match="no slot number 999999"):
        set_key(project.first_site, [999_999])


def test_a_run_that_another_builds_on_is_not_compared_again(project, run_with):
    run = run_with("a 1")
    lifecycle.start_run(project.first_site)
    with pytest.raises(RollerError, match="A newer run builds on run 1"):
        compare_again(run, Monitor())


def test_renamed_slots_and_broken_runs_change_nothing(project, ids, run_with):
    set_key(project.first_site, ids[:1])
    run_with("a 1", "b 2")
    run_with("x 9", outcome="broken")
    run = run_with("a 1", "b 3", names=("sku", "cost"))
    assert run.compared_with == 1
    assert [one.old.plain() for one in run.changes.all()] == [{"sku": ["b"], "cost": ["2"]}]


@pytest.mark.parametrize("seed", range(4))
def test_applying_every_runs_changes_gives_the_last_whole_run(project, ids, run_with, seed):
    chance = random.Random(seed)
    set_key(project.first_site, ids[: seed % 3])

    def some():
        return [f"{chance.choice('abcdef-')} {chance.randrange(3)} {chance.choice('pq')}" for _ in range(8)]

    def held(run):
        return Counter(str(row.record.plain()) for row in run.records.all())

    mirror = held(run_with(*some()))
    for complete in (False, True, False, False, True):
        run = run_with(*some(), complete=complete)
        assert complete or not run.removed
        for change in run.changes.exclude(kind="unseen"):
            mirror.subtract([str(change.old.plain())] if change.old else [])
            mirror.update([str(change.new.plain())] if change.new else [])
    assert mirror == held(run)


def test_pruning_spares_the_last_good_run(project, run_with):
    for outcome in ("good", "good", "broken", "broken", "broken"):
        run_with("a 1", outcome=outcome)
    assert lifecycle.set_kept_runs(project.first_site, 2) == 2
    assert [run.number for run in lifecycle.runs_of(project)] == [5, 4, 2]
    assert RunRecord.objects.count() == 3
    with pytest.raises(RollerError, match="last good data"):
        lifecycle.delete_run(lifecycle.last_good_run(project.first_site))
    lifecycle.delete_run(lifecycle.runs_of(project).first())
    assert lifecycle.start_run(project.first_site).number == 6
    with pytest.raises(RollerError, match="Run 6 is still under way"):
        lifecycle.start_run(project.first_site)
