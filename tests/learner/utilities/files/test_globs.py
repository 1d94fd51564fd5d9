import pytest

from learner.dataset.sources import Sources
from learner.utilities.files.globs import expanded

FILES = ("p2.html", "p10.html", "p2_files/frame.html", "p2_files/a.css", "a/b/q.html", "notes.txt", "x[1].html")


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("<p>Text")


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("p*.html", ["p2.html", "p10.html"]),
        ("**/*.html", ["a/b/q.html", "p2.html", "p10.html", "x[1].html"]),
        ("**", ["a/b/q.html", "p2.html", "p10.html", "x[1].html"]),
        ("*", ["a/b/q.html", "p2.html", "p10.html", "x[1].html"]),
        ("x[1].html", ["x[1].html"]),
    ],
)
def test_a_pattern_gives_each_page_once(pattern, names):
    with Sources([], render=False) as sources:
        assert [page.name for page in sources.read(pattern)] == names


def test_a_pattern_without_a_match_is_reported():
    with Sources([], render=False) as sources:
        assert [one.cause for one in sources.read("*.har")] == ["*.har: no page matches this pattern."]


def test_the_folder_of_a_page_that_a_shell_listed_is_left_out():
    url = "https://shop.example/?a=*"
    assert expanded(["p2.html", "p2_files", "p2_files/frame.html", "a", url]) == ["p2.html", "a", url]
    assert expanded(["p2_files/frame.html", "p1*"]) == ["p2_files/frame.html", "p10.html"]
