"""Extracted records as files. A format is a module here with a `write` function, and a line in `FORMATS`."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import BinaryIO

from msgspec import Struct
from msgspec.structs import replace

from learner.dataset.ontology import Ontology
from learner.dataset.record import Extraction
from learner.errors import RollerError
from learner.utilities.characters import storable

Writer = Callable[[Iterable[Extraction], Ontology, BinaryIO, bool], None]
"""Writes the extractions as they come, with or without details, and leaves the stream open."""


class Format(Struct, frozen=True):
    """An export format, and the function that writes it."""

    label: str
    suffix: str
    media_type: str
    module: str
    function: str = "write"

    @property
    def writer(self) -> Writer:
        """The function, imported on first use, so that JSON output never pays for a spreadsheet or RDF library."""
        writer: Writer = getattr(import_module(self.module, __name__), self.function)
        return writer


FORMATS: dict[str, Format] = {
    "jsonl": Format("JSON Lines", ".jsonl", "application/jsonl", ".json_lines"),
    "json": Format("JSON", ".json", "application/json", ".json_lines", "write_array"),
    "csv": Format("CSV", ".csv", "text/csv; charset=utf-8", ".csv_table"),
    "xlsx": Format("Excel", ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".workbook"),
    "parquet": Format("Parquet", ".parquet", "application/vnd.apache.parquet", ".parquet"),
    "turtle": Format("OWL (Turtle)", ".ttl", "text/turtle; charset=utf-8", ".individuals", "write_turtle"),
    "rdfxml": Format("OWL (RDF/XML)", ".owl", "application/rdf+xml", ".individuals", "write_rdf_xml"),
    "jsonld": Format("OWL (JSON-LD)", ".jsonld", "application/ld+json", ".individuals", "write_json_ld"),
}


def write(
    format: str, extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, *, details: bool = False
) -> None:
    """Write the extractions, reading them once. With `details`, they also tell where and when values were found."""
    if format not in FORMATS:
        raise RollerError(f"there is no export format {format!r}; choose one of {', '.join(FORMATS)}")
    if stream.isatty():
        from learner.dataset.export.terminal import for_terminal

        if format in ("xlsx", "parquet"):
            raise RollerError(f"a {format} file cannot be shown in a terminal; name one with -o")
        stream = for_terminal(stream)
    FORMATS[format].writer(map(with_storable_name, extractions), ontology, stream, details)


def with_storable_name(extraction: Extraction) -> Extraction:
    """The extraction with lone surrogates escaped, which a file name that is not UTF-8 has."""
    if extraction.page.isascii() and extraction.error is None:
        return extraction
    return replace(extraction, page=storable(extraction.page), error=extraction.error and storable(extraction.error))
