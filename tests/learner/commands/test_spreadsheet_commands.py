"""A spreadsheet wherever a command takes examples, and a list of addresses wherever it takes pages."""

import json
from argparse import ArgumentParser

import pytest

from learner import RollerError, load_rule
from learner.commands import check, evaluate, extract, learn, repair
from tests.labelled_pages import GOODS, detail_page, framed, list_page, plain
from tests.loopback import LoopbackSite
from tests.spreadsheet_files import workbook


def run(command, *words):
    command.configure(parser := ArgumentParser())
    return command.run(parser.parse_args(words))


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(3):
        (tmp_path / f"item{number}.html").write_text(detail_page(number)[0].html)
    rows = [[f"item{number}.html", name, float(price[1:])] for number, (name, price) in enumerate(GOODS[:3])]
    (tmp_path / "goods.xlsx").write_bytes(workbook([["page", "name", "price"], *rows]))
    run(learn, "goods.xlsx", "-o", "rule.json")


def test_a_spreadsheet_is_scored_only_if_it_is_said_to_be_complete(capsys):
    with pytest.raises(RollerError, match="say so with --complete"):
        run(evaluate, "goods.xlsx")
    run(evaluate, "goods.xlsx", "--complete")
    assert "3 complete pages" in capsys.readouterr().out


def test_learning_tells_what_the_rule_finds_beyond_the_table(tmp_path, capsys):
    (tmp_path / "list.html").write_text(list_page(0)[0].html)
    (tmp_path / "some.csv").write_text("page,name\nlist.html,Amber Kettle\n,Birch Lamp")
    run(learn, "goods.xlsx", "-o", "rule.json")
    assert capsys.readouterr().err == ""
    run(learn, "some.csv", "-o", "rule.json")
    assert "does not list (name: 1, such as 'Copper Easel')" in capsys.readouterr().err


def test_a_rule_is_repaired_from_a_spreadsheet_whose_pages_are_gone(tmp_path):
    pages = [framed(f"<section><h2>{name}</h2><em>{price}</em></section>") for name, price in GOODS[:4]]
    for number in range(3):
        (tmp_path / f"item{number}.html").unlink()
        (tmp_path / f"new{number}.html").write_text(pages[2 - number].html)
    run(repair, "rule.json", "goods.xlsx", ".", "-o", "new.json")
    assert plain(load_rule("new.json"), pages[3]) == [{"name": ["Dune Saddle"], "price": ["$33.10"]}]


def test_extract_and_check_take_a_list_of_addresses(tmp_path):
    with LoopbackSite() as site:
        url = site.serve("/5", detail_page(5)[0].html)
        (tmp_path / "list.csv").write_text(f"name;URL\n\nAnvil;{url.removeprefix('http://')}\n", "utf-8-sig")
        assert run(extract, "rule.json", "list.csv", "-o", "out.jsonl") == run(check, "rule.json", "list.csv") == 0
    line = json.loads((tmp_path / "out.jsonl").read_text())
    assert (line["page"], line["records"]) == (url, [{"name": ["Flint Anvil"], "price": ["$61.40"]}])
