import errno
from datetime import date
from decimal import Decimal
from io import BytesIO

import pytest
from pyarrow.parquet import ParquetFile

from learner.dataset.export import write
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


def test_the_extremes_of_each_type_come_back_exactly(exported):
    typed = {"integer": 2**63 - 1, "decimal": Decimal("-99999999999999999999.999999999999999999"), "date": "0001-01-01"}
    ontology = Ontology(RecordClass("Thing", tuple(Slot(name, datatype=name) for name in typed)))
    record = Record({name: [Value("text", typed=value)] for name, value in typed.items()})
    (row,) = rows(exported("parquet", [Extraction("p", records=[record])], ontology))
    assert [row[name] for name in typed] == [[typed["integer"]], [typed["decimal"]], [date.min]]


def test_a_full_disk_is_reported_as_one(pages, shop, capfd):
    class FullDisk(BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space left"):
        write("parquet", pages, shop, FullDisk())
    assert capfd.readouterr().err == ""
