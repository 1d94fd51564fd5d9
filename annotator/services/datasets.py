"""A project as the learner takes it."""

import hashlib
from dataclasses import replace
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from annotator.models import Annotation
from annotator.schema import Schema
from annotator.services.annotations import labels_of
from annotator.services.pages import documents
from learner.dataset.annotation import Dataset, Example
from learner.dataset.examples_file import encode_examples
from learner.dataset.owl import write_ontology

MAX_UNLABELLED = 200
"""Unlabelled pages that are handed to the learner, evenly spread over the project."""


def dataset_of(schema: Schema) -> Dataset:
    pages = schema.project.pages
    stored = Annotation.objects.filter(page__project=schema.project)
    said = {one.pk: annotation for one in stored if (annotation := labels_of(one).annotation(schema))}
    unlabelled = [number for number in pages.values_list("id", flat=True) if number not in said]
    chosen = pages.filter(id__in=[*said, *unlabelled[:: len(unlabelled) // (MAX_UNLABELLED + 1) + 1]])
    examples = tuple(Example(document, said.get(page.pk)) for page, document in documents(chosen))
    return Dataset(examples, schema.ontology())


def basis_of(schema: Schema) -> str:
    """Changes whenever the slots, the labels or the learner do."""
    revisions = Annotation.objects.filter(page__project=schema.project).order_by("pk").values_list("pk", "revision")
    basis = [schema.project.learner, schema.project.options, schema.ontology(), list(revisions)]
    return hashlib.sha256(msgspec.json.encode(basis)).hexdigest()


def write_examples(schema: Schema, stream: BinaryIO) -> None:
    """A zip from which `roller learn examples.jsonl --ontology ontology.ttl` learns the rule that the app does."""
    dataset, examples = dataset_of(schema), []
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for number, example in enumerate(dataset.examples, 1):
            name = f"pages/{number:04}.html"
            # The byte-order mark outranks whatever encoding the page itself declares.
            archive.writestr(name, example.page.html.encode("utf-8-sig"))
            examples.append(replace(example, page=replace(example.page, name=name)))
        archive.writestr("examples.jsonl", encode_examples(examples))
        archive.writestr("ontology.ttl", write_ontology(dataset.ontology, "turtle"))
