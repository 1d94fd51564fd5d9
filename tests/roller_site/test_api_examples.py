"""docs/api.md, run as it stands against a real server."""

import re
from pathlib import Path

import requests

from tests.loopback import LoopbackSite
from tests.running_app import RunningApp

DOCS = (Path(__file__).parents[2] / "docs" / "api.md").read_text()
GOODS = "<ul class=goods><li><b>Jug</b> <i>$5</i><li><b>Pan</b> <i>$30</i></ul>"


def test_the_examples(tmp_path, monkeypatch):
    with RunningApp(tmp_path) as app, LoopbackSite() as site, requests.Session() as browser:
        form = {"name": "Docs", "csrfmiddlewaretoken": re.search(r'CSRFToken": "(\w+)"', browser.get(app.link).text)[1]}
        monkeypatch.setenv("TOKEN", re.search(r"roller_\w{48}", browser.post(f"{app.url}/account/", form).text)[0])
        monkeypatch.setenv("ROLLER", app.url)
        monkeypatch.setenv("SHOP", site.serve("/", GOODS))
        names = {}
        exec("\n".join(re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL)), names)
    assert names["found"] == [{"name": ["Jug"], "price": ["$5"]}, {"name": ["Pan"], "price": ["$30"]}]
