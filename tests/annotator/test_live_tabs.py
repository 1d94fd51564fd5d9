"""Live tabs without a browser: who may have one, and what the server makes of gestures and edits."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from msgspec.structs import replace

from annotator.batches import as_json
from annotator.labelling.gestures import Click, Type, recorded
from annotator.labelling.trail import Trail
from annotator.models import LiveTab
from annotator.services import site_secrets
from annotator.services.site_steps import set_steps, steps_of
from annotator.services.studio import live_tabs, step_edits
from annotator.tasks import live_tab
from learner.dataset.browsing.steps import Step, Steps
from learner.dataset.page.document import Page
from learner.errors import RollerError
from learner.utilities.html.snapshot import Snapshot
from tests.loopback import LoopbackSite

SHOP = "https://shop.example/"
PASSWORD = Step(fill="Password", text="{password}")


@pytest.fixture
def site(project):
    return project.first_site


def showing(site, user, html):
    """A tab as its worker leaves it."""
    live_tabs.replay(site, user, Trail(SHOP))
    state = replace(live_tabs.tab_of(site, user).state, version=1, url=SHOP)
    copy = live_tabs.packed_copy(Snapshot(html, SHOP, True))
    LiveTab.objects.filter(user=user).update(sealed_order="", state=as_json(state), copy=copy)
    live_tabs.copy_of.cache_clear()
    return live_tabs.tab_of(site, user)


@pytest.mark.parametrize(
    ("html", "signing_in", "text"),
    [
        ("<input type=password>", False, "{password}"),
        ("<input autocomplete=current-password>", False, "{password}"),
        ("<input autocomplete=one-time-code>", False, "{one-time code}"),
        ("<label>Verification code <input></label>", False, "{one-time code}"),
        ("<input name=app_otp>", False, "{one-time code}"),
        ("<label>Code <input></label>", True, "{one-time code}"),
        ("<label>Code <input></label>", False, "typed"),
        ("<input name=hotplate>", False, "typed"),
        ("<label>Company code <input></label><input type=password>", True, "typed"),
    ],
)
def test_passwords_and_codes_are_told_from_other_texts(html, signing_in, text):
    page = Page(html)
    made = recorded(
        page, [Type(page.number(page.tree.css_first("input")), "typed")], [Step(click="On")] * signing_in, ()
    )
    assert (made.steps[0].text, list(made.secrets.values())) == (text, ["typed"] * (text != "typed"))


def test_a_control_without_a_name_is_known_by_its_place():
    page = Page("<button><i></i></button><button><i></i></button>")
    [step] = recorded(page, [Click(page.number(page.tree.css("i")[1]))], [], ()).steps
    assert (step.click, step.locator.xpath) == ("", "/html/body[1]/button[2]")


def test_a_waiting_password_is_encrypted_and_a_stale_copy_is_refused(site, user):
    tab = showing(site, user, "<input type=password>")
    with pytest.raises(RollerError, match="gone on in another window"):
        live_tabs.perform(site, user, f"{tab.id}-0", [Type(3, "quiet-heron")])
    live_tabs.perform(site, user, tab.copy_name, [Type(3, "quiet-heron")])
    assert live_tabs.tab_of(site, user).is_busy
    assert "quiet-heron" not in str(LiveTab.objects.values().get())


def test_a_stored_secret_is_not_typed_by_its_name_and_goes_with_its_step(site, user):
    search = Step(fill="Search", text="kettle")
    set_steps(site, Steps((PASSWORD,), (search,)))
    site_secrets.set_secrets(site, SHOP, {"password": "quiet-heron"})
    tab = showing(site, user, "<input>")
    with pytest.raises(RollerError, match="column of the inputs"):
        live_tabs.perform(site, user, tab.copy_name, [Type(3, "{password}")])
    with pytest.raises(RollerError, match="column of the inputs"):
        step_edits.edit(site, user, "steps", search, 0, "Search", "{password}")
    with pytest.raises(RollerError, match="would put a secret into a step"):
        step_edits.edit(site, user, "sign_in", PASSWORD, 0, "Password", "quiet-heron")
    step_edits.remove(site, user, "sign_in", PASSWORD, 0)
    assert (steps_of(site), site_secrets.secrets_for(site, SHOP)) == (Steps(steps=(search,)), {})


def test_tabs_are_bounded_and_one_whose_worker_is_gone_makes_room(site, user):
    for number in range(live_tabs.MAX_TABS):
        live_tabs.replay(site, other := User.objects.create_user(f"u{number}"), Trail(SHOP))
    with pytest.raises(RollerError, match="tabs of this server are in use"):
        live_tabs.replay(site, user, Trail(SHOP))
    LiveTab.objects.filter(user=other).update(heartbeat=timezone.now() - timedelta(minutes=1))
    assert "was lost" in live_tabs.tab_of(site, other).state.failure.text
    live_tabs.replay(site, user, Trail(SHOP))


def test_a_tab_is_its_users_alone_and_its_copy_runs_no_script(signed_in, project, site, user):
    showing(site, user, "<p onclick=a()>Private</p><script>b()</script>")
    address = f"/projects/{project.pk}/browse/frame"
    own = signed_in.get(address)
    assert "Private" in own.text
    assert "()" not in own.text
    assert "sandbox" in own["Content-Security-Policy"]
    project.memberships.create(user=(other := User.objects.create_user("bo")), role="editor")
    signed_in.force_login(other)
    assert signed_in.get(address).status_code == 404


@pytest.mark.django_db(transaction=True)
def test_a_tab_goes_through_the_guard_and_closes_when_idle(site, user, monkeypatch):
    monkeypatch.setattr(live_tabs, "IDLE_SECONDS", 0.2)
    with LoopbackSite() as private:
        live_tabs.replay(site, user, Trail(private.serve("/", "<p>Private")))
        live_tab.keep(live_tabs.tab_of(site, user).id)
    state = live_tabs.tab_of(site, user).state
    assert (state.is_open, state.trail.start, private.connections) == (False, private.url + "/", 0)
    assert "private" in state.failure.text
