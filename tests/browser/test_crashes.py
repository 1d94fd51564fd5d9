"""benchmarks/chromium_crashes.py tries more fates, also in extraction and crawls."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from benchmarks.chromium_crashes import ITEMS, TROUBLED, TroubledShop
from learner.errors import RollerError
from learner.utilities.browser import chromium
from learner.utilities.guard import Guard
from learner.utilities.loader import Loader
from learner.utilities.threads import mapped_ahead
from learner.utilities.web.responses import BrowserCrashed


def test_the_loader_outlives_a_greedy_page_its_renderer_and_its_driver(monkeypatch):
    monkeypatch.setattr(chromium, "MAX_PROCESS_BYTES", 600 * 1024**2)
    with TroubledShop("eats buffers") as shop, Loader(Guard().trusting([shop.url])) as loader:
        url = f"{shop.url}/item/{TROUBLED}"
        with pytest.raises(RollerError, match="more than 600 MB of memory"):
            loader.load(url)
        for fate in ("renderer killed", "driver killed"):
            shop.fate, shop.harmed = fate, []
            assert "<h1>" in loader.load(url).html
            assert shop.harmed


def test_a_page_that_ends_every_renderer_takes_no_other_page_with_it():
    def is_loaded(url):
        with suppress(BrowserCrashed):
            return "<h1>" in loader.load(url).html
        return False

    with TroubledShop("renderer killed every time") as shop, Loader(Guard().trusting([shop.url])) as loader:
        loaded = mapped_ahead(is_loaded, [f"{shop.url}/item/{number}" for number in ITEMS], threads=len(ITEMS))
        assert list(loaded) == [number != TROUBLED for number in ITEMS]


def test_a_time_out_in_a_browser_that_does_not_answer_is_a_crash():
    silent = chromium.Instance()
    with ThreadPoolExecutor() as apart, pytest.raises(chromium.Crashed):  # this thread may have Playwright's loop
        apart.submit(asyncio.run, silent.watched(asyncio.sleep(60), 0, asyncio.Event())).result(60)
