import gzip
import json
import shutil

import pytest

from benchmarks import scale, shop
from learner import learn, load_examples, save_rule
from tests.small_shop import SmallShop

ONTOLOGY = """@prefix : <https://shop.example/terms#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Product a owl:Class .
:name a owl:DatatypeProperty ; rdfs:domain :Product . :price a owl:DatatypeProperty ; rdfs:domain :Product .
"""


@pytest.fixture(scope="session")
def belongings(tmp_path_factory):
    """The files that the manual takes its reader to have."""
    folder = tmp_path_factory.mktemp("reader")
    for name in ("pages", "today", "sites", "warcs"):
        (folder / name).mkdir()
    lines = []
    for number in range(7):
        for name in ("pages", "today"):
            (folder / name / f"{number}.html").write_text(shop.detail_page(number))
        records = [{slot: shop.product(number)[slot] for slot in ("name", "price")}]
        lines.append(json.dumps({"page": str(folder / f"pages/{number}.html"), "records": records}) + "\n")
    for name in ("shop.jsonl", "jobs.jsonl", "sites/shop.jsonl"):
        (folder / name).write_text("".join(lines))
    (folder / "examples.jsonl").write_text("".join(lines[:3]))
    (folder / "ontology.ttl").write_text(ONTOLOGY)
    for name in ("crawl.warc.gz", "warcs/1.warc.gz"):
        (folder / name).write_bytes(b"".join(map(gzip.compress, scale.shop_records(20))))
    save_rule(learn(load_examples(folder / "examples.jsonl")), folder / "rule.json")
    return folder


@pytest.fixture
def folder(belongings, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("ROLLER_DATA", str(tmp_path / "data"))
    return shutil.copytree(belongings, tmp_path / "reader")


@pytest.fixture
def site():
    with SmallShop() as site:
        for path in ("/kettles", "/books"):
            site.serve(path, shop.detail_page(1))
        yield site
