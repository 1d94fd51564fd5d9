"""Steps and signing in, each in the browser and with downloads alone."""

import json

import pytest

from learner.dataset.browsing.session import SIGN_IN, STEPS, SignInFailed, SiteSession, StepFailed
from learner.dataset.browsing.steps import Step, decode_steps
from learner.errors import RollerError
from learner.utilities.guard import Guard
from learner.utilities.loader import Loader
from learner.utilities.web.visitor import Visitor
from tests.loopback import LoopbackSite

SECRETS = {"user": "marisol", "password": "p&ss <word>"}
SIGN_IN_FORM = """<form method=post action="{action}"><label for=u>User name:</label><input id=u name=u>
  <input type=password name=p placeholder=Password><button>Log in</button></form>"""
SEARCH_FORM = """<form action=/found><input name=q style="display:none" aria-label=Search disabled>
  <table><tr><td>Search<td><input name=q></table>
  <label>Year <select name=y><option value=1>2021<option value=2>2022</select></label>
  <label><input type=checkbox name=sold> Sold too</label><input type=submit name=go value=Find></form>"""
BOTH_WAYS = pytest.mark.parametrize("without_browser", [(), (SIGN_IN, STEPS)], ids=["browser", "downloads"])


class Office:
    def __init__(self):
        self.session, self.action = 0, "/login"

    def __call__(self, asked):
        if asked.path == "/login" and asked.fields == {"u": SECRETS["user"], "p": SECRETS["password"]}:
            self.session += 1
            return 302, {"Set-Cookie": f"s={self.session}; HttpOnly", "Location": "/desk"}, ""
        if asked.path == "/login":
            return SIGN_IN_FORM.format(action=self.action)
        if asked.path == "/desk" and asked.cookie != f"s={self.session}":
            return 302, {"Location": "/login"}, ""
        if asked.path == "/desk":
            return f"<p class=marisol>Welcome, marisol. Session {self.session}.</p>"
        return SEARCH_FORM if asked.path == "/" else f"<p>Asked for {sorted(asked.fields.items())}</p>"


@pytest.fixture
def office():
    with LoopbackSite() as site:
        site.answer = Office()
        yield site


@pytest.fixture
def loader():
    with Loader(Guard(["127.0.0.0/8"]), resources=False) as loader:
        yield loader


def steps(*written):
    return decode_steps(json.dumps(written), "steps").steps


def signing_in(site, loader, secrets=SECRETS, **options):
    fills = {"fill": "User name", "with": "{user}"}, {"fill": "Password", "with": "{password}"}
    return SiteSession(loader, [site.url], steps({"go": "/login"}, *fills, {"click": "Log in"}), secrets, **options)


@BOTH_WAYS
def test_a_form_is_filled_in_and_sent(office, loader, without_browser):
    session = SiteSession(loader, [office.url], without_browser=without_browser)
    filling = {"choose": "Year", "option": "2022"}, {"click": "Sold too"}, {"fill": "Search", "with": "thé & co"}
    for sending in ({"click": "Find"}, {"press": "Enter"}):
        page = session.load(office.url + "/", steps(*filling, sending))
        assert "[('go', 'Find'), ('q', 'thé & co'), ('sold', 'on'), ('y', '2')]" in page.html.replace("&amp;", "&")
        assert page.rendered == (not without_browser)


@BOTH_WAYS
def test_it_signs_in_again_when_the_session_ends(office, loader, without_browser):
    session = signing_in(office, loader, without_browser=without_browser)
    assert "Session 1" in session.load(office.url + "/desk").html
    office.answer.session = 5
    assert '<p class="marisol">Welcome, •••. Session 6.' in session.load(office.url + "/desk").html


def test_a_saved_session_goes_on_in_another_loader(office, loader):
    signing_in(office, loader).load(office.url + "/desk")
    with Loader(loader.client.guard, render=False, visitor=Visitor(saved=loader.saved_session())) as later:
        assert "Session 1" in signing_in(office, later).load(office.url + "/desk").html


@BOTH_WAYS
def test_a_wrong_password_is_tried_once(office, loader, without_browser):
    session = signing_in(office, loader, SECRETS | {"password": "mistaken"}, without_browser=without_browser)
    for _ in range(2):
        with pytest.raises(SignInFailed, match="still asks for a password"):
            session.load(office.url + "/desk")
    assert office.requests.count("/login") == 2  # the form, and its answer


def test_a_secret_is_not_typed_into_a_form_that_leaves_the_site(office, loader):
    with LoopbackSite() as other:
        office.answer.action = other.url + "/collect"
        with pytest.raises(SignInFailed, match="its form leads off the site"):
            signing_in(office, loader, without_browser=[SIGN_IN]).load(office.url + "/desk")
        with pytest.raises(StepFailed, match="leads off the site"):
            SiteSession(loader, [office.url], without_browser=[STEPS]).load(office.url, steps({"go": other.url}))
        assert not other.connections


def test_a_step_that_fails_is_named_with_a_picture(office, loader):
    with pytest.raises(StepFailed, match=r"step 2 \(Click “Fin”\) failed: the page shows nothing called") as failure:
        SiteSession(loader, [office.url]).load(office.url, steps({"click": "Sold too"}, {"click": "Fin"}))
    assert failure.value.picture.startswith(b"\x89PNG")


def test_a_json_document_is_a_page(office, loader):
    url = office.serve("/data", '{"rows": [{"price": 9.90, "name": "<b>"}], "next": "/data?n=2"}', "application/json")
    html = loader.load(url).html
    assert '<dd itemprop="rows[].price">9.90</dd>' in html and "&lt;b&gt;" in html and 'href="/data?n=2"' in html
    with pytest.raises(RollerError, match="damaged or cut off"):
        loader.load(office.serve("/half", '{"rows": [{"price": 9', "application/json"))


@pytest.mark.parametrize("text", ['[{"click": "a", "press": "Enter"}]', '[{"fill": "a"}]', '[{"run": "x"}]', "{"])
def test_what_is_no_step_is_refused(text):
    with pytest.raises(RollerError, match="these are not steps"):
        decode_steps(text, "steps.json")
    assert decode_steps('[{"click": "a"}]', "steps.json").steps == (Step(click="a"),)
