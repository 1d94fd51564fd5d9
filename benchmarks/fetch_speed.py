"""Roller's cost of fetching and extracting, beside that of the scripts that a programmer would write.

python -m benchmarks.fetch_speed [http] [https] [scripts] [--latency MILLISECONDS]

`http` and `https` crawl 1,000 pages of 80 kB with `roller crawl` and with a Scrapy spider, and compare the CPU time of
all processes, less that of a crawl of two pages. `scripts` reads 20 pages that JavaScript builds from JSON, with
`roller crawl`, `roller extract` and a one-tab Playwright script that waits for a selector, and compares the wall time.
Each figure is the best of three runs, and every run must give the right records.
"""

import argparse
import json
import os
import resource
import ssl
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import certifi
import trustme

from benchmarks.crawl import ROLLER
from learner.utilities.browser.discovery import find_chromium

PAGES, BUILT_PAGES = 1000, 20
FILLER = "".join(f'<div class="note"><a href="/note/{n}">Note {n}</a><p>{"Steep. " * 17}</div>' for n in range(450))
BUILT = """<!doctype html><title>Shop</title><link rel=stylesheet href=/site.css>
<img src=/logo.svg><main></main><script>
fetch(location.pathname.replace("built", "data")).then((got) => got.json()).then(({name, cents}) => {
  document.querySelector("main").innerHTML = `<h1>${name}</h1><p>Price: <b class=price>$${(cents / 100).toFixed(2)}`;
});</script>"""
SPIDER = """
import scrapy
class Shop(scrapy.Spider):
    name, start_urls = "shop", open("urls.txt").read().split()
    custom_settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 4, "DOWNLOAD_DELAY": 0, "ROBOTSTXT_OBEY": True}
    def parse(self, response):
        yield {"name": response.css("h1::text").getall(), "price": response.css(".price::text").getall()}
"""
SCRIPT = """
import json, sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright, open("out.jsonl", "w") as out:
    tab = playwright.chromium.launch(executable_path=sys.argv[1]).new_page()
    for url in open("urls.txt").read().split():
        tab.goto(url, wait_until="commit")
        price = tab.wait_for_selector(".price").inner_text()
        print(json.dumps({"name": [tab.inner_text("h1")], "price": [price]}), file=out)
"""
CRAWL = (*ROLLER, "crawl", "rule.json", "urls.txt", "--delay=0", f"--max-pages={PAGES + 2}", "-o", "out.jsonl")
EXTRACT = (*ROLLER, "extract", "rule.json", "urls.txt", "-o", "out.jsonl")
SCRAPY = (sys.executable, "-m", "scrapy", "runspider", "spider.py", "-L", "ERROR", "-O", "out.jsonl")


def record(number: int) -> dict[str, list[str]]:
    return {"name": [f"Teapot no. {number}"], "price": [f"${(number * 137 + 500) / 100:.2f}"]}


class Shop(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, latency = "HTTP/1.1", True, 0.0

    def do_GET(self) -> None:
        time.sleep(self.latency)
        kind, _, rest = self.path[1:].partition("/")
        (name,), (price,) = record(number := int(rest or 0)).values()
        body, media_type = {
            "item": (
                f'<!doctype html><title>Shop</title><h1>{name}</h1><p>Price: <b class="price">{price}</b>{FILLER}',
                "",
            ),
            "built": (BUILT, ""),
            "data": (json.dumps({"name": name, "cents": number * 137 + 500}), "application/json"),
            "site.css": ("h1 { color: teal }", "text/css"),
            "logo.svg": ('<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml"),
        }.get(kind, ("", ""))
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", media_type or "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass


def serve(secure: bool) -> str:
    ThreadingHTTPServer.request_queue_size = 64
    server = ThreadingHTTPServer(("127.0.0.1", 0), Shop)
    server.handle_error = lambda *_: None  # clients hang up
    if secure:
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        Path("authorities.pem").write_bytes(Path(certifi.where()).read_bytes() + authority.cert_pem.bytes())
        os.environ["REQUESTS_CA_BUNDLE"] = str(Path("authorities.pem").resolve())
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http{'s' * secure}://127.0.0.1:{server.server_port}"


def learn(pages: str) -> None:
    lines = (json.dumps({"page": f"{pages}/{n}", "records": [record(n)]}) for n in (5001, 5002, 5003))
    Path("examples.jsonl").write_text("\n".join(lines))
    no_browser = {"ROLLER_CHROMIUM": "none"} if pages.endswith("item") else {}
    subprocess.run([*ROLLER, "learn", "examples.jsonl", "-o", "rule.json"], check=True, env=os.environ | no_browser)


def cost(command: tuple[str, ...], pages: str, count: int) -> tuple[float, float]:
    """Wall and CPU seconds."""
    Path("urls.txt").write_text("\n".join(f"{pages}/{number}" for number in range(count)))
    began, before = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, timeout=600)
    spent = time.monotonic() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    lines = map(json.loads, Path("out.jsonl").read_text().splitlines())
    found = [one for line in lines for one in line.get("records", [line])]
    if sorted(found, key=str) != sorted(map(record, range(count)), key=str):
        sys.exit(f"{command} gave {len(found)} records, which are not the shop's {count}")
    return spent


def compare_cpu(name: str) -> None:
    learn(pages := serve(name == "https") + "/item")
    ours, theirs = (
        min(cost(command, pages, PAGES + 2)[1] - cost(command, pages, 2)[1] for _ in range(3)) / PAGES * 1000
        for command in (CRAWL, SCRAPY)
    )
    print(f"{name}, CPU a page: roller crawl {ours:.2f} ms, Scrapy {theirs:.2f} ms, {ours / theirs:.2f} x")


def compare_wall_time() -> None:
    learn(pages := serve(False) + "/built")
    commands = CRAWL, EXTRACT, (sys.executable, "-c", SCRIPT, find_chromium() or "")
    rounds = [[cost(command, pages, BUILT_PAGES)[0] for command in commands] for _ in range(3)]
    *ours, theirs = map(min, zip(*rounds, strict=True))
    for name, seconds in zip(("crawl", "extract"), ours, strict=True):
        print(f"scripts, wall time: roller {name} {seconds:.2f} s, Playwright {theirs:.2f} s, {seconds / theirs:.2f} x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["http", "https", "scripts"])
    parser.add_argument("--latency", type=float, default=0, help="of the server")
    arguments = parser.parse_args()
    Shop.latency = arguments.latency / 1000
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("spider.py").write_text(SPIDER)
        for part in arguments.parts:
            compare_wall_time() if part == "scripts" else compare_cpu(part)


if __name__ == "__main__":
    main()
