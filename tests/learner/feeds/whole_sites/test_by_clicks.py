"""Whole sites that are walked in the browser."""

# ruff: noqa: E501 (the sites are written out)

import json

import psutil
import pytest

from tests.depot import SIGN_IN, card, cards, facts, framed, good, goods, some

DRAW = """const draw = (rows) => rows.map(({name, code}) => `<li class=good><h3>${name}</h3><span class=code>${code}</span></li>`).join("");
  const list = document.querySelector("ul"), get = async (url) => (await fetch(url)).json();"""


def test_next_may_be_a_post_back_after_a_choice_and_a_kill_loses_nothing(depot):
    def register(asked):
        year, page = int(asked.fields.get("year", 0)), int(asked.fields.get("page", 0))
        if (year, page) == (2, 1) and not killed:
            killed.extend(
                one for one in psutil.Process().children() if "learner.feeds.crawling.spider" in one.cmdline()
            )
            killed[0].kill()
        numbers = range(10 * year, 10 * year + 7) if year else ()
        following = f'<a href="javascript:go({page + 1})">Next</a>' * (4 * page + 4 < len(numbers))
        options = "".join(f"<option value={n} {'selected' * (n == year)}>202{n}" for n in range(3))
        form = f"<form method=post><label>Year <select name=year>{options}</select></label><input type=hidden name=page><button>Show</button></form>"
        script = "function go(page) { document.forms[0].page.value = page; document.forms[0].submit(); }"
        return framed(form + cards(numbers[4 * page :][:4]) + following, script) if asked.path == "/" else None

    def show(year):
        return [{"choose": "Year", "option": year}, {"click": "Show"}]

    killed, depot.answer = [], register
    depot.learn(some("/", goods(range(10, 14)), next="Next") | {"steps": show("2021")}, steps={"steps": show("{year}")})
    status, records, _ = depot.crawl(inputs="year\n2021\n2022\n")
    wanted = [one | {"year": f"202{year}"} for year in (1, 2) for one in goods(range(10 * year, 10 * year + 7))]
    assert (status, records, len(killed)) == (0, wanted, 1)


def test_next_may_be_a_row_of_numbered_buttons(depot):
    script = f"""{DRAW} const all = {json.dumps(goods(range(14)))};
      function show(page) {{ list.innerHTML = draw(all.slice(4 * page - 4, 4 * page));
        pager.innerHTML = [1, 2, 3, 4].map((n) => `<button onclick="show(${{n}})">${{n}}</button>`).join(""); }} show(1);"""
    depot.serve("/", framed("<ul class=goods></ul><div id=pager></div>", script))
    depot.learn(some("/", goods(range(4)), next="2"))
    assert depot.crawl()[:2] == (0, goods(range(14)))


def test_a_next_button_that_comes_on_late_is_waited_for(depot):
    script = f"""{DRAW} const all = {json.dumps(goods(range(16)))}; let at = 0;
      function show() {{ list.innerHTML = draw(all.slice(at, at += 4)); on.disabled = true; setTimeout(() => (on.disabled = at >= 16), 300); }} show();"""
    depot.serve("/", framed("<ul class=goods></ul><button id=on onclick=show()>Next</button>", script))
    depot.learn(some("/", goods(range(4)), next="Next"))
    assert depot.crawl()[:2] == (0, goods(range(16)))


@pytest.mark.parametrize("as_shown", [True, False])
def test_a_list_is_read_from_its_json_only_if_that_has_its_values(depot, as_shown):
    def site(asked):
        at = int(asked.fields.get("offset", 0))
        rows = [one if as_shown else one | {"code": one["code"].lower()} for one in goods(range(at, min(at + 4, 22)))]
        return {"hits": rows} if asked.path == "/data" else None

    script = f"""{DRAW} let at = 0; async function more() {{ const {{hits}} = await get("/data?offset=" + at); fetch("/drawn");
      list.innerHTML += draw(hits.map((one) => ({{...one, code: one.code.toUpperCase()}}))); on.hidden = (at += 4) >= 22; }} more();"""
    depot.answer = site
    depot.serve("/", framed("<p>22 items</p><ul class=goods></ul><button id=on onclick=more()>Next</button>", script))
    depot.learn(some("/", goods(range(4)), next="Next", total="22"))
    assert depot.crawl()[:2] == (0, goods(range(22)))
    assert depot.requests.count("/drawn") == (1 if as_shown else 6)


def test_a_virtual_list_in_a_box_keeps_its_equal_rows(depot):
    numbers = [*range(30), *[30] * 25, *range(31, 60)]
    script = f"""const all = {json.dumps([card(n) for n in numbers])}, list = document.querySelector("ul");
      box.onscroll = () => {{ const first = Math.floor(box.scrollTop / 50);
        const rows = all.slice(first, first + 9).map((row, at) => row.replace(">", ` style="position:absolute;top:${{50 * (first + at)}}px">`));
        list.innerHTML = (first % 2 ? rows.reverse() : rows).join(""); }}; box.onscroll();"""
    box = '<style>h3{margin:0}</style><div id=box style="height:300px;overflow:auto"><ul class=goods style="position:relative;height:4200px"></ul></div>'
    depot.serve("/", framed("<p>84 items</p>" + box, script))
    depot.learn(some("/", goods(range(3)), scroll=True, total="84"))
    assert depot.crawl()[:2] == (0, goods(numbers))
    extracted = depot.command("extract", depot.url + "/")
    assert extracted.status == 3 and "it shows 9 of 84 records" in extracted.said


@pytest.mark.parametrize("way_back", ["escape", "button", "history"])
def test_details_open_by_a_click_and_the_way_back_is_found(depot, way_back):
    def site(asked):
        if asked.path == "/item":
            return (
                framed(f"<div id=about>{facts(int(asked.fields['n']))}</div>")
                if way_back == "history"
                else good(int(asked.fields["n"]))
            )
        return framed(cards(range(7), more="<button data-n={} onclick=show(this)>Details</button>") + dialog, script)

    dialog = {
        "escape": "<dialog id=box><div id=about></div></dialog>",
        "button": '<div id=box hidden style="position:fixed;inset:0;background:white"><button onclick="box.hidden=true">×</button><div id=about></div></div>',
        "history": "",
    }[way_back]
    script = """async function show({dataset}) { if (!window.box) return location.assign("/item?n=" + dataset.n);
      box.showModal ? box.showModal() : (box.hidden = false); const one = await (await fetch("/item?n=" + dataset.n)).json();
      fetch("/drawn"); about.innerHTML = `<h1>${one.name}</h1><dl><dt>Made in<dd class=town>${one.town}</dl>`; }"""
    depot.answer = site
    opened = {"page": "/", "steps": [{"click": "Details"}], "records": goods([0], "name", "town")}
    depot.learn(some("/", goods(range(3)), detail=["Details"]), opened)
    assert depot.crawl()[:2] == (0, goods(range(7), "name", "code", "town"))
    assert depot.requests.count("/drawn") == (0 if way_back == "history" else 3)


def test_pages_that_scripts_build_are_read_from_their_json(depot):
    script = """fetch("/data" + location.pathname).then((got) => got.json()).then(({item}) => { fetch("/drawn");
      about.innerHTML = `<h1>${item.name}</h1><dl><dt>Weight<dd class=weight>${item.grams} g</dl>`; })"""

    def site(asked):
        one = good(int(asked.path.rpartition("/")[2])) if "item" in asked.path else None
        data = one and {"item": {"name": one["name"], "grams": int(one["weight"][:-2])}}
        return data if asked.path.startswith("/data") else one and framed("<div id=about></div>", script)

    depot.answer = site
    depot.learn(*({"page": f"/item/{n}", "records": goods([n], "name", "weight")} for n in range(2)))
    assert depot.crawl("/item/[0-19]")[:2] == (0, goods(range(20), "name", "weight"))
    assert depot.requests.count("/drawn") <= 7


def test_an_app_with_routes_and_a_token_in_its_tab(depot):
    script = """async function route() {
      if (!sessionStorage.token) return (app.innerHTML = `<input placeholder=User><input type=password placeholder=Password>
        <button onclick="sessionStorage.token = 'given'; route()">Log in</button>`);
      const [, kind, n] = location.hash.split("/"), got = await (await fetch(`/${kind}?n=${n}&token=${sessionStorage.token}`)).json();
      const card = (one, at) => `<li><a href="#/item/${3 * n + at}">${one.name}</a> <i>${one.code}</i>`;
      app.innerHTML = kind == "item" ? `<h1>${got.name}</h1><dl><dt>Made in<dd>${got.town}</dl>`
        : `<ul>${got.map(card).join("")}</ul>${n < 3 ? `<a href="#/list/${+n + 1}">Next</a>` : ""}`; } route();"""

    def site(asked):
        number = int(asked.fields.get("n", 0))
        data = {"/item": good(number), "/list": goods(range(3 * number, 3 * number + 3))}
        return framed("<div id=app></div>", script) if asked.path == "/" else data.get(asked.path)

    depot.answer = site
    details = ({"page": f"/#/item/{n}", "records": goods([n], "name", "town")} for n in range(2))
    steps = {"sign_in": [{"go": "/#/list/0"}, *SIGN_IN["sign_in"][1:]]}
    depot.learn(some("/#/list/0", goods(range(3)), next="Next", detail=[good(0)["name"]]), *details, steps=steps)
    assert depot.crawl("/#/list/0")[:2] == (0, goods(range(12), "name", "code", "town"))
