from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client
from django.urls import reverse

from annotator.models import ApiToken
from annotator.services.accounts import tokens, users
from annotator.services.accounts.tokens import create_api_token
from learner.errors import RollerError

PASSWORD = "a long walk home"


@pytest.fixture(autouse=True)
def quick_hashing(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def bo(db):
    return User.objects.create_user("bo", password=PASSWORD)


def choose(client, link, password):
    form = client.get(link, follow=True).request["PATH_INFO"]
    return client.post(form, {"new_password1": password, "new_password2": password})


def sign_in(password, name="bo", address="192.0.2.1", **form):
    return Client(REMOTE_ADDR=address).post(reverse("sign-in"), {"username": name, "password": password, **form})


def test_a_link_sets_a_good_password_once(client, db):
    link = users.password_path(users.add(" Bo "))
    assert "too common" in choose(client, link, "password123").text
    assert choose(client, link, PASSWORD).url == "/"
    assert client.get("/").status_code == 200
    assert "no longer works" in choose(Client(), link, "another long one").text
    assert sign_in(PASSWORD, "BO", next="/account/").url == "/account/"
    assert sign_in(PASSWORD, next="https://elsewhere.example/").url == "/"


@pytest.mark.parametrize(
    ("name", "cause"), [("BO", "taken"), ("owner", "taken"), ("a b", "cannot be"), ("", "cannot be")]
)
def test_bad_names_are_refused(bo, name, cause):
    with pytest.raises(RollerError, match=cause):
        users.add(name)


def test_a_reset_ends_the_password_the_sessions_and_earlier_links(client, bo):
    client.force_login(bo)
    earlier = users.password_path(bo)
    users.reset(bo)
    assert client.get("/").status_code == 302
    assert "do not match" in sign_in(PASSWORD).text
    assert "no longer works" in choose(client, earlier, "another long one").text


def test_guessing_is_stopped_for_a_while_and_only_for_the_guesser(bo):
    assert [sign_in("guess", name).status_code for name in ("bo", "Bo", "BO", " bo", "ｂｏ")] == [200] * 4 + [429]
    assert "Too many wrong passwords" in sign_in(PASSWORD).text
    assert "guess" not in str(list(AccessAttempt.objects.values()))
    assert sign_in(PASSWORD, address="192.0.2.2").status_code == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert sign_in(PASSWORD).status_code == 302


def test_changing_a_password_takes_the_old_one(client, bo):
    client.force_login(bo)
    new = {"new_password1": "another long one", "new_password2": "another long one"}
    assert "incorrectly" in client.post(reverse("change-password"), {"old_password": "no", **new}, follow=True).text
    assert "is changed" in client.post(reverse("change-password"), {"old_password": PASSWORD, **new}, follow=True).text
    assert sign_in("another long one").status_code == 302


def test_a_server_of_ones_own_asks_for_no_password_and_a_shared_one_takes_no_link(client, user, settings):
    assert 'name="password"' not in client.get(reverse("sign-in")).text
    settings.SHARED = True
    refused = client.get(reverse("sign-in"), {"token": tokens.issue_token(user)})
    assert refused.status_code == 403
    assert 'name="password"' in refused.text


def test_removing_someone_leaves_no_project_without_an_owner(user, project, bo):
    create_api_token(user, "Nightly")
    with pytest.raises(RollerError, match="alone owns “Shop”"):
        users.remove(user)
    users.remove(user, bo)
    assert list(project.memberships.values_list("user__username", "role")) == [("bo", "owner")]
    assert not ApiToken.objects.exists()


def test_sharing_a_project_and_taking_it_back(signed_in, project, bo):
    def post(client, view, *ids, **form):
        return client.post(reverse(view, args=[project.pk, *ids]), form, follow=True)

    guest = Client()
    guest.force_login(bo)
    assert "no account “cy”" in post(signed_in, "members", name="cy", role="editor").text
    post(signed_in, "members", name="Bo", role="editor")
    assert "member already" in post(signed_in, "members", name="ann", role="viewer").text
    own, guests = (one.pk for one in project.memberships.order_by("id"))
    assert post(guest, "change-member", guests, role="owner").status_code == 403
    assert post(guest, "remove-member", own).status_code == 403
    assert "is the only owner" in post(signed_in, "change-member", own, role="viewer").text
    assert "is the only owner" in post(signed_in, "leave-project").text
    post(signed_in, "remove-member", guests)
    assert guest.get(reverse("members", args=[project.pk])).status_code == 404
