"""The less usual ways out of a page that is being rendered. tests/browser/test_loader.py has the usual ones."""

import socket

import pytest

from learner.errors import RollerError
from learner.utilities.guard import Guard
from learner.utilities.loader import Loader
from tests.loopback import LoopbackSite

CALLS = """<link rel=prefetch href=FAR/p><script type=speculationrules>{"prerender": [{"urls": ["FAR/r"]}]}</script>
<iframe name=f></iframe><form action=FAR/f method=post target=f></form><a href=#a ping=FAR/a></a>
<object data=FAR/o></object><video src=FAR/v autoplay></video><iframe src=/away></iframe><script>
for (const call of [
  () => new EventSource('FAR/e'), () => import('FAR/m.js'), () => fetch('/away'), () => open('FAR/w'),
  () => fetch('FAR/'.replace('127.0.0.1', 'localhost')), () => new WebTransport('https://127.0.0.1:UDP/').ready,
  () => document.forms[0].submit(), () => document.links[0].click(),
  () => navigator.serviceWorker.register('/worker.js'), () => new Worker('/worker.js'),
]) Promise.resolve().then(call).catch(() => 0);
setTimeout(() => fetch('/all-tried'), 500)</script>"""


def test_nothing_that_a_page_does_reaches_an_untrusted_port():
    with (
        LoopbackSite() as site,
        LoopbackSite() as far,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        Loader(Guard().trusting([site.url])) as loader,
    ):
        udp.bind(("127.0.0.1", 0))
        udp.setblocking(False)
        site.redirect("/away", far.url)
        site.serve("/worker.js", f"importScripts('{far.url}/i.js')", "text/javascript")
        loader.load(site.serve("/", CALLS.replace("FAR", far.url).replace("UDP", str(udp.getsockname()[1]))))
        for leaving in (f"<script>location = '{far.url}'</script>", f"<meta http-equiv=refresh content='0;{far.url}'>"):
            with pytest.raises(RollerError, match="private address"):
                loader.load(site.serve("/leaves", f"<p>Soon gone{leaving}<script>setTimeout(() => 0, 900)</script>"))
        with pytest.raises(BlockingIOError):
            udp.recv(1)
    assert {"/all-tried", "/away", "/worker.js"} <= set(site.requests)
    assert far.connections == 0
