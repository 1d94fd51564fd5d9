"""Browse: each kind of step, done by the mouse and the keys on the copy of a live page."""

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.loopback import LoopbackSite

PASSWORD, CODE = "quiet-heron-42", "730215"
SIGN_IN = """<form method=post action=/login><p><label>User <input name=u></label></p>
  <p><label>Password <input type=password name=p></label></p><button>Log in</button></form>"""
SEARCH = """<link rel=stylesheet href=/look.css><form><p><input name=q placeholder=Search></p>
  <label>Year <select name=y><option>2021<option>2022</select></label>
  <label><input type=checkbox name=sold> Sold</label></form><h1>{}</h1>"""
ENDLESS = """<a href=/>Home</a><p style="height: 1500px"></p>
  <script>onscroll = () => scrollY > 300 && document.body.append("More.")</script>"""


def office(asked):
    if asked.path == "/login" and asked.fields == {"u": "ann", "p": PASSWORD}:
        return "<form method=post action=/second><label>Code <input name=c></label></form>"
    if asked.path == "/second" and asked.fields == {"c": CODE}:
        return 302, {"Set-Cookie": "s=open-sesame", "Location": "/desk"}, ""
    if asked.path == "/desk" and asked.cookie == "s=open-sesame":
        return f"<h1>Desk</h1><p>Your code was {CODE}.</p>"
    if asked.fields:
        return 401, {"Content-Type": "text/html"}, SIGN_IN
    return SIGN_IN if asked.path == "/login" else (302, {"Location": "/login"}, "")


@pytest.fixture
def site():
    with LoopbackSite() as site:
        yield site


def test_signing_in_with_a_code_is_kept_without_its_secrets(app, user, site):
    site.answer, page = office, user.page
    user.open_project("browse")
    user.browse(site.url + "/desk")
    for password in ("wrong", PASSWORD):
        user.type_into(page.get_by_label("User"), "ann")
        user.tab.keyboard.press("Tab")
        user.tab.keyboard.type(password)
        user.use(page.get_by_role("button"))
    user.type_into(page.get_by_label("Code"), CODE, "Enter")
    assert user.steps("Signing in") == [
        f"Go to {site.url}/desk",
        "Fill “User” with “ann”",
        "Fill “Password” with “{password}”",
        "Click “Log in”",
        "Fill “Code” with “{one-time code}”",
        "Press Enter",
    ]
    assert not serious_findings(user.tab)
    user.press("Sign in again")
    expect(user.tab.get_by_text("Type the one-time code")).to_be_visible()
    user.type_into(page.get_by_label("Code"), CODE, "Enter")
    assert len(user.steps("Signing in")) == 6
    user.keep()
    expect(page.locator("p")).to_have_text("Your code was •••.")
    user.go("Browse")
    user.press("Close the tab")
    user.settle_tab()
    user.press("Try")
    expect(page.locator("h1")).to_have_text("Desk")
    assert site.requests.count("/second") == 2
    stored = b"".join(path.read_bytes() for path in app.data.glob("*") if path.is_file())
    assert [secret for secret in (PASSWORD, CODE, "open-sesame") if secret.encode() in stored] == []


def test_a_search_becomes_steps_that_take_inputs_and_can_be_mended(user, site):
    site.serve("/look.css", "h1 { color: rgb(1, 2, 3) }", "text/css")
    site.serve("/about", ENDLESS)
    site.answer, page = lambda asked: SEARCH.format(" ".join(asked.fields.values())), user.page
    user.open_project("browse")
    user.browse(site.url + "/about")
    user.press("Scroll down")
    assert user.steps("In this tab") == ["Scroll down"]
    user.press("Back")
    user.use(page.get_by_text("Home"))
    user.use(page.get_by_label("Year"))
    user.tab.get_by_role("option", name="2022").click()
    user.use(page.get_by_text("Sold"))
    user.type_into(page.get_by_placeholder("Search"), "kettle", "Enter")
    done = ["Choose “2022” under “Year”", "Click “Sold”", "Fill “Search” with “kettle”", "Press Enter"]
    assert user.steps("In this tab") == done
    expect(page.locator("h1")).to_have_text("kettle 2022 on")
    expect(page.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")

    user.press("Remove: Click “Sold”")
    user.settle_tab()
    user.press("Inputs for Search")
    user.tab.get_by_label("Values, one a line").fill("lamp\nvase")
    user.press("Save")
    assert user.steps("Each run") == [done[0], "Fill “Search” with “{search}”", done[3]]
    user.press("Try")
    expect(page.locator("h1")).to_have_text("lamp 2022")

    user.settle_tab()
    user.press(f"Edit: {done[0]}")
    user.tab.get_by_label("Value", exact=True).fill("1999")
    user.press("Save")
    user.settle_tab()
    user.press("Try")
    expect(user.tab.get_by_role("alert")).to_contain_text("Step 1 (Choose “1999” under “Year”) failed")
    expect(user.tab.get_by_alt_text("The page on which the step failed")).not_to_have_js_property("naturalWidth", 0)


def test_a_button_is_taught_and_its_dialog_opened_for_labelling(user, site):
    names = ("Pot", "Whisk", "Kettle")
    cards = "".join(
        f"<li><h2>{one}</h2><b>${len(one)}</b> <button onclick=show('{one}')>More</button>" for one in names
    )
    show = "function show(name) { about.innerHTML = `<p>By <i>${name}works</i></p>`; about.showModal() }"
    page = user.page
    user.open_project("browse")
    user.browse(
        site.serve(
            "/", f"<p>9 goods</p><ul>{cards}</ul><a href=/2>Next</a><dialog id=about></dialog><script>{show}</script>"
        )
    )
    user.keep()
    expect(user.tab.get_by_label("Next page: “Next”")).to_be_checked()
    with user.tab.expect_navigation():
        user.keys("a")
    user.keys("l")
    following, total, details = (user.tab.get_by_role("group", name=one) for one in ("Next page", "Total", "Details"))
    expect(following).to_contain_text("Taught: “Next”")
    for group, target in ((total, page.get_by_text("9 goods")), (details, page.get_by_role("button").nth(1))):
        group.get_by_role("button", name="Pick").click()
        user.click(target)
    expect(total).to_contain_text("Taught: “9 goods”")
    details.get_by_role("button", name="Open").click()
    expect(user.tab.locator(".page-list .state")).to_have_count(2)
    expect(page.get_by_text("Whiskworks")).to_be_visible()
    assert user.suggestions() == []
