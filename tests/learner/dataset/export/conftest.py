from datetime import UTC, datetime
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


@pytest.fixture
def library():
    person = RecordClass("Person", (Slot("name", key=True),))
    slots = (
        Slot("isbn", many=False, key=True),
        Slot("title", many=False),
        Slot("price", datatype="price", many=False),
        Slot("author", many=False, record=person),
    )
    return Ontology(RecordClass("Book", slots))


@pytest.fixture
def book():
    def book(isbn, title, amount, author, currency="£"):
        price = Value(f"{currency}{amount}", typed={"amount": amount, "currency": currency})
        values = {"isbn": [Value(isbn)] * bool(isbn), "title": [Value(title)], "price": [price]}
        return Record(values, {"author": [Record({"name": [Value(author)]})]})

    return book


@pytest.fixture
def shelves(book):
    """Two shops, which agree on book 1 and disagree on book 2."""
    first = [book("1", "Moss", 9.5, "Zoë Hale"), book("2", "Fern", 8, "Zoë Hale")]
    second = [book("1", "Moss", "9.50", "Zoe\u0308  Hale"), book("2", "Ferns", 7, "Ida Pike", "€")]
    return [
        Extraction(url, url, records, fetched=datetime(2026, 1, day, tzinfo=UTC))
        for day, url, records in ((1, "https://a.example/", first), (2, "https://b.example/", second))
    ]
