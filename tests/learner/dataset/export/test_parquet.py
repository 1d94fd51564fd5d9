from decimal import Decimal
from io import BytesIO

from pyarrow.parquet import ParquetFile

from learner.dataset.ontology import Ontology, RecordClass, Slot
from learner.dataset.record import Extraction, Record, Value


def rows(body):
    return ParquetFile(BytesIO(body)).read().to_pylist()


def test_records_keep_their_shape_and_types(exported, pages, shop):
    first, second = rows(exported("parquet", pages, shop))
    assert first["offer"][0]["price"] == [{"amount": Decimal("9.5"), "currency": "$"}]
    assert (first["page url"], first["new"], second["record"]) == ("https://shop.example/1", [False], 2)
    assert (second["stock"], second["problems"]) == ([None], ["stock: 'many': it has no number"])


def test_a_number_that_does_not_fit_is_named_and_a_slot_keeps_its_name(exported):
    ontology = Ontology(RecordClass("Thing", (Slot("page", datatype="integer"),)))
    extraction = Extraction("caf\udce9", records=[Record({"page": [Value("1" * 30, typed=int("1" * 30))]})])
    (row,) = rows(exported("parquet", [extraction], ontology))
    assert (row["_page"], row["page"]) == ("caf\\udce9", [None])
    assert "1" * 30 in row["problems"][0]


def test_rows_are_written_in_groups_and_none_is_a_valid_file(exported, shop):
    many = [Extraction("p", records=[Record({"name": [Value("Lamp")]})] * 10_001)]
    assert ParquetFile(BytesIO(exported("parquet", many, shop))).num_row_groups == 2
    assert rows(exported("parquet", [], shop)) == []
