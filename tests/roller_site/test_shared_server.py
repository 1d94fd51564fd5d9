"""A server with ROLLER_URL, asked as its proxy would ask it."""

import re
import subprocess

import requests

from tests.running_app import ROLLER, RunningApp

PUBLIC = "https://roller.example"


def users(data, *words):
    return subprocess.run([ROLLER, "users", *words, "--data", data], capture_output=True, text=True, timeout=120)


def test_accounts_need_the_servers_data(tmp_path):
    assert "no Roller has been started" in users(tmp_path / "typo", "add", "ann").stderr
    assert not (tmp_path / "typo").exists()


def test_from_a_new_account_to_a_signed_in_browser(tmp_path, monkeypatch):
    monkeypatch.setenv("ROLLER_URL", PUBLIC)
    with RunningApp(tmp_path) as app:
        assert "token" not in app.link
        assert requests.get(f"{app.url}/sign-in").status_code == 400
        cookies = {}

        def ask(method, path, **form):
            headers = {"Host": "roller.example", "Origin": PUBLIC, "X-Forwarded-For": "192.0.2.1"}
            response = requests.request(
                method, app.url + path, headers=headers, cookies=cookies, data=form, allow_redirects=False
            )
            assert all(cookie.secure for cookie in response.cookies)
            cookies.update(response.cookies.get_dict())
            return response

        link = users(tmp_path, "add", "Ann").stdout.strip()
        assert link.startswith(PUBLIC)
        form = ask("GET", link.removeprefix(PUBLIC)).headers["Location"]
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)"', ask("GET", form).text)[1]
        ask("POST", form, csrfmiddlewaretoken=token, new_password1="a long walk home", new_password2="a long walk home")
        ask("POST", "/projects/demo", csrfmiddlewaretoken=re.search(r'CSRFToken": "(\w+)"', ask("GET", "/").text)[1])
        assert ask("GET", "/api/v1/projects/1/pages?page_size=1").json()["next"].startswith(PUBLIC)
        assert "alone owns" in users(tmp_path, "remove", "ann").stderr
