"""Whether a right suggestion ever vanishes while others are accepted one at a time, in a random order.

python -m benchmarks.accepting BENCH [--sites NAME...] [--seed N] [--unfinished]

In Chromium, a scripted user puts a site's first page right and, unless `--unfinished`, completes it. On two other pages
they accept the right suggestions one by one. After each, all the right ones of that page must still be there, and so
must those of a page that nobody has opened. The exit status is 1 if one is not.
"""

import argparse
import random
import runpy
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from playwright.sync_api import Page as Tab

from benchmarks.studio import Site, read_site, running_app, start_project
from benchmarks.studio_user import Shown, User

SITES = [
    "web-bookstoscrape-detail",
    "swde-movie-imdb",
    "web-goodreadsbook-detail",
    "swde-book-booksamillion",
    "swde-restaurant-opentable",
]
PAGES = 2


def accept_in_turn(
    tab: Tab, site: Site, same: Callable[[str], Hashable], dice: random.Random, finish: bool
) -> tuple[int, int]:
    """How many suggestions were accepted, and how many right ones vanished."""
    start_project(tab, site)
    user = User(tab, same)
    names = user.slot_names()
    addresses = dict(tab.locator(".page-list a[title]").evaluate_all("(all) => all.map((a) => [a.title, a.href])"))
    first = tab.locator(".page-list [aria-current]").get_attribute("title") or ""
    user.put_right(site.wanted[first])
    if finish:
        user.go_on()
    *begun, unopened = dice.sample(sorted(addresses.keys() - {first}), PAGES + 1)

    def key(one: Shown) -> Hashable:
        return names[one["slot"]], same(one["place"]["quote"])

    def right(page: str, state: dict[str, Any]) -> Counter[Hashable]:
        wanted = Counter[Hashable]((one.slot, same(one.place["quote"])) for one in site.wanted[page])
        return Counter(map(key, [*state["labels"], *state["suggestions"]])) & wanted

    def everything(page: str) -> list[Counter[Hashable]]:
        elsewhere = tab.request.get(f"{addresses[unopened]}suggestions", timeout=0).json()["state"]
        return [right(page, user.settled()), right(unopened, elsewhere)]

    accepted = vanished = 0
    for page in begun:
        tab.goto(addresses[page])
        user.look()
        before = everything(page)
        while offered := [one for one in user.settled()["suggestions"] if key(one) in before[0]]:
            user.accept(names, dice.choice(offered))
            after = everything(page)
            accepted += 1
            vanished += sum((old - new).total() for old, new in zip(before, after, strict=True))
            before = after
    return accepted, vanished


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bench", type=Path)
    parser.add_argument("--sites", nargs="+", metavar="NAME", default=SITES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unfinished", action="store_true", help="leave the first page with its few clicks")
    options = parser.parse_args()
    canonical, faults = runpy.run_path(str(options.bench / "score.py"))["canonical"], 0
    with tempfile.TemporaryDirectory() as scratch, running_app(Path(scratch, "data")) as tab:
        for name in options.sites:
            site = read_site(options.bench / "sites" / f"{name}.tar.xz", Path(scratch))
            dice = random.Random(f"{name}/{options.seed}")
            accepted, vanished = accept_in_turn(
                tab, site, lambda text: canonical({"": text}, ""), dice, not options.unfinished
            )
            print(f"{name:<32}{accepted:>4} accepted{vanished:>4} vanished", flush=True)
            faults += vanished + (not accepted)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
