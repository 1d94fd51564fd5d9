import csv
import io

import msgspec
import pytest
from pytest import approx

from learner import RollerError
from learner.validation.cross_validation import SlotScore
from learner.validation.laboratory import (
    Failure,
    Journal,
    Limits,
    Report,
    Run,
    Variant,
    report_of,
    tables_of,
    verdict,
    write_csv,
)
from learner.validation.laboratory.report import Box, box_of
from learner.validation.laboratory.runs import Result, Traits
from learner.validation.measures import Counts

CRASH = Failure("error", "=boom()")


def result(*counts, seconds=1.0):
    return Result(tuple(SlotScore((str(n),), Counts(*one)) for n, one in enumerate(counts)), Counts(), seconds, seconds)


def run(learner, outcome, dataset="shop", split=0, repeat=0, errors=0):
    return Run("key", 0, dataset, Variant(learner), split, repeat, Limits(), Traits(1, errors), outcome)


def printed(report):
    return "\n".join(table.markdown() for table in tables_of(report))


def test_measures_are_means_over_slots_and_an_empty_slot_adds_no_precision():
    one = result((3, 1, 0), (0, 0, 5), (0, 0, 0))
    assert [one.measure(measure) for measure in ("precision", "recall", "f1")] == approx([0.75, 0.5, 3 / 7])


def test_extracting_nothing_has_no_precision_and_wins_nothing():
    report = report_of([run("mute", result((0, 0, 4)))])
    assert "precision" not in report.standings[0].boxes and report.winner is None
    assert tables_of(report)[-1].rows[0][:4] == ("mute", "undefined", "0.00", "0.00")


def test_one_failed_split_fails_the_dataset_and_bars_the_learner_from_winning():
    runs = [
        run(learner, CRASH if (learner, dataset, split) == ("best", "a", 1) else result(counts), dataset, split)
        for learner, counts in (("best", (4, 0, 0)), ("fair", (3, 1, 1)))
        for dataset in "abcd"
        for split in range(2)
    ]
    report = report_of(runs)
    assert [one.failure_ratio for one in report.standings] == [0.25, 0]
    assert report.winner == Variant("fair") and report.tests["f1"].ranks == (1.25, 1.75)
    assert "1 of 2" in printed(report) and "p =" not in printed(report)


def test_the_most_accurate_is_named_when_k_prefers_another():
    outcomes = {"slow": result((10, 0, 0), seconds=9), "quick": result((9, 1, 1)), "bad": result((1, 9, 9))}
    report = report_of(run(*one) for one in outcomes.items())
    assert (report.winner.name, report.most_accurate.name) == ("quick", "slow")
    assert "slow has a higher F1" in verdict(report)


def test_many_datasets_are_tested_and_the_report_can_be_stored():
    runs = [
        run(learner, result((20, 0, errors + missed)), f"site {errors}", errors=errors)
        for errors in range(8)
        for learner, missed in (("good", 0), ("near", 1), ("poor", 9))
    ]
    report = report_of(runs)
    assert report.standings[0].f1_and_errors.tau == approx(-1)
    summary = next(table for table in tables_of(report) if table.title.startswith("F1"))
    assert [(row[0], row[-2]) for row in summary.rows] == [("good", ""), ("near", "0.0455"), ("poor", "0.000127")]
    assert msgspec.json.decode(msgspec.json.encode(report), type=Report) == report


def test_an_unfinished_split_favours_nobody():
    runs = [run("a", result((1, 1, 1))), run("b", result((1, 1, 1))), run("a", result((1, 0, 0)), split=1)]
    assert [one.boxes["f1"].mean for one in report_of(runs).standings] == [0.5, 0.5]
    with pytest.raises(RollerError, match="nothing to report"):
        report_of([])


def test_a_stray_time_among_repeats_is_discarded():
    runs = [run("a", result((1, 0, 0), seconds=1 if repeat else 99), repeat=repeat) for repeat in range(25)]
    (cell,) = report_of(runs).standings[0].cells
    assert (cell.mean("learning_time"), cell.outliers) == (1, 2)


def test_a_box():
    assert box_of([5, 1, 2, 4, 3]) == Box(1, 2, 3, 4, 5, 3, 2.5**0.5, 5)


def test_csv_keeps_text_inert_and_undefined_empty():
    stream = io.BytesIO()
    write_csv([run("a", CRASH, "@café"), run("b", result((0, 0, 2)))], stream)
    failed, mute = csv.DictReader(io.StringIO(stream.getvalue().decode("utf-8-sig")))
    assert (failed["dataset"], failed["cause"], failed["f1"]) == ("'@café", "'=boom()", "")
    assert (mute["precision"], mute["f1"], mute["missed"]) == ("", "0.0", "2")


def test_a_journal_survives_being_cut_anywhere_in_a_line(tmp_path):
    path, first, second = tmp_path / "runs", run("a", result((1, 0, 0))), run("b", CRASH, "café")
    Journal(path).add(first)
    kept = path.stat().st_size
    Journal(path).add(second)
    body = path.read_bytes()
    for length in (kept + 1, kept + 9, body.index("é".encode()) + 1, len(body) - 1):
        path.write_bytes(body[:length])
        Journal(path).add(second)
        assert Journal(path).runs == [first, second]


def test_another_file_is_not_taken_for_a_journal(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(RollerError, match="not the journal"):
        Journal(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "mine"
