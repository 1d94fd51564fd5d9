import json

import pytest

from learner.commands.dispatch import COMMANDS, run
from tests.laboratory_cases import write_shop


def compare(*words):
    return run(COMMANDS, ["compare", *map(str, words)])


def test_tables_files_and_resuming(tmp_path, capsys):
    examples = [write_shop(tmp_path / name) for name in ("east", "west")]
    words = [*examples, "--learner", "roller", "--learner", "nlr", "--splits", 1, "--journal", tmp_path / "journal"]
    assert compare(*words, "--jobs", 2, "--csv", tmp_path / "runs.csv", "--json", tmp_path / "report.json") == 0
    printed = capsys.readouterr().out
    assert "| west    | roller  | 1.00 | 1.00 | 1.00 |" in printed
    assert "a test needs at least 6 datasets, and there are 2" in printed
    assert len((tmp_path / "runs.csv").read_text("utf-8").splitlines()) == 5
    assert json.loads((tmp_path / "report.json").read_bytes())["standings"][0]["boxes"]["f1"]["median"] == 1
    journal = (tmp_path / "journal").read_bytes()
    assert compare(*words, "--weights", "p=0.5, R=0.5") == 0
    again = capsys.readouterr()
    assert "4 of 4 runs are taken" in again.err and "K weighs P 0.5, R 0.5" in again.out
    assert (tmp_path / "journal").read_bytes() == journal


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--csv", "examples.jsonl"], "would overwrite"),
        (["--csv", "missing/runs.csv"], "cannot be written"),
        (["--journal", "p0.html"], "not the journal"),
        (["--training-pages", 8], "at least 9 different complete pages"),
    ],
)
def test_what_cannot_work_is_refused_at_once(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    assert compare(write_shop(tmp_path), "--learner", "roller", *words) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("words", [["--learner", "x"], ["--weights", "F1=2"], ["--weights", "speed"], ["--jobs", 0]])
def test_a_wrong_call(words):
    with pytest.raises(SystemExit, match="2"):
        compare("examples.jsonl", "--learner", "roller", *words)
