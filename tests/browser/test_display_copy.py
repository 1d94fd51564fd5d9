import pytest
from playwright.sync_api import sync_playwright

from annotator.labelling.display import CONTENT_SECURITY_POLICY, display_html
from learner.dataset.page.document import Page
from learner.utilities.browser.discovery import find_chromium
from tests.loopback import LoopbackSite

LIVELY = """<base href=FAR/><meta http-equiv=refresh content="0; url=FAR/"><link rel=preconnect href=FAR>
<link rel="stylesheet prefetch" href=FAR/a.css><link rel=icon href=FAR/i><link rel=preload as=image imagesrcset=FAR/p>
<link rel=stylesheet href="data:text/css,body{background:url(FAR/d)}">
<style>@import "FAR/b.css"; @font-face { font-family: f; src: url(FAR/f) }
p { font-family: f; cursor: url(FAR/c), auto }
</style><script>document.title = 'ran'</script><script src=FAR/s.js></script>
<body onload="document.title = 'ran'" background=FAR/b><p style="background: image-set('FAR/s' 1x)">Text</p>
<img src=FAR/i srcset="FAR/j 1x" onerror="document.title = 'ran'"><picture><source srcset=FAR/k><img></picture>
<video src=FAR/v poster=FAR/p autoplay></video><iframe src=FAR/ srcdoc="<img src=FAR/x>"></iframe>
<object data=FAR/o></object><embed src=FAR/e><a class=go href=FAR/ ping=FAR/p>Link</a>
<a class=go href="javascript:document.title = 'ran'">Script</a>
<form action=FAR/><button class=go formaction=FAR/>Go</button>
<input class=go type=image src=FAR/n></form><svg><script>document.title = 'ran'</script><image href=FAR/m />
<use href=FAR/u#a /><rect width=9 height=9 fill="url(FAR/g#a)" /><a><set attributeName=href to=FAR/ /></a></svg>"""


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=find_chromium(), args=arguments).new_page()


@pytest.fixture
def site():
    with LoopbackSite() as site:
        yield site


@pytest.mark.parametrize("policy", [{}, {"Content_Security_Policy": CONTENT_SECURITY_POLICY}], ids=["bare", "policy"])
def test_the_copy_runs_no_script_and_makes_no_request(tab, site, policy):
    with LoopbackSite() as far:
        copy = display_html(Page(LIVELY.replace("FAR", far.url)), lambda _: None)
        tab.goto(site.serve("/copy", copy, **policy))
        for control in tab.locator(".go").all():
            control.click()
        tab.wait_for_load_state("networkidle")
        assert tab.title() == ""
        assert far.connections == 0
    assert set(site.requests) - {"/favicon.ico"} == {"/copy"}


@pytest.mark.parametrize(("policy", "title"), [({}, "ran"), ({"Content_Security_Policy": CONTENT_SECURITY_POLICY}, "")])
def test_the_policy_alone_stops_scripts_and_images(tab, site, policy, title):
    with LoopbackSite() as far:
        tab.goto(site.serve("/", f"<script>document.title = 'ran'</script><img src={far.url}/a>", **policy))
        assert (tab.title(), bool(far.requests)) == (title, not policy)


@pytest.mark.parametrize(
    "doctype",
    ["", "<!-- saved -->\n<!doctype html>", '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">'],
)
def test_the_copy_is_laid_out_as_the_page(tab, site, doctype):
    html = f"""{doctype}<style><!-- p:nth-child(3) {{ margin: 40px }} @media (1px<width) {{ td {{ padding: 9px }} }} -->
        </style><body><p id=a>One</p><script></script><p id=b>Two <a id=c href=/x>link</a><table id=d><td>Cell</table>
        <iframe id=e width=200 height=80></iframe><pre id=f>\n\nText</pre>
        <noscript><p>No scripts</p></noscript><hr id=g>"""
    look = """[...document.querySelectorAll('[id]')]
        .map(e => [e.getBoundingClientRect().toJSON(), getComputedStyle(e).color])"""
    tab.goto(site.serve("/page", html))
    original = tab.evaluate(look)
    copy = display_html(Page(html, rendered=True), lambda _: None)
    site.serve("/copy", copy, Content_Security_Policy=CONTENT_SECURITY_POLICY)
    tab.goto(site.serve("/", '<iframe sandbox="allow-same-origin" src=/copy width=1280 height=720></iframe>'))
    assert tab.frames[1].evaluate(look) == original


def test_a_missing_image_can_be_clicked(tab, site):
    tab.goto(site.serve("/", display_html(Page("<img src=gone.png alt=''>"), lambda _: None)))
    assert tab.evaluate("document.elementFromPoint(20, 20).dataset.rollerNode") == "3"
