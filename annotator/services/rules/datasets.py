"""A site's pages and labels as the learner's `Dataset`."""

import hashlib
import shlex
from collections.abc import Iterable
from dataclasses import replace
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec

from annotator.models import Annotation, Project, Site
from annotator.schema import Schema
from annotator.services.pages.store import documents, within_memory
from annotator.services.studio.annotations import labels_of
from annotator.services.studio.kept_guesses import KeptGuesses
from learner.dataset.annotation import Dataset, Example
from learner.dataset.examples.json_lines import encode_examples
from learner.dataset.owl import write_ontology
from learner.learners.factory import DEFAULT
from learner.utilities.limits import MEGABYTE
from learner.utilities.urls import without_login

MAX_UNLABELLED = 200
"""Unlabelled pages that are handed to the learner, evenly spread over the site."""
UNLABELLED_BYTES = 500 * MEGABYTE


def dataset_of(site: Site, schema: Schema | None = None) -> Dataset:
    """Guesses that stand are in it as labels, on pages that are not complete and so are never scored."""
    pages, schema = site.pages, schema or Schema(site.project)
    stored, guesses = Annotation.objects.filter(page__site=site), KeptGuesses(site, schema)
    merged = ((one.pk, guesses.added_to(labels_of(one), one.pk)) for one in stored)
    said = {page: own for page, labels in merged if (own := guesses.annotation(labels, page))}
    unlabelled = [number for number in pages.values_list("id", flat=True) if number not in said]
    spread = list(pages.filter(id__in=unlabelled[:: len(unlabelled) // (MAX_UNLABELLED + 1) + 1]))
    # With their numbers' bits reversed, the pages come in an order of which any beginning is evenly spread too.
    order = sorted(range(len(spread)), key=lambda number: f"{number:08b}"[::-1])
    fitting = within_memory(documents(spread[number] for number in order), UNLABELLED_BYTES)
    chosen = sorted((*documents(pages.filter(id__in=said)), *fitting.items()), key=lambda one: one[0].pk)
    return Dataset(tuple(Example(document, said.get(page.pk)) for page, document in chosen), schema.ontology())


def labelled_addresses(dataset: Dataset) -> list[str]:
    return [without_login(page.url) for page, _ in dataset.labelled if page.url]


def basis_of(site: Site, schema: Schema) -> str:
    """A digest that changes whenever the slots, the labels or the learner do."""
    return _digest([schema.project.learner, site.options, schema.ontology(), _revisions(site)])


def basis_of_labels(projects: Iterable[Project]) -> str:
    """A digest that changes whenever the projects' slots or labels do, whatever their learners."""
    return _digest(
        [[Schema(one).ontology(), *filter(None, map(_revisions, one.sites.only("project")))] for one in projects]
    )


def _revisions(site: Site) -> list[tuple[int, int]]:
    return list(Annotation.objects.filter(page__site=site).order_by("pk").values_list("pk", "revision"))


def _digest(content: object) -> str:
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()


def learn_command(site: Site) -> str:
    """The command that learns from the zip of `write_examples` with the site's choices."""
    learner, options = site.project.learner, site.options
    choices = {
        "learner": learner != DEFAULT and learner,
        "base-learner": options.base_learner,
        "scorer": options.scorer,
        "locale": options.locale,
        "language": site.language,
    }
    given = "".join(f" --{name} {shlex.quote(value)}" for name, value in choices.items() if value)
    return f"roller learn examples.jsonl --ontology ontology.ttl{given} -o RULE"


def write_examples(site: Site, stream: BinaryIO) -> None:
    """A zip from which `roller learn examples.jsonl --ontology ontology.ttl` learns the rule that the app does."""
    dataset, examples = dataset_of(site), []
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for number, example in enumerate(dataset.examples, 1):
            name = f"pages/{number:04}.html"
            # The byte-order mark outranks whatever encoding the page itself declares.
            archive.writestr(name, example.page.html.encode("utf-8-sig"))
            examples.append(replace(example, page=replace(example.page, name=name)))
        archive.writestr("examples.jsonl", encode_examples(examples))
        archive.writestr("ontology.ttl", write_ontology(dataset.ontology, "turtle"))
