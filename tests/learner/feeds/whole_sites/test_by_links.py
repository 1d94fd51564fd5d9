"""Whole sites that need no browser."""

import itertools
import json
import sqlite3

import pytest

from learner.errors import RollerError
from learner.feeds.crawling.inputs import expanded, read_inputs
from tests.depot import SIGN_IN, SIGN_IN_FORM, cards, facts, framed, good, goods, some
from tests.spreadsheet_files import workbook

SHELVES = {"tools": range(7), "tools/small": range(3), "lamps": range(7, 11), "baskets": range(11, 14), "empty": ()}


def paged(asked, numbers, size=4, link=None, before=""):
    page = int(asked.fields.get("page", 1))
    query = "".join(f"{name}={value}&" for name, value in asked.fields.items() if name != "page")
    following = f'<a class=on href="?{query}page={page + 1}">Next</a>' * (page * size < len(numbers))
    found = (
        f"<p class=count>{len(numbers)} items</p>{before}{cards(numbers[page * size - size :][:size], link)}{following}"
    )
    return found if numbers else "<p>No items were found.</p>"


def notes(number):
    return [
        {"by": good(number + at)["town"], "text": f"It has lasted {number + at + 2} winters."}
        for at in range(number % 6)
    ]


def shop(asked):
    def listed(some_notes):
        return "".join(f"<article class=note><b>{one['by']}</b><p>{one['text']}</p></article>" for one in some_notes)

    kind, _, name = asked.path[1:].partition("/")
    below = "<ul><li><a href=/shelf/tools/small>Small</a></ul>" * name.startswith("tools")
    items = (
        f"<li><a href=/shelf/{one}>{one.title()}</a>{below * (one == 'tools')}" for one in SHELVES if "/" not in one
    )
    menu = f"<aside><ul class=menu>{''.join(items)}<li><a href=/logout>Leave</a></ul></aside>"
    if kind == "shelf":
        return framed(menu + paged(asked, SHELVES[name], link="/item/{}", before=f"<h1>Shelf {name}</h1>"))
    if kind == "item":
        rest = (
            f"<a class=all href=/notes/{name}>All notes</a>"
            if len(notes(int(name))) > 2
            else "<a class=all href=/write>Write</a>"
        )
        return framed(f"{facts(int(name))}{rest}<section>{listed(notes(int(name))[:2])}</section>")
    if kind == "notes":
        page, own = int(asked.fields.get("page", 1)), notes(int(name))
        following = f"<a href=?page={page + 1}>Older</a>" * (page * 3 < len(own))
        return framed(f"<h2>Notes</h2><section>{listed(own[page * 3 - 3 :][:3])}</section>{following}")
    return framed(menu + paged(asked, range(14), link="/item/{}", before="<h1>Everything</h1>")) if not kind else None


def test_categories_lists_details_and_their_pages_give_one_record(plain_depot):
    def shelf(name):
        records = [one | {"shelf": f"Shelf {name}"} for one in goods(SHELVES[name])]
        return some(f"/shelf/{name}", records, detail=[f"/item/{SHELVES[name][0]}"], total=str(len(records)))

    def item(number):
        return {
            "page": f"/item/{number}",
            "records": [goods([number], "name", "town")[0] | {"note": notes(number)[:2]}],
        }

    plain_depot.answer, tools = shop, shelf("tools")
    tools["links"]["next"] = "Next"
    index, more = {"page": "/", "links": {"lists": ["Tools", "Lamps"]}}, {"links": {"detail": ["All notes"]}}
    plain_depot.learn(
        index, tools, shelf("lamps"), item(5) | more, item(2), some("/notes/5", [{"note": notes(5)[:3]}], next="Older")
    )
    status, records, said = plain_depot.crawl()
    homes = {number: name for name, numbers in SHELVES.items() for number in numbers}
    wanted = [
        goods([n], "name", "code", "town")[0]
        | {"shelf": f"Shelf {homes[n]}"}
        | ({"note": notes(n)} if notes(n) else {})
        for n in range(14)
    ]
    assert (status, sorted(records, key=lambda one: one["code"])) == (0, wanted)
    assert "14 records, from 17 of 17 rows" in said
    assert not {"/logout", "/write", "/?page=2"} & set(plain_depot.requests)


def search(asked):
    form = "<form action=/><input name=q placeholder=Search></form>"
    hits = [n for n in range(60) if asked.fields.get("q", "").lower() in good(n)["name"].lower()]
    return framed(form + paged(asked, hits)) if asked.path == "/" else None


def searching(term):
    return [{"fill": "Search", "with": term}, {"press": "Enter"}]


@pytest.mark.parametrize("by_steps", [True, False])
def test_each_input_is_searched_for_and_its_records_carry_it(plain_depot, by_steps):
    plain_depot.answer = search
    example = some("/", goods(range(0, 60, 11)), next="Next", total="6") | {"steps": searching("copper")}
    plain_depot.learn(example, steps={"steps": searching("{term}")} if by_steps else None)
    table = "\ufeffTerm;Buyer\r\nsieve;Ann\r\nwalrus;Bo\r\ncopper;\r\n"
    status, records, said = plain_depot.crawl("/" if by_steps else "/?q={term}", inputs=table)
    wanted = [one | {"term": "sieve", "Buyer": "Ann"} for one in goods(range(6, 60, 13))]
    wanted += [one | {"term": "copper"} for one in goods(range(0, 60, 11))]
    assert (status, sorted(records, key=str), said) == (
        0,
        sorted(wanted, key=str),
        "11 of 11 records. Every list was read to its end.\n",
    )
    assert "needs a value" in plain_depot.crawl("/?q={colour}", inputs=table).said


def test_a_range_of_addresses_counts_as_one_list(plain_depot):
    plain_depot.answer = search
    plain_depot.learn(some("/", goods(range(4)), total="60"))
    assert plain_depot.crawl("/?page=[1-15]")[:2] == (0, goods(range(60)))
    assert list(expanded("/[08-10]/[0-40:20]?q={q}", {"q": "a&b"}))[::4] == [
        f"/{n}?q=a%26b" for n in ("08/0", "09/20", "10/40")
    ]
    assert "more than 100,000" in plain_depot.crawl("/?page=[1-999999999]").said


def test_inputs_are_read_from_a_workbook_and_a_stray_cell_is_refused():
    assert read_inputs(workbook([["Year"], [2022], [2022], [2023]]), "a.xlsx", ["year"]) == [
        {"year": "2022"},
        {"year": "2023"},
    ]
    with pytest.raises(RollerError, match="row 3: it has a cell under no column name"):
        read_inputs(b"term,town\na,b\nc,d,e\n", "a.csv")


def test_a_session_that_ends_is_renewed_and_no_secret_is_stored(plain_depot):
    def office(asked):
        if asked.path == "/login":
            is_right = asked.fields == {"u": "marisol", "p": "quiet-heron"}
            left[:] = [3 * is_right]
            return (302, {"Set-Cookie": "s=1", "Location": "/home"}, "") if is_right else SIGN_IN_FORM
        left[0] -= asked.path == "/"
        is_in = asked.cookie == "s=1" and left[0] >= 0
        return framed("Hello, marisol" + paged(asked, range(30))) if is_in else (302, {"Location": "/login?to=x"}, "")

    left, plain_depot.answer = [0], office
    plain_depot.learn(some("/", goods(range(4)), next="Next", total="30"), steps=SIGN_IN)
    assert plain_depot.crawl()[:2] == (0, goods(range(30)))
    assert plain_depot.command("extract", plain_depot.url + "/")[:2] == (0, goods(range(4)))
    assert "3. Fill “Password” with “{password}”" in plain_depot.command("explain").said
    stored = b"".join(file.read_bytes() for file in plain_depot.folder.rglob("*") if file.is_file())
    assert b"quiet-heron" not in stored and b"marisol" not in stored


def test_json_is_paged_by_the_address_that_it_holds(plain_depot):
    def api(asked):
        at = int(asked.fields.get("after", 0))
        links = {
            "self": f"/?after={at}",
            "next": f"/?after={at + 5}" if at < 15 else None,
            "previous": at and "/?after=0",
        }
        return {"count": 18, "rows": goods(range(at, min(at + 5, 18))), "links": links}

    plain_depot.answer = api
    plain_depot.learn(some("/", goods(range(5)), next="/?after=5", total="18"))
    assert plain_depot.crawl() == (0, goods(range(18)), "18 of 18 records. Every list was read to its end.\n")


@pytest.mark.parametrize("tail", [";jsessionid={}", "?utm_source={}", "?visit={}"])
def test_session_ids_and_a_featured_record_double_nothing(plain_depot, tail):
    def site(asked):
        path, own, page = asked.path.partition(";")[0], tail.format(next(visits)), int(asked.fields.get("page", 0))
        if path.startswith("/item/"):
            return framed(facts(int(path[6:])))
        following = f"/list{own}{'&' if '?' in own else '?'}page={(page + 1) % 3}"
        return framed(f'{cards([20, *range(3 * page, 3 * page + 3)], "/item/{}" + own)}<a href="{following}">Next</a>')

    visits, plain_depot.answer = itertools.count(1000), site
    details = ({"page": f"/item/{n}", "records": goods([n], "name", "town")} for n in range(2))
    plain_depot.learn(some("/list", goods([20, 0, 1]), next="Next", detail=[good(0)["name"]]), *details)
    assert plain_depot.crawl("/list")[:2] == (0, goods([20, *range(9)], "name", "code", "town"))


@pytest.mark.parametrize(("total", "wanted"), [(7, [0, 1, 2, 3, 4, 5, 6]), (8, [0, 1, 2, 3, 4, 5, 6, 3])])
def test_a_row_on_two_pages_is_two_records_if_the_total_says_so(plain_depot, total, wanted):
    plain_depot.serve("/", framed(f"<p>{total} items</p>{cards(range(4))}<a href=/2>Next</a>"))
    plain_depot.serve("/2", framed(f"<p>{total} items</p>{cards(range(3, 7))}"))
    plain_depot.learn(some("/", goods(range(4)), next="Next", total=str(total)))
    assert plain_depot.crawl()[:2] == (0, goods(wanted))


def test_a_next_link_with_other_words_is_followed_or_check_tells(plain_depot):
    plain_depot.answer = search
    plain_depot.learn(some("/", goods(range(4)), next="Next"))
    plain_depot.answer = lambda asked: (search(asked) or "").replace(">Next<", ">Next page »<")
    assert plain_depot.crawl()[:2] == (0, goods(range(60)))
    plain_depot.answer = lambda asked: (search(asked) or "").replace(">Next<", ">Onward<")
    checked = plain_depot.command("check", plain_depot.url + "/")
    assert checked.status == 3 and "next page: its link is not found" in checked.said


def test_an_optional_slot_raises_no_alarm(plain_depot):
    def site(asked):
        number = int(asked.path[1:])
        return framed(facts(number) + f"<p class=sale>Save {number + 5}%</p>" * (number < 4))

    plain_depot.answer = site
    plain_depot.learn(
        *({"page": f"/{n}", "records": [goods([n], "name", "town")[0] | {"sale": f"Save {n + 5}%"}]} for n in range(3))
    )
    assert plain_depot.command("check", *(f"{plain_depot.url}/{n}" for n in range(3, 9))).status == 0


def test_the_state_of_an_earlier_release_is_resumed(plain_depot):
    plain_depot.answer = search
    plain_depot.learn(some("/", goods(range(4)), next="Next"))
    plain_depot.crawl("/?utm_source=mail", "--max-pages=2")
    with sqlite3.connect(plain_depot.folder / "state" / "crawl.sqlite3") as state:
        state.execute("PRAGMA user_version = 0")
        state.execute("UPDATE pages SET key = url")
        kept = {
            json.dumps(list(json.loads(visit)))
            for (visit,) in state.execute("SELECT visit FROM pages WHERE visit NOTNULL")
        }
    assert kept == {'["extraction", "next"]'}
    assert plain_depot.crawl("/?utm_source=mail")[:2] == (0, goods(range(60)))
    assert "/?utm_source=mail" not in plain_depot.requests


@pytest.mark.parametrize("count", [1, 5])
def test_a_page_with_one_linked_record_gives_it(depot, count):
    def site(asked):
        if asked.path.startswith("/item/"):
            return framed(facts(int(asked.path[6:])))
        return framed(paged(asked, range(int(asked.fields.get("of", 9))), link="/item/{}"))

    depot.answer = site
    items = ({"page": f"/item/{number}", "records": goods([number], "name", "town")} for number in (0, 1))
    depot.learn(some("/", goods(range(4)), next="Next", detail=["/item/0"]), *items)
    assert depot.crawl(f"/?of={count}")[:2] == (0, goods(range(count), "name", "code", "town"))
