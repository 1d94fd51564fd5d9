"""Loading from sites on loopback: `site` is trusted, `other` is not."""

import gzip
import os
import signal
import socket
import time
from base64 import b64encode

import pytest

from learner.dataset.page.document import Page
from learner.dataset.sources import Sources
from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.browser.layout import measure
from learner.utilities.guard import Guard
from learner.utilities.html.snapshot import Resource
from learner.utilities.loader import Loader
from learner.utilities.web.visitor import Visitor
from tests.loopback import RED_SQUARE, LoopbackSite
from tests.small_shop import SmallShop


@pytest.fixture(scope="module")
def site():
    with LoopbackSite() as site:
        yield site


@pytest.fixture
def other():
    with LoopbackSite() as other:
        yield other


@pytest.fixture(scope="module")
def rendering(site):
    with Loader(Guard().trusting([site.url])) as loader:
        assert loader.missing_browser is None
        yield loader


@pytest.fixture(params=["rendered", "plain"])
def loader(request, site, rendering):
    return rendering if request.param == "rendered" else Loader(Guard().trusting([site.url]), render=False)


def row(page, selector, measured=None):
    measured = measured or page.rendering
    found = measured.rows[page.number(page.tree.css_first(selector))]
    return found and dict(zip(measured.properties, found, strict=True))


def test_a_page_comes_with_its_address_sheets_and_images(site, loader):
    site.redirect("/old.css", "/css/new.css")
    site.serve(
        "/css/new.css", '@import "more.css"; h1::after { content: "é" }'.encode("cp1252"), "text/css;charset=latin1"
    )
    site.serve("/css/more.css", "h1 { background: url(back.svg) }", "text/css")
    site.serve("/css/back.svg", RED_SQUARE, "image/svg+xml")
    site.serve("/a%20b.svg", RED_SQUARE, "image/svg+xml")
    html = '<link rel=stylesheet href=old.css><h1>Привет</h1><img src="a b.svg"><img src=gone.png>'
    url = site.serve("/shop", html.encode("cp1251"), "text/html; charset=windows-1251")
    snapshot = loader.load(site.redirect("/start", "/shop"))
    assert snapshot.url == url
    assert "Привет" in snapshot.html
    assert set(snapshot.resources) == {
        site.url + p for p in ("/old.css", "/css/more.css", "/css/back.svg", "/a%20b.svg")
    }
    assert "é" in snapshot.resources[site.url + "/old.css"].body.decode()
    assert snapshot.resources[site.url + "/a%20b.svg"] == Resource("image/svg+xml", RED_SQUARE)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"body": "<p>gone", "status": 404}, "404 Not Found"),
        ({"status": 500}, "500"),
        ({"body": "%PDF-1.4", "content_type": "application/pdf"}, "is a PDF"),
        ({"body": RED_SQUARE, "content_type": "image/svg+xml"}, "is an image"),
        ({}, "is empty"),
        ({"status": 302, "Location": "/bad"}, "too many redirects"),
        ({"status": 302, "Location": "file:///no/such/file.html"}, "not http or https"),
        ({"body": "<p>half", "Content_Length": "5000"}, "broke off"),
        ({"body": gzip.compress(b" " * 3_000_000), "Content_Encoding": "gzip"}, "too big"),
    ],
)
def test_a_failure_names_the_address_and_the_cause(site, loader, monkeypatch, answer, cause):
    monkeypatch.setattr(limits, "MAX_PAGE_BYTES", limits.MEGABYTE)
    url = site.serve("/bad", **answer)
    with pytest.raises(RollerError, match=cause) as failure:
        loader.load(url)
    assert url in str(failure.value)


@pytest.mark.parametrize("render", [True, False])
def test_a_server_that_is_down_is_unreachable(render):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        with Loader(Guard().trusting([url]), render=render) as loader, pytest.raises(RollerError, match="unreachable"):
            loader.load(url)


def test_a_trickle_is_too_slow(site, loader, monkeypatch):
    def trickle():
        for _ in range(200):
            time.sleep(0.1)
            yield b"<p>more"

    monkeypatch.setattr(limits, "LOAD_SECONDS", 1)
    with pytest.raises(RollerError, match="too slow"):
        loader.load(site.serve("/trickle", trickle))


def test_an_untrusted_port_is_not_reached_directly_or_by_redirect(site, other, loader):
    secret = other.serve("/", "<p>secret")
    for url in (secret, site.redirect("/away", secret)):
        with pytest.raises(RollerError, match="private address"):
            loader.load(url)
    snapshot = loader.load(site.serve("/asks", f"<link rel=stylesheet href={secret}a><img src={site.url}/away>"))
    assert snapshot.warnings
    assert other.connections == 0


def test_scripts_and_workers_do_not_reach_an_untrusted_port(site, other, rendering):
    calls = f"fetch('{other.url}/').catch(() => 0); new WebSocket('{other.url.replace('http', 'ws')}/');"
    site.serve("/worker.js", calls + "fetch('/worker-ran')", "text/javascript")
    site.serve("/shared.js", calls + "fetch('/shared-ran')", "text/javascript")
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        stun.setblocking(False)
        html = f"""<link rel=preconnect href={other.url}><iframe src={other.url}></iframe><script>{calls}
            new Worker('/worker.js'); new SharedWorker('/shared.js'); navigator.sendBeacon('{other.url}/');
            const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{stun.getsockname()[1]}'}}]}});
            peer.createDataChannel('x'); peer.setLocalDescription(); setTimeout(() => 0, 2000)</script>"""
        snapshot = rendering.load(site.serve("/calls", html))
        with pytest.raises(BlockingIOError):
            stun.recv(1)
    assert {"/worker-ran", "/shared-ran"} <= set(site.requests)
    assert other.connections == 0
    [warning] = snapshot.warnings
    assert other.url.removeprefix("http://") in warning


def test_content_built_late_is_waited_for(site, rendering):
    def slowly():
        time.sleep(0.7)
        yield b'["Kettle", "Lamp"]'

    site.serve("/items", slowly, "application/json")
    site.serve(
        "/late",
        """<ul></ul><script>Array.prototype.toJSON = () => 'broken'; setTimeout(async () => {
        for (const name of await (await fetch('/items')).json()) document.querySelector('ul').innerHTML += `<li>${name}`
        }, 900)</script>""",
    )
    snapshot = rendering.load(site.serve("/hop", "<script>setTimeout(() => location = '/late', 200)</script>"))
    assert [item.text() for item in Page(snapshot.html).tree.css("li")] == ["Kettle", "Lamp"]
    assert snapshot.rendered
    assert snapshot.url == site.url + "/late"


def test_what_is_only_in_memory_is_frozen(site, rendering):
    site.serve("/lazy.svg", RED_SQUARE, "image/svg+xml")
    site.serve("/seen.svg", RED_SQUARE, "image/svg+xml")
    site.serve("/in/frame", "<!doctype html><style>p{color:rgb(0,0,9)}</style><p id=framed><a href=next>Framed</a>")
    html = """<!doctype html><head><style id=empty></style><noscript><img src=/pixel></noscript></head>
        <h1>Inserted</h1><h2>Adopted</h2><p id=outside>Outside</p><x-card><b>Slotted</b></x-card>
        <iframe src=/in/frame></iframe><form><input name=attributes><input type=checkbox><input type=password></form>
        <table></table><div style="height: 9000px"></div><img loading=lazy src=/lazy.svg><img id=seen><script>
        const $ = (selector) => document.querySelector(selector);
        $('#empty').sheet.insertRule('h1 { color: rgb(1, 0, 0) }');
        const sheet = new CSSStyleSheet(); sheet.replaceSync('h2 { color: rgb(2, 0, 0) }');
        document.adoptedStyleSheets = [sheet];
        $('x-card').attachShadow({mode: 'open'}).innerHTML =
            '<style>p { color: rgb(3, 0, 0); padding: 7px }</style><p id=shadow>Shadow <slot></slot></p>';
        $('input').value = 'typed'; $('[type=checkbox]').checked = true; $('[type=password]').value = 'hun' + 'ter2';
        $('table').append(document.createElement('tr'));
        new IntersectionObserver(([entry]) => entry.isIntersecting && (seen.src = '/seen.svg')).observe(seen);
        </script>"""
    snapshot = rendering.load(site.serve("/frozen", html))
    page = Page.from_snapshot(snapshot, "frozen")
    again = measure(snapshot.html, snapshot.resources, url=snapshot.url)

    assert len(page.rendering.rows) == len(page.elements)
    colours = {"h1": "1, 0, 0", "h2": "2, 0, 0", "#shadow": "3, 0, 0", "#framed": "0, 0, 9", "#outside": "0, 0, 0"}
    for selector, colour in colours.items():
        assert row(page, selector)["color"] == f"rgb({colour})"
        assert row(page, selector, again) == row(page, selector)
    assert row(page, "tbody") is None
    assert row(page, "#seen")["width"] == 40
    assert page.tree.css_first("#shadow").text() == "Shadow Slotted"
    assert page.tree.css_first("#framed a").attributes["href"] == site.url + "/in/next"
    assert page.tree.css_first("input").attributes["value"] == "typed"
    assert page.tree.css_first("[type=checkbox][checked]")
    assert page.tree.css_first("img[loading=lazy]")
    assert set(snapshot.resources) == {site.url + "/lazy.svg", site.url + "/seen.svg"}
    assert "hunter2" not in snapshot.html
    assert "roller" not in snapshot.html


def test_the_loader_goes_on_after_a_hung_page_and_a_dead_browser(site, rendering, monkeypatch):
    good = site.serve("/good", "<p>Fine")
    with monkeypatch.context() as patch:
        patch.setattr(limits, "LOAD_SECONDS", 2)
        with pytest.raises(RollerError, match="too slow"):
            rendering.load(site.serve("/hangs", "<script>for (;;);</script>"))
    assert "Fine" in rendering.load(good).html

    async def end_browser(context):
        session = await context.browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        os.kill(next(process["id"] for process in processes if process["type"] == "browser"), signal.SIGKILL)

    rendering._window._chromium.run(end_browser, 30)
    assert "Fine" in rendering.load(good).html


@pytest.mark.parametrize(("program", "cause"), [("no-such-browser", "install"), ("false", "did not start")])
def test_without_a_browser_the_page_is_downloaded_with_a_warning(site, monkeypatch, program, cause):
    monkeypatch.setenv("ROLLER_CHROMIUM", program)
    with Loader(Guard().trusting([site.url])) as loader:
        snapshot = loader.load(site.serve("/good", "<p>Fine"))
    assert (snapshot.html, snapshot.rendered) == ("<p>Fine", False)
    assert cause in loader.missing_browser
    assert loader.missing_browser in snapshot.warnings[0]


def test_measuring_uses_stored_sheets_and_neither_scripts_nor_network(other):
    html = f"""<meta http-equiv=refresh content="0; url={other.url}"><link rel=preconnect href={other.url}>
        <link rel=stylesheet href=a.css><body style="margin: 0"><p>Text</p><img src={other.url}/a.png>
        <iframe src={other.url}></iframe><script>document.querySelector('p').remove()</script>"""
    sheet = Resource("text/css", b"p { margin: 5px; width: 100px; height: 20px }")
    measured = measure(html, {other.url + "/a.css": sheet}, url=other.url + "/")
    page = Page(html)
    assert [row(page, "p", measured)[name] for name in ("x", "width", "height")] == [5, 100, 20]
    assert row(page, "script", measured) is None
    assert other.connections == 0


class Locked(LoopbackSite):
    def __init__(self):
        super().__init__()
        self.logins = logins = []

        class Asking(self.RequestHandlerClass):
            def do_GET(self):
                logins.append(self.headers["Authorization"])
                if self.headers["Authorization"] != f"Basic {b64encode(b'ann:hush w@rd').decode()}":
                    self.path = "/locked"
                super().do_GET()

        self.RequestHandlerClass = Asking
        self.serve("/locked", "Sign in", status=401, WWW_Authenticate='Basic realm="shop"')


@pytest.mark.parametrize("render", [True, False])
def test_a_password_in_an_address_goes_to_its_site_and_nowhere_else(render):
    with Locked() as shop, Locked() as stranger:
        shop.serve("/red.svg", RED_SQUARE, "image/svg+xml")
        shop.serve("/", f"<a href='next'>Kettle</a><img src='red.svg'><img src='{stranger.url}/red.svg'>")
        shop.redirect("/away", stranger.url)
        typed = shop.url.replace("//", "//ann:hush%20w%40rd@")
        with Sources([typed, stranger.url], render=render) as sources:
            sources.loader = sources.enter_context(Loader(Guard().trusting([typed, stranger.url]), render=render))
            snapshot = sources.loader.load(typed)
            (page,), (refused,) = sources.read(f"{typed}/"), sources.read(f"{typed}/away")
    assert snapshot.resources.keys() == {f"{shop.url}/red.svg"}
    assert (page.name, page.resolve("next")) == (f"{shop.url}/", f"{shop.url}/next")
    assert "hush" not in repr(refused)
    assert set(stranger.logins) == {None}


def test_no_password_is_kept_from_a_field_a_link_or_a_redirect(site, loader):
    behind_login = site.url.replace("//", "//ann:SECRET@")
    script = "p.setAttribute('value', 'SEC' + 'RET'); p.type = 'text'"  # as React does, then "show password"
    fields = f"<input type=password value=SECRET><input type=password name=password id=p><script>{script}</script>"
    site.serve("/account", f"{fields}<input name=user value=ann><a href={behind_login}/orders>Orders</a>")
    snapshot = loader.load(site.redirect("/to-account", f"{behind_login}/account"))
    assert "SECRET" not in repr(snapshot)
    tree = Page(snapshot.html).tree
    assert (snapshot.url, tree.css_first("a").attrs["href"]) == (f"{site.url}/account", f"{site.url}/orders")
    assert [field.attrs["value"] for field in tree.css("[value]")] == ["ann"]


def test_the_browser_has_the_downloads_identity_and_shares_its_cookies():
    with SmallShop(pages=0) as site:
        visitor = Visitor.of(site.url, {"Cookie": "given=1"}, "de-AT")
        script = (
            "<p id=p></p><script>p.append(navigator.language); document.cookie = 'built=3'; fetch('/data')</script>"
        )
        with Loader(Guard().trusting(site.url), visitor=visitor) as loader:
            assert ">de-AT<" in loader.load(site.serve("/", script, Set_Cookie="sent=2")).html
            loader.download(site.serve("/after", "<p>Tea"))
    page, data, after = (site.headers[site.requests.index(path)] for path in ("/", "/data", "/after"))
    assert len({(one["User-Agent"], one["Accept-Language"]) for one in (page, data, after)}) == 1
    assert [sorted(one["Cookie"].split("; ")) for one in (data, after)] == [["built=3", "given=1", "sent=2"]] * 2


def test_the_browser_goes_through_the_machines_proxy_and_the_guard(other, monkeypatch):
    with SmallShop(pages=0) as proxy, LoopbackSite() as behind:
        monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//ann:word@"))
        script = f"fetch('{other.url}').catch(() => 0); fetch('/name').then(got => got.text()).then(t => p.append(t))"
        proxy.serve(behind.url + "/", f"<p id=p></p><script>{script}</script>")
        proxy.serve(behind.url + "/name", "Kettle")
        with Loader(Guard().trusting(behind.url)) as loader:
            assert ">Kettle<" in loader.load(behind.url).html
    assert proxy.headers[proxy.requests.index(behind.url + "/name")]["Proxy-Authorization"] == "Basic YW5uOndvcmQ="
    assert behind.connections == other.connections == 0 and not any(other.url in url for url in proxy.requests)


def test_a_ticker_is_not_waited_for(site, rendering):
    script = "setInterval(() => { document.body.append(document.createElement('hr')); fetch('/poll') }, 100)"
    snapshot = rendering.load(site.serve("/ticks", f"<h1>Kettle</h1><script>{script}</script>"))
    assert snapshot.html.count("<hr") < 10 * limits.SETTLE_SECONDS / 2 and snapshot.warnings == ()
