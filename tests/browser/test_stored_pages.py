"""A page and its resources come in by an archive, and go to Chromium with the very headers that the app gives them."""

from base64 import b64encode
from contextlib import suppress

import pytest
from django.contrib.auth.models import User
from django.urls import reverse
from playwright.sync_api import Error, sync_playwright

from learner.utilities.browser.discovery import find_chromium
from tests.archive_files import changed, imported, zipped
from tests.browser.test_display_copy import LIVELY
from tests.loopback import LoopbackSite

RAN = "top.document.title = 'ran'"
HEAD = f"""<link rel=stylesheet href=0><link rel=dns-prefetch href=FAR><link rel=prerender href=FAR/r>
<link rel=modulepreload href=FAR/m.js><link rel=manifest href=FAR/w><link rel="stylesheet preconnect" href=0>
<script type=speculationrules>{{"prefetch": [{{"urls": ["FAR/s"]}}]}}</script><META HTTP-EQUIV=Link content="<FAR/l>">
<style>@\\69mport "FAR/e"; b {{ background: \\75rl(FAR/e); --a: url(FAR/v); border-image: var(--a) }}</style>
<link rel=stylesheet href="data:text/css;base64,QGltcG9ydCAiL2FjY291bnQvIjs=">
<noscript><p title="</noscript><img src=FAR/n onerror=&quot;{RAN}&quot;>"></noscript>"""
TAIL = f"""<b>Bold</b><img id=drawing src=2><img src=/account/>
<audio src=FAR/a autoplay><track default src=FAR/t></audio>
<table background=FAR/t><td background=FAR/d>Cell</table><details open ontoggle="{RAN}"></details>
<div><template shadowrootmode=open><link rel=preconnect href=FAR><img src=FAR/h></template></div>
<math><mtext><table><mglyph><style><img src=FAR/x onerror="{RAN}"></style></table></mtext></math>
<svg><style><a title="</style><link rel=preconnect href=FAR>"></a></style><filter id=f><feImage href=FAR/f /></filter>
<rect width=9 height=9 filter="url(#f)" /><foreignObject><iframe src=FAR/o></iframe></foreignObject></svg>
<fencedframe src=FAR/f></fencedframe><img attributionsrc=FAR/a src=FAR/b><frameset><frame src=FAR/r></frameset>"""
XHTML = f"""<div xmlns="http://www.w3.org/1999/xhtml"><link rel="preconnect" href="FAR"/><img src="/account/"/>
<meta http-equiv="refresh" content="0; url=FAR/"/><iframe src="FAR/"/><script>{RAN}</script></div>"""
SVG = f"""<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" onload="{RAN}"><image href="FAR/i"/>
<foreignObject width="9" height="9">{XHTML}</foreignObject><a href="FAR/"><rect width="40" height="40"/></a></svg>"""
RESOURCES = [
    ("text/css", '@import "FAR/i"; @import "1"; h6 { background: url(FAR/b) }'),
    ("text/css", "b { color: rgb(1, 2, 3); list-style: url(FAR/l) } /* \udcff */"),
    ("image/svg+xml", SVG),
    ("image/x+xml", XHTML),
    ("font/x+xml", XHTML),
    ("text/html", LIVELY),
    ("image/png", LIVELY),
    ("image/png, text/html", LIVELY),
]


@pytest.fixture
def far():
    with LoopbackSite() as far:
        yield far


@pytest.fixture
def served(db, client, far):
    """A stand-in for the app, with the addresses of the page and of each resource."""

    def packed(text):
        return b64encode(text.replace("FAR", far.url).encode(errors="surrogateescape")).decode()

    html = (HEAD + LIVELY.replace("<base href=FAR/>", "") + TAIL).replace("FAR", far.url)
    given = [{"content_type": kind, "body": packed(body)} for kind, body in RESOURCES]
    uses = {f"https://shop.example/{number}": number + 3 for number in range(len(given))}
    page = {"name": "lively", "created": "2030-01-01T00:00:00Z", "html": html, "url": "https://shop.example/"}
    files = changed(
        "pages.jsonl", lambda some: some.append(page), changed("resources.jsonl", lambda s: s.extend(given))
    )
    files = changed("page-resources.jsonl", lambda some: some.append({"page": 7, "resources": uses}), files)
    client.force_login(user := User.objects.create_user("ann"))
    page = imported(user, zipped(files)).pages.last()
    paths = [reverse("frame", args=[page.project_id, page.pk])]
    paths += [reverse("resource", args=[page.project_id, page.pk, use.pk]) for use in page.resources.all()]
    with LoopbackSite() as site:
        for path in paths:
            response = client.get(path)
            site.routes[path] = response.status_code, dict(response.headers), response.content
        yield site, paths, html


def test_nothing_stored_runs_a_script_or_makes_a_request(served, far):
    site, (frame, *resources), html = served
    site.serve("/studio", f'<iframe sandbox="allow-same-origin" src="{frame}" width=900 height=600></iframe>')
    with sync_playwright() as playwright:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        tab = playwright.chromium.launch(executable_path=find_chromium(), args=arguments).new_page()
        for path in ("/studio", frame):
            tab.goto(site.url + path)
            shown = tab.frames[-1]
            assert shown.evaluate("getComputedStyle(document.querySelector('body > b')).color") == "rgb(1, 2, 3)"
            assert shown.evaluate("document.getElementById('drawing').naturalWidth") == 40
            for control in shown.locator(".go").all():
                control.click()
            assert (tab.title(), far.connections) == ("", 0), path
        for path in resources:
            with suppress(Error):  # a download is no page
                tab.goto(site.url + path)
                tab.mouse.click(20, 20)
            assert (tab.title(), far.connections) == ("", 0), site.routes[path][1]["Content-Type"]
        assert set(site.requests) - {"/favicon.ico"} == {"/studio", frame, *resources}

        tab.goto(site.serve("/original", html.replace("refresh", "")))
        assert (tab.title(), len(set(far.requests)) > 20) == ("ran", True)
