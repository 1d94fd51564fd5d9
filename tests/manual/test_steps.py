"""The manual's steps and commands, on a site that asks for just those."""

import csv
import json

from tests.depot import cards, framed, goods, some
from tests.loopback import LoopbackSite
from tests.manual.reader import blocks, moved, shell

SIGN_IN = """<form method=post><label>Username: <input name=u></label>
  <label>Password: <input type=password name=p></label><button>Log in</button></form>"""
SEARCH = "<form><select name=y aria-label=Year><option>0<option>2024</select><input name=q placeholder=Search></form>"


def office(asked):
    if asked.path == "/login":
        return (302, {"Set-Cookie": "s=1", "Location": "/search"}, "") if asked.fields.get("u") == "clerk" else SIGN_IN
    if asked.path == "/search" and asked.cookie == "s=1":
        return framed(SEARCH + cards(range(len(asked.fields.get("q", "") * (asked.fields.get("y") == "2024")))))
    return None


def test_the_commands_sign_in_and_search(tmp_path):
    with LoopbackSite() as site:
        site.answer, places = office, {"https://shop.example": site.url}
        (tmp_path / "steps.json").write_text(moved(blocks("steps", "json")[0], places))
        (tmp_path / "examples.jsonl").write_text(json.dumps(some(f"{site.url}/search?y=2024&q=lamp", goods(range(3)))))
        (tmp_path / "terms.csv").write_text("year,term\n2024,kettle\n2024,ox\n")
        shell(moved(blocks("steps", "sh")[0], places), tmp_path, ROLLER_CHROMIUM="none", XDG_CACHE_HOME=str(tmp_path))
    rows = csv.DictReader((tmp_path / "found.csv").read_text("utf-8-sig").splitlines())
    assert [row["term"] for row in rows] == ["kettle"] * 6 + ["ox"] * 2
