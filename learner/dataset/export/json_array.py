"""The objects of JSON Lines, as one array."""

from collections.abc import Iterable
from typing import BinaryIO

from learner.dataset.export.json_lines import encoded_pages
from learner.dataset.ontology import Ontology
from learner.dataset.record import Extraction


def write(extractions: Iterable[Extraction], ontology: Ontology, stream: BinaryIO, details: bool) -> None:
    stream.write(b"[")
    for index, page in enumerate(encoded_pages(extractions, ontology, details)):
        stream.write((b",\n" if index else b"\n") + page)
    stream.write(b"\n]\n")
