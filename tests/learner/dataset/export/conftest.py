from io import BytesIO

import pytest

from learner.dataset.export import write
from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.record import Extraction, Record, Value


@pytest.fixture
def shop():
    offer = RecordClass("Offer", (Slot("seller", many=False), Slot("price", datatype="price")))
    slots = (
        Slot("name", iri="https://schema.org/name", many=False),
        Slot("tag"),
        Slot("stock", datatype="integer"),
        Slot("weight", datatype="decimal"),
        Slot("added", datatype="date"),
        Slot("seen", datatype="datetime"),
        Slot("new", datatype="boolean"),
        Slot("link", datatype="url"),
        Slot("offer", record=offer),
    )
    return Ontology(RecordClass("Product", slots, "https://schema.org/Product"), "https://shop.example/terms#")


@pytest.fixture
def pages():
    def price(amount, currency):
        return Value(f"{currency}{amount}", typed={"amount": amount, "currency": currency})

    kettle = Record(
        {
            "name": [Value("Kettle")],
            "tag": [Value("steel"), Value("café; bar")],
            "stock": [Value("-3", typed=-3)],
            "weight": [Value("0.12345678901234567891", typed="0.12345678901234567891")],
            "added": [Value("5 March 2020", typed="2020-03-05")],
            "seen": [Value("5 March 2020 14:30 CET", typed="2020-03-05T14:30:00+01:00")],
            "new": [Value("no", typed=False)],
            "link": [Value("/k", typed="https://shop.example/k")],
        },
        {
            "offer": [
                Record({"seller": [Value("Ann & Co")], "price": [price(9.5, "$")]}),
                Record({"seller": [Value("Bo")], "price": [price(8, "€"), price(7, "£")]}),
            ]
        },
    )
    lamp = Record({"name": [Value("Lamp")], "stock": [Value("many", problem="it has no number")]})
    return [
        Extraction("1.html", "https://shop.example/1", [kettle, lamp]),
        Extraction("robot.html", fits=False),
        Extraction("gone.html", error="no such file"),
    ]


@pytest.fixture
def exported():
    def exported(format, extractions, ontology=None, **options):
        stream = BytesIO()
        ontology = ontology or Ontology.describing(record for page in extractions for record in page.records)
        write(format, iter(extractions), ontology, stream, **options)
        return stream.getvalue()

    return exported
