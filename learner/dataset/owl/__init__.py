"""Ontologies in OWL: reading what editors save, and writing what they can open."""

from learner.dataset.ontology import Ontology
from learner.dataset.owl.vocabulary import Property, Vocabulary, VocabularyClass, choose_root
from learner.errors import RollerError

__all__ = [
    "MAX_BYTES",
    "Property",
    "Vocabulary",
    "VocabularyClass",
    "choose_root",
    "read_ontology",
    "read_vocabulary",
    "write_ontology",
]

MAX_BYTES = 10_000_000


def read_vocabulary(body: bytes, name: str) -> Vocabulary:
    """The classes in an RDF/XML, Turtle, JSON-LD or OWL/XML file. `name` is what messages call the file."""
    if len(body) > MAX_BYTES:
        raise RollerError(f"{name}: an ontology may have {MAX_BYTES // 1_000_000} MB at most")
    # A stored vocabulary is used far more often than a file is read, and needs no RDF library.
    from learner.dataset.owl.reading import read

    return read(body, name)


def read_ontology(body: bytes, name: str, root: str | None = None) -> Ontology:
    """The ontology of the class that `root` names by its name or IRI, or else of the only class that can be meant."""
    vocabulary = read_vocabulary(body, name)
    if root is None and (iri := vocabulary.suggested_root()):
        return vocabulary.ontology(iri)
    found = vocabulary.find(root) if root else []
    if len(found) == 1:
        return vocabulary.ontology(found[0].iri)
    if found:
        cause, choices = f"several classes are called {root!r}", [one.iri for one in found]
    else:
        cause = f"there is no class {root!r}" if root else "several classes could be the record on a page"
        choices = [one.name for one in (vocabulary.classes if root else vocabulary.candidates())]
    more = f" and {len(choices) - 30} more" if len(choices) > 30 else ""
    raise RollerError(f"{name}: {cause}; choose one of {', '.join(choices[:30])}{more}")


def write_ontology(ontology: Ontology, format: str) -> bytes:
    """The ontology in OWL 2 DL, as "turtle", "rdfxml" or "jsonld"."""
    from learner.dataset.owl.writing import written

    return written(ontology, format)
