"""benchmarks/chromium_crashes.py tries more fates, also in extraction and crawls."""

import pytest

from benchmarks.chromium_crashes import TROUBLED, TroubledShop
from learner.errors import RollerError
from learner.utilities.browser import chromium
from learner.utilities.guard import Guard
from learner.utilities.loader import Loader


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
