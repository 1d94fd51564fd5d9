"""docs/api.md, run as it stands against a real server."""

import os
import re

import requests

from tests.loopback import LoopbackSite
from tests.manual.reader import blocks, moved, shell
from tests.running_app import RunningApp

GOODS = "<ul class=goods><li><b>Jug</b> <i>$5</i><li><b>Pan</b> <i>$30</i></ul>"


def test_the_examples(tmp_path, monkeypatch):
    with RunningApp(tmp_path) as app, LoopbackSite() as site, requests.Session() as browser:
        form = {"name": "Docs", "csrfmiddlewaretoken": re.search(r'CSRFToken": "(\w+)"', browser.get(app.link).text)[1]}
        monkeypatch.setenv("TOKEN", re.search(r"roller_\w{48}", browser.post(f"{app.url}/account/", form).text)[0])
        monkeypatch.setenv("ROLLER", app.url)
        monkeypatch.setenv("SHOP", site.serve("/", GOODS))
        names = {}
        exec("\n".join(blocks("api", "python")), names)
        places = {"http://127.0.0.1:8000": app.url, "roller_...": os.environ["TOKEN"]}
        assert '"Kitchenware"' in shell(moved("".join(blocks("api", "sh")), places), tmp_path).stdout
    assert names["found"] == [{"name": ["Jug"], "price": ["$5"]}, {"name": ["Pan"], "price": ["$30"]}]
