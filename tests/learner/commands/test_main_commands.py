"""learn, extract, explain and evaluate, as a shell would run them."""

import json
import os
import re
import subprocess
import sys

import pytest

from learner.commands.output import refuse_to_overwrite
from learner.errors import RollerError
from tests.labelled_pages import detail_page, framed


def roller(folder, *words, **environment):
    command = [sys.executable, *environment.pop("flags", []), "-c", "from roller_site.main import main; main()", *words]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    pages = [detail_page(number) for number in range(4)]
    for page, _ in pages:
        (folder / page.name).write_text(page.html)
    lines = (json.dumps({"page": page.name, "records": records}) + "\n" for page, records in pages[:3])
    (folder / "examples.jsonl").write_text("".join(lines))
    done = roller(folder, "learn", "examples.jsonl", "-o", "rule.json", PYTHONHASHSEED="1")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    return folder


def test_the_same_input_gives_the_same_rule(folder):
    roller(folder, "learn", "examples.jsonl", "-o", "again.json", PYTHONHASHSEED="2")
    assert (folder / "again.json").read_bytes() == (folder / "rule.json").read_bytes()


def test_a_page_that_does_not_fit_is_marked_and_is_no_failure(folder):
    (folder / "error.html").write_text(framed("<h1>Not found</h1>").html)
    done = roller(folder, "extract", "rule.json", "item3.html", "error.html")
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"page": "item3.html", "records": detail_page(3)[1]},
        {"page": "error.html", "records": [], "fits": False},
    ]
    assert (done.returncode, done.stderr) == (0, "warning: error.html: the page does not fit the rule\n")


def test_pages_that_cannot_be_read_are_named_and_the_batch_goes_on(folder):
    (folder / "empty.html").touch()
    (folder / "paper.html").write_bytes(b"%PDF-1.7")
    done = roller(folder, "extract", "rule.json", "empty.html", "paper.html", "gone.html", "item3.html")
    *failed, good = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert good["records"] == detail_page(3)[1]
    for line, cause in zip(failed, ["is empty", "is a PDF", "could not be read"], strict=True):
        assert line["error"].startswith(f"{line['page']} {cause}")


def test_details_give_confidence_rule_and_node(folder):
    [isbn] = json.loads(roller(folder, "extract", "rule.json", "item3.html", "--details").stdout)["details"][0]["isbn"]
    assert (isbn["rule"], isbn["locator"]["xpath"]) == ("first", "/html/body[1]/main[1]/table[1]/tbody[1]/tr[1]/td[1]")
    assert 0 < isbn["confidence"] < 1


def test_extract_imports_nothing_heavy(folder):
    done = roller(folder, "extract", "rule.json", "item3.html", flags=["-X", "importtime"])
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "selectolax" in imported
    assert not imported & {
        "django",
        "numpy",
        "rdflib",
        "lxml",
        "requests",
        "playwright",
        "sklearn",
        "dateparser",
        "scrapy",
    }


def test_explain_and_evaluate(folder):
    assert "the table cell after the label “ISBN”" in roller(folder, "explain", "rule.json").stdout
    assert re.search(r"^isbn +1.000 +1.000 +1.000 .*3 +0 +0", roller(folder, "evaluate", "examples.jsonl").stdout, re.M)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("extract examples.jsonl item3.html", 1, "examples.jsonl: this is not a rule file"),
        ("extract rule.json item3.html -o item3.html", 1, "would overwrite an input"),
        ("learn examples.jsonl -o examples.jsonl", 1, "would overwrite an input"),
        ("learn examples.jsonl -o item0.html", 1, "would overwrite an input"),
        ("learn examples.jsonl -o no/such/rule.json", 1, "cannot be written"),
        ("learn examples.jsonl -o new.json --ontology item0.html", 1, "item0.html"),
        ("learn examples.jsonl -o new.json --learner oracle", 2, "oracle"),
        ("evaluate examples.jsonl --folds 1", 2, "at least 2"),
    ],
)
def test_a_mistake_gets_its_cause_and_its_status(folder, words, status, cause):
    done = roller(folder, *words.split())
    assert (done.returncode, done.stdout) == (status, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_an_input_is_not_overwritten_under_another_name(tmp_path):
    (listed := tmp_path / "urls.csv").write_text("https://shop.example/")
    (link := tmp_path / "latest.csv").symlink_to(listed)
    refuse_to_overwrite(link, ["https://shop.example/", "x" * 300, "\0", tmp_path])
    for output, given in ((link, listed), (listed, link)):
        with pytest.raises(RollerError, match="would overwrite an input"):
            refuse_to_overwrite(output, [given])


@pytest.mark.parametrize(
    ("inputs", "status"), [("robot.html", 3), ("robot.html gone.html", 3), ("gone.html", 1), ("robot.html --jobs 2", 3)]
)
@pytest.mark.parametrize("name", ["kept.csv", "kept.jsonl"])
def test_a_good_file_is_not_replaced_by_an_empty_one(folder, inputs, status, name):
    (folder / "robot.html").write_text("<p>Checking your browser")
    (folder / name).write_text("Yesterday's records")
    done = roller(folder, "extract", "rule.json", *inputs.split(), "-o", name)
    assert (done.returncode, (folder / name).read_text()) == (status, "Yesterday's records")
    assert done.stderr.endswith(f"so {name} was not written\n")
    assert not list(folder.glob(".*.partial"))


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_every_command_writes_any_character_whatever_the_streams_encoding(tmp_path, encoding):
    row = "<h1>Чайник {0}</h1><table><tr><th>Вес</th><td>{0}00</td></tr><tr><th>Цена</th><td>{0}9</td></tr></table>"
    lines = [{"page": f"чай{number}.html", "records": [{"цена": f"{number}9"}]} for number in (1, 2, 3)]
    for number, line in enumerate(lines, 1):
        (tmp_path / line["page"]).write_text(row.format(number))
    (tmp_path / "ошибка.html").write_text("<p>Not found")
    (tmp_path / "examples.jsonl").write_text("\n".join(map(json.dumps, lines)))

    def said(words, status=0):
        done = roller(tmp_path, *words.split(), PYTHONIOENCODING=encoding)
        assert done.returncode == status, done.stderr
        return done

    said("learn examples.jsonl -o rule.json")
    assert "цена" in said("explain rule.json").stdout
    assert "цена" in said("evaluate examples.jsonl").stdout
    assert "ошибка.html" in said("extract rule.json ошибка.html", 3).stderr
    assert json.loads(said("check rule.json ошибка.html --json", 3).stdout)["alarms"][0]["pages"] == ["ошибка.html"]
