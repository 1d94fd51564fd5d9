from tests.labelled_pages import detail_page
from tests.manual.reader import blocks, python, shell


def test_a_first_rule(tmp_path):
    (tmp_path / "more-pages").mkdir()
    for number, name in enumerate(["kettle.html", "lamp.html", "more-pages/easel.html"]):
        (tmp_path / name).write_text(detail_page(number)[0].html)
    (tmp_path / "goods.csv").write_text(blocks("command-line", "csv")[0])
    (tmp_path / "examples.jsonl").write_text(blocks("command-line", "json")[0])
    shell("".join(blocks("command-line", "sh")), tmp_path)
    assert "Copper Easel,$140.00" in (tmp_path / "records.csv").read_text("utf-8-sig")
    printed = python("".join(blocks("command-line", "python")), tmp_path).stdout
    assert "{'name': ['Copper Easel'], 'price': ['$140.00']}" in printed
    assert "('price',) 1.0 1.0" in printed
