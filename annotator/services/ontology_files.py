"""Slots from an uploaded OWL file."""

import msgspec

from annotator.models import OntologyFile, Project
from annotator.schema import Schema
from annotator.services.slots import adopt_ontology
from learner.dataset.owl import Vocabulary, read_vocabulary
from learner.errors import RollerError


def upload_ontology(project: Project, name: str, body: bytes) -> Vocabulary:
    """Where only one class can be meant, its slots are added. Otherwise the user has yet to choose."""
    vocabulary = read_vocabulary(body, name)
    stored = {"name": name, "vocabulary": msgspec.json.encode(vocabulary).decode()}
    OntologyFile.objects.update_or_create(project=project, defaults=stored)
    if root := vocabulary.suggested_root():
        adopt_class(project, root)
    return vocabulary


def stored_vocabulary(project: Project) -> tuple[str, Vocabulary] | None:
    file = OntologyFile.objects.filter(project=project).first()
    return (file.name, msgspec.json.decode(file.vocabulary, type=Vocabulary)) if file else None


def adopt_class(project: Project, iri: str) -> None:
    if (stored := stored_vocabulary(project)) is None:
        raise RollerError("Upload an ontology first.")
    name, vocabulary = stored
    if not any(one.iri == iri for one in vocabulary.classes):
        raise RollerError(f"{name} has no class {iri}.")
    adopt_ontology(project, vocabulary.ontology(iri, [slot.name for slot in Schema(project).children(None)]))
