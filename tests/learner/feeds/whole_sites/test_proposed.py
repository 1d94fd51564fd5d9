"""Whole rules that `propose` and `adapt` make from one address, and that `crawl` then runs."""

import json

from learner.commands.dispatch import COMMANDS, run
from tests.depot import SIGN_IN, SIGN_IN_FORM, card, cards, facts, framed, good, goods


def propose(depot, *words, command="propose"):
    assert run(COMMANDS, [command, *words, depot.url, "--delay=0", "-o", str(depot.folder / "rule.json")]) == 0


def columns(records):
    return [[record.get(slot) for record in records] for slot in {slot for record in records for slot in record}]


def has_all(records, numbers, *slots):
    return all(column in columns(records) for column in columns(goods(numbers, *slots)))


def shelves(asked):
    """Two categories of ten goods, five a page, each with a page of its own."""
    kind, _, number = asked.path[1:].partition("/")
    if kind == "shelf":
        page = int(asked.fields.get("page", 0))
        numbers = range(10 * int(number) + 5 * page, 10 * int(number) + 5 * page + 5)
        basket = "<a href=/basket/add/{}>Buy</a>"
        total = f"<form><b>10</b> results<div><select>{'<option>By name' * 12}</select></div></form>"
        return framed(total + cards(numbers, "/good/{}", basket) + "<a href=?page=1>Next</a>" * (not page))
    menu = "<ul><li><a href=/shelf/0>Garden</a><li><a href=/shelf/1>Kitchen</a></ul>"
    menu += "<meta name=viewport content=wide><meta name=robots content=all><p>Basket: <b>$0</b><p>Language: <b>en</b>"
    return framed(facts(int(number))) if kind == "good" else framed(menu) if not kind else None


def test_categories_pages_details_and_the_total_are_found(plain_depot):
    plain_depot.answer = shelves
    propose(plain_depot)
    assert not any("basket" in path for path in plain_depot.requests)
    status, records, _ = plain_depot.crawl()
    records.sort(key=lambda record: record["code"])
    assert status == 0 and has_all(records, range(20), "name", "code", "town", "weight")
    assert "total" in plain_depot.command("explain").said


def test_what_robots_txt_forbids_is_not_followed(plain_depot):
    plain_depot.serve("/", framed(cards(range(5), "/good/{}")))
    plain_depot.serve("/robots.txt", "User-agent: *\nDisallow: /good/", "text/plain")
    propose(plain_depot)
    assert set(plain_depot.requests) == {"/", "/robots.txt"}


def test_adapt_signs_in_searches_and_fills_the_other_sites_slots(plain_depot):
    def members(asked):
        if asked.path == "/login":
            return (303, {"Location": "/", "Set-Cookie": "in=1"}, "") if asked.fields else SIGN_IN_FORM
        if not asked.cookie:
            return 303, {"Location": "/login"}, ""
        found = cards(range(start := int(asked.fields["q"]), start + 5), "/good/{}") if "q" in asked.fields else ""
        return framed(f"<form><input name=q placeholder=Search></form>{found}") if asked.path == "/" else shelves(asked)

    rows = "".join("<tr><td>{code}<td>{name}<td>{town}".format(**good(n)) for n in range(40, 46))
    plain_depot.write("other.html", f"<table><tr><th>Code<th>Name<th>Made in{rows}</table>")
    examples = json.dumps({"page": "other.html", "records": goods(range(40, 46), "name", "code", "town")})
    steps = json.dumps(SIGN_IN | {"steps": [{"fill": "Search", "with": "{term}"}, {"press": "Enter"}]})
    plain_depot.answer = members
    options = ["--steps", plain_depot.write("steps.json", steps), "--inputs", plain_depot.write("one.csv", "term\n0\n")]
    propose(plain_depot, *options, plain_depot.write("examples.jsonl", examples), command="adapt")
    wanted = [one | {"term": "20"} for one in goods(range(20, 25), "name", "code", "town")]
    assert plain_depot.crawl(inputs="term\n20\n")[:2] == (0, wanted)


def test_a_json_document_is_followed_by_its_cursor(plain_depot):
    def api(asked):
        at = int(asked.fields.get("from", 0))
        return {"total": 12, "hits": goods(range(at, at + 4)), "next": f"/?from={at + 4}" if at < 8 else None}

    plain_depot.answer = api
    propose(plain_depot)
    assert plain_depot.crawl()[:2] == (0, goods(range(12)))


def test_a_list_that_scrolls_and_its_dialogs_are_found_and_no_other_button_is_clicked(depot):
    buttons = "<button onclick=\"fetch('/bought')\">Buy</button><button onclick=show({})>Details</button>"
    script = f"""const all = {json.dumps([card(n, more=buttons) for n in range(7)])};
      const facts = {json.dumps([facts(n) for n in range(7)])}, list = document.querySelector("ul");
      const draw = () => list.insertAdjacentHTML("beforeend", all.splice(0, 5).join(""));
      function show(n) {{ about.innerHTML = facts[n]; about.showModal(); }}
      box.onscroll = () => box.scrollTop + 250 > box.scrollHeight && draw(); draw();"""
    box = '<div id=box style="height:200px;overflow:auto"><ul class=goods></ul></div><dialog id=about></dialog>'
    depot.serve("/", framed(box, script))
    propose(depot)
    assert "/bought" not in depot.requests
    status, records, _ = depot.crawl()
    assert status == 0 and has_all(records, range(7), "name", "code", "town", "weight")
