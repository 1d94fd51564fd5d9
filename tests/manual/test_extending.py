"""Runs the examples of docs/extending.md as they stand there."""

import json
import os
import re
import subprocess
import sys
import tomllib
from ast import literal_eval

import pytest

from tests.manual.reader import ROOT, blocks

TECHNIQUE, TESTING, LEARNING, APPLYING = blocks("extending", "python")
ROLLER = "import sys; from roller_site.main import main; sys.exit(main())"


def site_page(number):
    records = [{"name": [f"Thing {number}{row}"], "price": [f"${row}{number}.50"]} for row in range(1, 4)]
    items = "".join(f"<li><h2>{one['name'][0]}</h2><b>{one['price'][0]}</b>" for one in records)
    return f"<h1>Shop</h1><ul>{items}</ul>", records


@pytest.fixture
def run(tmp_path):
    """Runs Python in a folder with the examples, and with the package laid out as an installer would leave it."""
    lines = []
    for number in range(3):
        html, records = site_page(number)
        (tmp_path / f"{number}.html").write_text(html)
        lines.append(json.dumps({"page": f"{number}.html", "records": records}))
    (tmp_path / "examples.jsonl").write_text("\n".join(lines))
    (tmp_path / "new.html").write_text(site_page(7)[0])

    project = tomllib.loads(blocks("extending", "toml")[0])["project"]
    ((group, points),) = project["entry-points"].items()
    metadata = tmp_path / "packages" / "tag_learner-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    (metadata / "entry_points.txt").write_text(f"[{group}]\n" + "\n".join(map(" = ".join, points.items())))
    (metadata.parent / "tag_learner.py").write_text(TECHNIQUE)

    def run(code, *arguments, installed=True, status=0):
        paths = [ROOT, metadata.parent] if installed else [ROOT]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
        command = [sys.executable, "-c", code, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done.stderr if status else done.stdout

    return run


def test_a_short_technique_in_another_package_is_found(run):
    assert len(TECHNIQUE.splitlines()) < 40
    learn = ("learn", "examples.jsonl", "-o", "rule.json", "--learner", "tags")
    assert "softmealy" in run(ROLLER, *learn, installed=False, status=2)
    run(ROLLER, *learn)
    assert json.loads(run(ROLLER, "extract", "rule.json", "new.html", installed=False))["records"] == site_page(7)[1]


def test_an_ordinary_learn_scans_no_entry_points(run):
    forbid = "import importlib.metadata; del importlib.metadata.entry_points; "
    run(forbid + ROLLER, "learn", "examples.jsonl", "-o", "rule.json", "--learner", "nlr")
    assert "entry_points" in run(forbid + ROLLER, "learn", "examples.jsonl", "-o", "r", "--learner", "tags", status=1)


def test_cross_validating_a_technique(run):
    assert run(TESTING).splitlines() == ["('name',) 1.0 1.0 1.0", "('price',) 1.0 1.0 1.0", "1.0"]
    rows = [
        re.split(r"\s\s+", line) for line in run(ROLLER, "evaluate", "examples.jsonl", "--learner", "tags").split("\n")
    ]
    assert rows[0][4:6] == ["specificity", "accuracy"]
    assert rows[1] == ["name", "1.000", "1.000", "1.000", "undefined", "1.000", "9", "0", "0", "0 of 0"]
    assert rows[4] == ["(weighted mean)", "1.000", "1.000", "1.000", "undefined", "1.000"]


def test_learning_and_applying_a_rule(run):
    assert literal_eval(run(LEARNING)) == [("name",), ("price",)]
    assert literal_eval(run(APPLYING)) == site_page(7)[1]
