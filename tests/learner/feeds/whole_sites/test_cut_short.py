"""However a crawl is cut short, it does not pass for a whole one, and the earlier file stays."""

import os
from functools import partial

import pytest

from tests.depot import SIGN_IN, SIGN_IN_FORM, cards, facts, framed, goods, some

ROBOT_CHECK = "<title>One moment</title><p>Checking your browser. Are you a robot?</p>"


def shop(asked, total=""):
    if asked.path.startswith("/item/"):
        return framed(facts(int(asked.path[6:])))
    if asked.path == "/":
        page = int(asked.fields.get("page", 1))
        following = f'<div class=pager><a class=on href="/?page={page + 1}">Next</a></div>' * (page < 4)
        return framed(total + cards(range(3 * page - 3, 3 * page), "/item/{}") + following)
    return None


def on_page(number, answer):
    return lambda asked, html: (
        (answer(html) if callable(answer) else answer) if asked.fields.get("page") == str(number) else html
    )


def on_last_items(answer):
    return lambda asked, html: answer if asked.path in ("/item/9", "/item/10", "/item/11") else html


def everywhere(old, new):
    return lambda _, html: html.replace(old, new)


FAULTS = {
    "next renamed": (everywhere(">Next<", ">Onward<"), "pager goes on with “Onward”"),
    "next gone": (lambda _, html: html.partition("<div class=pager>")[0], "link to the next was not found"),
    "next lost among numbers": (
        on_page(2, lambda html: html.replace('<a class=on href="/?page=3">Next</a>', "<b>2</b> <a href=/?p=3>3</a>")),
        "goes on with “3”",
    ),
    "next lost, pages stated": (
        on_page(2, lambda html: html.replace('<a class=on href="/?page=3">Next</a>', "Page 2 of 4")),
        "“Page 2 of 4”",
    ),
    "next leaves the site": (
        on_page(2, lambda html: html.replace('"/?page=3"', '"http://other.invalid/3"')),
        "was not read",
    ),
    "page number ignored": (
        lambda asked, html: shop(asked._replace(fields={})) if asked.path == "/" else html,
        "same records as the first",
    ),
    "robot check for a list": (on_page(3, ROBOT_CHECK), "may be a robot check"),
    "refusal in the site's frame": (on_page(3, framed("<p>Too many requests. Try again later.</p>")), "does not fit"),
    "refusal beside an empty basket": (on_page(3, framed("<p>0 items</p><p>Too many requests.</p>")), "does not fit"),
    "blank page under an empty basket": (on_page(3, framed("<nav>0 items</nav>")), "does not fit"),
    "blank list page": (on_page(3, framed("")), "does not fit"),
    "list page leads to an item": (on_page(3, (302, {"Location": "/item/0"}, "")), "does not fit"),
    "list page gone": (on_page(3, (404, {}, "")), "404"),
    "list page fails": (on_page(3, (500, {}, "")), "500"),
    "session ends on a list": (on_page(3, (302, {"Location": "/login"}, "")), "sign-in page"),
    "session ends before the last details": (on_last_items((302, {"Location": "/login"}, "")), "sign-in page"),
    "last details lead home": (on_last_items((302, {"Location": "/"}, "")), "lack the values of their detail page: 3"),
    "robot check for the last details": (on_last_items(ROBOT_CHECK), "lack the values of their detail page: 3"),
    "detail links gone": (everywhere('href="/item', 'data-to="/item'), "detail links were not found"),
    "a slot empty throughout": (lambda _, html: html.partition("<dt>Weight")[0], "weight: empty in all 12 records"),
    "robots.txt closes a page": (
        lambda asked, html: (200, {}, "User-agent: *\nDisallow: /?page=4") if "robots" in asked.path else html,
        "robots.txt",
    ),
}


def is_told(depot, words, *options, inputs=None):
    earlier = depot.folder / "goods.csv"
    earlier.write_text("Yesterday's records")
    status, _, said = depot.crawl("/", "-o", str(earlier), *options, inputs=inputs)
    assert status in (1, 3) and words in said
    return earlier.read_text() == "Yesterday's records"


@pytest.fixture(scope="module")
def learnt():
    return {}


def with_shop_rule(depot, learnt):
    depot.answer = shop
    if not learnt:
        details = ({"page": f"/item/{n}", "records": goods([n], "name", "town", "weight")} for n in range(2))
        depot.learn(some("/", goods(range(3)), next="Next", detail=["/item/0"]), *details)
        learnt["rule"] = (depot.folder / "rule.json").read_text()
    depot.write("rule.json", learnt["rule"])


def test_the_shop_itself_is_whole(plain_depot, learnt):
    with_shop_rule(plain_depot, learnt)
    assert plain_depot.crawl()[:2] == (0, goods(range(12), "name", "code", "town", "weight"))


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_of_the_site(plain_depot, learnt, fault):
    with_shop_rule(plain_depot, learnt)
    change, words = FAULTS[fault]
    plain_depot.answer = lambda asked: SIGN_IN_FORM if asked.path == "/login" else change(asked, shop(asked) or "")
    assert is_told(plain_depot, words)


def test_the_default_limit_is_no_end_but_the_users_is(plain_depot, learnt, monkeypatch):
    with_shop_rule(plain_depot, learnt)
    assert plain_depot.crawl("/", "--max-pages=5").status == 0
    monkeypatch.setattr("learner.commands.crawl.DEFAULT_MAX_PAGES", 5)
    assert is_told(plain_depot, "limit of 5 pages")
    assert "HS-407" in (plain_depot.folder / "goods.partial.csv").read_text()


@pytest.mark.parametrize("basket", ["<div><b>0</b> items</div>", "<div>No items in your basket</div>"])
def test_words_that_stand_on_every_page_do_not_end_a_list(plain_depot, basket):
    plain_depot.answer = partial(shop, total=basket)
    plain_depot.learn(some("/", goods(range(3)), next="Next"))

    plain_depot.answer = lambda asked: on_page(3, framed(basket))(asked, shop(asked, basket))
    assert is_told(plain_depot, "does not fit")

    plain_depot.answer = lambda asked: on_page(3, framed(basket + "<p>0 items</p>"))(asked, shop(asked, basket))
    assert plain_depot.crawl("/", "--restart")[:2] == (0, goods(range(6)))


def test_a_total_that_is_not_reached(plain_depot):
    plain_depot.answer = lambda asked: shop(asked, "<p>Showing 3 of 40 items</p>")
    plain_depot.learn(some("/", goods(range(3)), next="Next", total="40"))
    assert is_told(plain_depot, "12 of 40 records")


def test_a_next_link_that_was_never_taught(plain_depot):
    plain_depot.answer = shop
    plain_depot.learn(some("/", goods(range(3))))
    assert is_told(plain_depot, "Teach the link")


@pytest.mark.parametrize("fault", ["password", "quiet end"])
def test_a_session_that_cannot_be_renewed(plain_depot, fault):
    def office(asked):
        if asked.path == "/login":
            return (
                (302, {"Set-Cookie": "s=1", "Location": "/home"}, "") if asked.fields and is_open[0] else SIGN_IN_FORM
            )
        is_open[0] &= asked.fields.get("page") != "3"
        html = shop(asked) or framed("Hello")
        return (
            html
            if is_open[0]
            else html.replace("<main>", "<main><a href=/login>Sign in for codes</a>").replace("HS-", "")
        )

    is_open, plain_depot.answer = [True], office
    plain_depot.learn(some("/", goods(range(3)), next="Next"), steps=SIGN_IN)
    is_open[0] = fault != "password"
    assert is_told(plain_depot, "could not sign in")


def test_steps_may_come_through_a_pipe(plain_depot, learnt):
    with_shop_rule(plain_depot, learnt)
    reading, writing = os.pipe()
    os.write(writing, b'{"steps": [{"go": "/?page=3"}]}')
    os.close(writing)
    with os.fdopen(reading):
        status, records, _ = plain_depot.crawl("/", "--steps", f"/dev/fd/{reading}")
    assert (status, records) == (0, goods(range(6, 12), "name", "code", "town", "weight"))


def test_a_step_that_fails(depot):
    depot.answer = shop
    depot.learn(some("/", goods(range(3)), next="Next"), steps={"steps": [{"click": "Show all"}]})
    assert is_told(depot, "step 1 (Click “Show all”) failed")
    assert (depot.folder / "cache/pictures/failed-step.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("body", "links", "words"),
    [
        ("<p>30 items</p>" + cards(range(5)), {"scroll": True, "total": "30"}, "5 of 30 records"),
        (cards(range(5)) + "<button onclick=broken()>Next</button>", {"next": "Next"}, "gave no more records"),
        (cards(range(5)) + "<button onclick=\"fetch('/down')\">Load more</button>", {"more": "Load more"}, "503"),
    ],
    ids=["stuck scroll", "dead button", "failing request"],
)
def test_a_list_that_does_not_go_on_in_the_browser(depot, body, links, words):
    depot.serve("/", framed(body))
    depot.serve("/down", status=503)
    depot.learn(some("/", goods(range(3)), **links))
    assert is_told(depot, words)
