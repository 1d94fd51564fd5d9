"""A depot's site in many styles, and the commands that learn and crawl it."""

import json
from pathlib import Path
from typing import NamedTuple

from learner.commands.dispatch import COMMANDS, run
from tests.loopback import LoopbackSite

_KINDS = [
    "Trowel",
    "Lantern",
    "Stool",
    "Funnel",
    "Apron",
    "Satchel",
    "Sieve",
    "Mallet",
    "Crate",
    "Tongs",
    "Flask",
    "Broom",
    "Ladle",
]
_LOOKS = ["Copper", "Oaken", "Plain", "Heavy", "Bright", "Small", "Round", "Woven", "Tinned", "Glazed", "Narrow"]
_TOWNS = ["Alder", "Birchby", "Crook", "Dunholm", "Elmsea", "Farley", "Greet"]
SIGN_IN = {
    "sign_in": [
        {"go": "/login"},
        {"fill": "User", "with": "{user}"},
        {"fill": "Password", "with": "{password}"},
        {"click": "Log in"},
    ]
}
SIGN_IN_FORM = """<form method=post action=/login><input name=u placeholder=User>
  <input type=password name=p placeholder=Password><button>Log in</button></form>"""


def good(number):
    name = f"{_LOOKS[number % 11]} {_KINDS[number % 13]}"
    return {
        "name": name,
        "code": f"HS-{407 + 13 * number}",
        "town": _TOWNS[number % 7],
        "weight": f"{3 + 7 * number} g",
    }


def goods(numbers, *slots):
    return [{slot: good(number)[slot] for slot in slots or ("name", "code")} for number in numbers]


def framed(body, script=""):
    return f"""<!doctype html><html lang=en><title>The depot</title><header><a href=/>Harbour depot</a>
      <span>Tools since long ago</span></header><main>{body}</main><footer><p>Open every weekday</p></footer>
      <script>{script}</script>"""


def card(number, link=None, more=""):
    one = good(number)
    name = f'<a href="{link.format(number)}">{one["name"]}</a>' if link else one["name"]
    return f"<li class=good><h3>{name}</h3><span class=code>{one['code']}</span>{more.format(number)}</li>"


def cards(numbers, link=None, more=""):
    return f"<ul class=goods>{''.join(card(number, link, more) for number in numbers)}</ul>"


def facts(number):
    one = good(number)
    return "<h1>{name}</h1><dl><dt>Made in<dd class=town>{town}<dt>Weight<dd class=weight>{weight}</dl>".format(**one)


def some(page, records, **links):
    return {"page": page, "records": records[:3], "complete": False, "links": links}


class Crawled(NamedTuple):
    status: int
    records: list
    said: str


class Depot(LoopbackSite):
    """`answer` is the site."""

    def __init__(self, folder, capsys):
        super().__init__()
        self.folder, self._capsys = Path(folder), capsys

    def write(self, name, text):
        (self.folder / name).write_text(text, "utf-8")
        return str(self.folder / name)

    def learn(self, *lines, steps=None):
        examples = "\n".join(json.dumps(line | {"page": self.url + line["page"]}) for line in lines)
        words = ["learn", self.write("examples.jsonl", examples), "-o", str(self.folder / "rule.json")]
        assert run(COMMANDS, words + ["--steps", self.write("steps.json", json.dumps(steps))] * bool(steps)) == 0
        assert self._capsys.readouterr().err == ""

    def command(self, name, *words):
        status = run(COMMANDS, [name, str(self.folder / "rule.json"), *words])
        printed = self._capsys.readouterr()
        pages = [json.loads(line) for line in printed.out.splitlines() if line.startswith("{")]
        return Crawled(
            status, [_single(record) for page in pages for record in page["records"]], printed.err or printed.out
        )

    def crawl(self, start="/", *options, inputs=None):
        words = [self.url + start, "--delay=0", "--patience=0.3", "--state", str(self.folder / "state"), *options]
        self.requests.clear()
        return self.command("crawl", *words, *["--inputs", self.write("inputs.csv", inputs or "")] * bool(inputs))


def _single(record):
    return {
        slot: list(map(_single, values)) if isinstance(values[0], dict) else values[0]
        for slot, values in record.items()
    }
