"""Every page's commands and programs, run in the order in which they stand."""

import re
from urllib.parse import unquote

import pytest

from roller_site.main import main
from tests.manual.reader import FENCE, PAGES, ROOT, blocks, moved, python, shell, text_of

LANGUAGES = {"bat", "sh", "python", "json", "csv", "text", "toml", "turtle", "nginx"}
SET_UP_APART = {"README", "api", "archives", "command-line", "deployment", "extending", "runs", "scaling", "steps"}
WITH_CODE = [page for page in PAGES if page not in SET_UP_APART and (blocks(page, "sh") or blocks(page, "python"))]


@pytest.mark.parametrize("page", WITH_CODE)
def test_the_code_runs_without_a_warning(page, folder, site):
    places = {"https://shop.example": site.url, "http://localhost:8000": site.url}
    places |= {":jrip:kappa": ":jrip:kappa --splits 1", ":paper:paper": ":part:kappa,phi --splits 1"}  # not hundreds
    commands = moved("".join(blocks(page, "sh")), places)
    outputs = re.findall(r" (?:-o|--csv|--journal) (\S+)", commands)
    before = {name: (folder / name).stat().st_mtime_ns for name in outputs if (folder / name).exists()}
    assert "warning" not in shell(commands, folder).stderr
    for name in outputs:
        assert (folder / name).stat().st_size and (folder / name).stat().st_mtime_ns != before.get(name)
    assert python(moved("".join(blocks(page, "python")), places), folder).stderr == ""


@pytest.mark.parametrize("page", PAGES)
def test_every_block_names_its_language(page):
    """Or a command could stand there that no test runs."""
    assert {kind for kind, _ in FENCE.findall(text_of(page))} <= LANGUAGES
    assert not [code for code in blocks(page, "text") if re.search(r"^(roller|make|python|curl) ", code, re.MULTILINE)]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", path.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", text_of(page))):
        name, _, anchor = link.partition("#")
        target = PAGES[page].parent / unquote(name) if name else PAGES[page]
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_every_benchmark_that_is_named_exists():
    names = set(re.findall(r"python -m benchmarks\.(\w+)", text_of("benchmarks")))
    assert "kills" in names
    assert [name for name in names if "__main__" not in (ROOT / f"benchmarks/{name}.py").read_text()] == []


def test_the_readme_lists_every_page():
    assert [page for page, path in PAGES.items() if page != "README" and f"{path.name})" not in text_of("README")] == []


def test_every_command_and_option_is_in_the_manual(monkeypatch, capsys):
    def usage(*words):
        monkeypatch.setattr("sys.argv", ["roller", *words, "--help"])
        with pytest.raises(SystemExit):
            main()
        return capsys.readouterr().out

    names = re.findall(r"^    (\w+)  ", usage(), re.MULTILINE)
    assert {"serve", "compare"} <= set(names)
    assert [name for name in names if f"`roller {name}" not in text_of("command-line")] == []
    options = {option for name in names for option in re.findall(r"\[(--[a-z-]+)", usage(name))}
    manual = "".join(map(text_of, PAGES))
    assert [option for option in options if not re.search(rf"[` ]{option}\b", manual)] == []
