"""The HTTP client, on loopback. tests/browser/test_loader.py has the failures that it shares with the browser."""

import gzip
import socket
import zlib

import pytest

from learner.errors import RollerError
from learner.utilities.guard import Guard
from learner.utilities.loader import Loader
from learner.utilities.web.client import HttpClient
from learner.utilities.web.responses import Response, SignInNeeded, Transient
from learner.utilities.web.visitor import Visitor
from tests.small_shop import SmallShop

FORM = "<form method=post><input name=user><input type=password name=word><button>Go</button></form>"
TEXT = "<p>It boils fast and pours well." * 30


@pytest.fixture
def site():
    with SmallShop(pages=0) as site:
        yield site


def client_of(site, **visitor):
    return HttpClient(Guard().trusting(site.url), Visitor.of(site.url, **visitor))


@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_a_packed_body_that_ends_early_is_an_error(site, coding, pack):
    body = "".join(f"<p>{number}" for number in range(9000)).encode()
    assert client_of(site).fetch(site.serve("/whole", pack(body), Content_Encoding=coding)).body == body
    with pytest.raises(Transient, match="broke off"):
        client_of(site).fetch(site.serve("/half", pack(body)[:4000], Content_Encoding=coding))


@pytest.mark.parametrize("value", ["Москва".encode(), "München".encode("latin-1"), b'"a b"'])
def test_a_cookie_goes_back_as_the_bytes_that_came(site, value):
    client = client_of(site)
    for _ in range(2):
        client.fetch(site.serve("/", "<p>Tea", Set_Cookie=f"city={value.decode('latin-1')}; Path=/"))
    assert [one["Cookie"] and one["Cookie"].encode("latin-1") for one in site.headers] == [None, b"city=" + value]


def test_a_cookie_that_the_site_renews_replaces_the_users(site):
    client = client_of(site, headers={"Cookie": "id=old; lang=en"})
    for _ in range(2):
        client.fetch(site.serve("/", "<p>Tea", Set_Cookie="id=new; Path=/"))
    assert [sorted(one["Cookie"].split("; ")) for one in site.headers] == [["id=old", "lang=en"], ["id=new", "lang=en"]]


@pytest.mark.parametrize(("charset", "query"), [("windows-1251", "q=%F7%E0%E9"), ("utf-8", "q=чай")])
def test_a_links_query_is_in_its_pages_encoding(charset, query):
    page = Response("http://shop.example/", 200, {"content-type": f"text/html; charset={charset}"})
    assert page.link("http://shop.example/я?q=чай#/я") == f"http://shop.example/я?{query}#/я"


def test_the_connection_goes_to_the_address_that_the_guard_saw(site, monkeypatch):
    answer = [(socket.AF_INET, socket.SOCK_STREAM, 0, "", site.server_address)]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: answer)
    url = site.serve("/", "<p>Tea").replace("127.0.0.1", "shop.invalid")
    with pytest.raises(RollerError, match="private address"):
        HttpClient(Guard()).fetch(url)
    assert site.connections == 0
    assert HttpClient(Guard(("127.0.0.1",))).fetch(url).body == b"<p>Tea"
    assert site.headers[0]["Host"].startswith("shop.invalid")


def test_a_proxy_is_used_and_the_guard_still_judges_the_target(site, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror

    monkeypatch.setenv("http_proxy", site.url)
    site.serve("http://shop.example/tea", "<p>Tea")
    with SmallShop(pages=0) as private, pytest.raises(RollerError, match="private address"):
        HttpClient(Guard()).fetch(private.url)
    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    with pytest.raises(RollerError, match="private address"):
        HttpClient(Guard()).fetch("http://wiki/")
    assert HttpClient(Guard()).fetch("http://shop.example/tea").body == b"<p>Tea"
    assert site.requests == ["http://shop.example/tea"]


@pytest.mark.parametrize(
    ("path", "html", "refused"),
    [
        ("/orders", FORM, True),
        ("/gate", FORM + "<footer>" + TEXT, True),
        ("/accounts/login/", "<input name=email><button>Next</button>" + TEXT, True),
        ("/orders", FORM + TEXT, False),
        ("/orders", f"<header>{FORM}</header><h1>Kettle</h1>", False),
        ("/authors/", "<input name=q>" + TEXT, False),
    ],
)
def test_a_sign_in_page_is_named_as_that(site, path, html, refused):
    site.redirect("/orders", path)
    landing, loader = site.serve(path, html), Loader(Guard().trusting(site.url), render=False)
    if refused:
        with pytest.raises(SignInNeeded, match="/orders could not be loaded: it led to a sign-in page"):
            loader.load(site.url + "/orders")
    else:
        assert loader.load(site.url + "/orders").url == landing
    assert loader.load(site.serve("/login", FORM)).html == FORM
