"""Ontologies in OWL: reading what editors save, and writing what they can open."""

from learner.dataset.ontology import Ontology
from learner.dataset.owl.vocabulary import Vocabulary, VocabularyClass, choose_root
from learner.errors import RollerError

__all__ = ["Vocabulary", "VocabularyClass", "choose_root", "read_ontology", "read_vocabulary", "write_ontology"]

MAX_BYTES = 10_000_000


def read_vocabulary(body: bytes, name: str) -> Vocabulary:
    """The classes in an RDF/XML, Turtle, JSON-LD or OWL/XML file. `name` is what messages call the file."""
    if len(body) > MAX_BYTES:
        raise RollerError(f"{name}: an ontology may have {MAX_BYTES // 1_000_000} MB at most")
    # A stored vocabulary is used far more often than a file is read, and needs no RDF library.
    from learner.dataset.owl.reading import read

    return read(body, name)


def read_ontology(body: bytes, name: str) -> Ontology:
    """The ontology of a file in which only one class can be the record on a page."""
    vocabulary = read_vocabulary(body, name)
    if iri := vocabulary.suggested_root():
        return vocabulary.ontology(iri)
    choices = [one.name for one in vocabulary.candidates()]
    listed = ", ".join(choices[:30]) + (f" and {len(choices) - 30} more" if len(choices) > 30 else "")
    raise RollerError(f"{name}: several classes could be the record on a page; choose one of {listed}")


def write_ontology(ontology: Ontology, format: str) -> bytes:
    """The ontology in OWL 2 DL, as "turtle", "rdfxml" or "jsonld"."""
    from learner.dataset.owl.writing import written

    return written(ontology, format)
