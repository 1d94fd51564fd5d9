"""Boxes and computed styles of a page's elements, as Chromium lays them out."""

import atexit
import json
import os
import threading
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from playwright.async_api import BrowserContext, Error, Route
from selectolax.lexbor import LexborHTMLParser

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.browser.chromium import Chromium, evaluate_apart
from learner.utilities.browser.discovery import find_chromium, missing_chromium
from learner.utilities.html.markup import NO_ADDRESS, doctype_of, resource_address
from learner.utilities.html.snapshot import RENDERING_PROPERTIES, Rendering, Resource

_sharing = threading.Lock()
_NUMBER = "data-roller-measured"
_POLICY = "default-src 'none'; style-src {0} data: 'unsafe-inline'; img-src {0} data:; font-src {0} data:"


def script_call(name: str, *arguments: object) -> str:
    """An expression that calls the function `name` of the script file of that name, with `boxes.js` at hand."""
    source = "\n".join(map(_script, dict.fromkeys(("boxes", name))))
    styles = json.dumps(RENDERING_PROPERTIES[4:])
    return f"(() => {{ const STYLES = {styles};\n{source}\nreturn {name}(...{json.dumps(arguments)}); }})()"


@cache
def _script(name: str) -> str:
    return (files(__package__) / "scripts" / f"{name}.js").read_text("utf-8")


def rendering_of(rows: list[list[str | float] | None]) -> Rendering:
    return Rendering(RENDERING_PROPERTIES, tuple(None if row is None else tuple(row) for row in rows))


def lay_out(chromium: Chromium, html: str, resources: Mapping[str, Resource], url: str | None) -> Rendering:
    tree = LexborHTMLParser(html)
    elements = tree.css("*")
    for number, element in enumerate(elements):
        element.attrs[_NUMBER] = str(number)
    for element in tree.css("meta[http-equiv], link[integrity], link[crossorigin], img[loading]"):
        for name in {"http-equiv", "integrity", "crossorigin", "loading"} & element.attributes.keys():
            del element.attrs[name]
    document = doctype_of(html) + (elements[0].html or "")
    address = resource_address(NO_ADDRESS, url or "") or NO_ADDRESS
    policy = _POLICY.format("*" if resources else "")  # refusing requests one by one is slow

    async def answer(route: Route) -> None:
        if route.request.is_navigation_request():
            headers = {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy}
            await route.fulfill(body=document, headers=headers)
        elif resource := resources.get(resource_address(address, route.request.url) or ""):
            headers = {"Content-Type": resource.content_type, "Access-Control-Allow-Origin": "*"}
            await route.fulfill(body=resource.body, headers=headers)
        else:
            await route.abort()

    async def job(context: BrowserContext) -> str:
        await context.route("**/*", answer)
        page = await context.new_page()
        await page.goto(address, timeout=0)
        return str(
            await evaluate_apart(await context.new_cdp_session(page), script_call("boxes", _NUMBER, len(elements)))
        )

    try:
        # Offline stops requests but not a page's preconnect hints; a proxy whose name cannot resolve does.
        nowhere = {"server": "socks5://proxy.invalid:1", "bypass": "<-loopback>"}
        rows = chromium.run(job, limits.LOAD_SECONDS, java_script_enabled=False, offline=True, proxy=nowhere)
    except (Error, TimeoutError) as error:
        cause = str(error).partition("\n")[0] or "it took too long"
        raise RollerError(f"Chromium could not lay out {url or 'the page'}: {cause}.") from error
    return rendering_of(json.loads(rows))


def measure(html: str, resources: Mapping[str, Resource] | None = None, *, url: str | None = None) -> Rendering:
    """Lay out stored HTML with no script and no network. `url` is the page's address, by which it finds `resources`."""
    if (executable := find_chromium()) is None:
        raise RollerError(missing_chromium())
    with _sharing:
        chromium = _shared(executable, os.getpid())
    return lay_out(chromium, html, resources or {}, url)


@cache
def _shared(executable: str, process: int) -> Chromium:
    """One for each process: a forked child has no copy of the browser's thread."""
    chromium = Chromium(executable)
    atexit.register(lambda: chromium.close() if os.getpid() == process else None)
    return chromium
