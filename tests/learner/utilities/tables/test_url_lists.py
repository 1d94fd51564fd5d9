import pytest

from learner.errors import RollerError
from learner.utilities.tables.url_lists import listed_urls, urls_in_file, with_lists_opened
from tests.spreadsheet_files import delimited, workbook

URLS = ["https://a.example/1,2", "https://b.example/"]
TABLE = [
    ["#", "Name", "Image", "URL"],
    [1, "Node.js", "https://c.example/a.png", "https://a.example/1,2"],
    [2, "Crème", "https://c.example/b", "b.example"],
]


def linked(sheet):
    sheet["A1"].hyperlink, sheet["A2"].value = URLS[0], f'=HYPERLINK("{URLS[1]}", "Lamp")'


@pytest.mark.parametrize(
    "body",
    [
        "\ufeffURL\r\n\r\n# old: c.example\r\n'a.example/1,2'\r\n\"b.example\"  # the second\r\n".encode(),
        "\n".join(URLS).encode("utf-16"),
        delimited(TABLE),
        delimited([["My list"], [], *TABLE], ";", "cp1252"),
        delimited(TABLE, "\t", "utf-16"),
        delimited([["file", "url"], ["1.html", URLS[0]], ["2.html", URLS[1]]]),
        workbook(TABLE),
        workbook([["Kettle"]], linked),
    ],
    ids=range(8),
)
def test_a_list_as_people_save_it_gives_its_addresses(body):
    assert urls_in_file(body, "list") == URLS


def test_a_pasted_table_gives_the_same_as_its_file():
    assert listed_urls(delimited(TABLE, "\t").decode()) == URLS


def test_a_command_opens_lists_and_leaves_pages(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = {"saved.txt": "<p>https://a.example/", "prose.txt": "See a.example\nfor more\nof this\nkind", "a.html": ""}
    for name, text in {**pages, "list.txt": "My pages\n" + "\n".join(URLS), "names.csv": "name\nKettle"}.items():
        (tmp_path / name).write_text(text)
    assert with_lists_opened([*pages, "list.txt", "gone.txt"]) == [*pages, *URLS, "gone.txt"]
    with pytest.raises(RollerError, match=r"names\.csv: it lists no web address"):
        with_lists_opened(["names.csv"])
