"""Extracted records as files. A format is a module here with a `write` function, and a line in `FORMATS`."""

from collections.abc import Iterable
from importlib import import_module
from typing import BinaryIO, Protocol

from msgspec import Struct
from msgspec.structs import replace

from learner.dataset.ontology import Ontology
from learner.dataset.record import Extraction
from learner.errors import RollerError


class Writer(Protocol):
    def __call__(self, extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
        """Write the pages as they come, and leave the stream open."""


class Format(Struct, frozen=True):
    label: str
    suffix: str
    media_type: str
    module: str

    @property
    def writer(self) -> Writer:
        """Imported on first use, so that JSON output never pays for a spreadsheet or RDF library."""
        writer: Writer = import_module(self.module, __name__).write
        return writer


FORMATS: dict[str, Format] = {
    "jsonl": Format("JSON Lines", ".jsonl", "application/jsonl", ".json_lines"),
    "json": Format("JSON", ".json", "application/json", ".json_array"),
    "csv": Format("CSV", ".csv", "text/csv; charset=utf-8", ".csv_table"),
    "xlsx": Format("Excel", ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".workbook"),
    "parquet": Format("Parquet", ".parquet", "application/vnd.apache.parquet", ".parquet"),
    "turtle": Format("OWL (Turtle)", ".ttl", "text/turtle; charset=utf-8", ".turtle"),
    "rdfxml": Format("OWL (RDF/XML)", ".owl", "application/rdf+xml", ".rdf_xml"),
    "jsonld": Format("OWL (JSON-LD)", ".jsonld", "application/ld+json", ".json_ld"),
}


def write(
    format: str, extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, *, details: bool = False
) -> None:
    """Write the extractions, reading them once. With `details`, JSON also tells where each value came from."""
    if format not in FORMATS:
        raise RollerError(f"there is no export format {format!r}; choose one of {', '.join(FORMATS)}")
    if stream.isatty():
        from learner.dataset.export.terminal import for_terminal

        if format in ("xlsx", "parquet"):
            raise RollerError(f"a {format} file cannot be shown in a terminal; name one with -o")
        stream = for_terminal(stream)
    FORMATS[format].writer(map(_with_printable_name, extractions), ontology, stream, details)


def _with_printable_name(extraction: Extraction) -> Extraction:
    """A file name that is not UTF-8 holds lone surrogates, which no format can store."""
    if extraction.page.isascii() and extraction.error is None:
        return extraction
    return replace(extraction, page=_escaped(extraction.page), error=extraction.error and _escaped(extraction.error))


def _escaped(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
