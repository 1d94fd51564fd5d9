"""Triples as Turtle, RDF/XML or JSON-LD. Oxigraph's serialisers stream; rdflib's need the whole graph in memory."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import BinaryIO
from urllib.parse import quote
from xml.parsers import expat

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from learner.dataset.owl.namespaces import OWL, PROV, RDF, RDFS, XSD
from learner.errors import RollerError
from learner.utilities.characters import NOT_IN_XML

TYPE = NamedNode(RDF + "type")
LABEL = NamedNode(RDFS + "label")
COMMENT = NamedNode(RDFS + "comment")

_SYNTAXES = {"turtle": RdfFormat.TURTLE, "rdfxml": RdfFormat.RDF_XML, "jsonld": RdfFormat.JSON_LD}
_LINE_END = re.compile(r"\r\n?")
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")


def owl(name: str) -> NamedNode:
    return NamedNode(OWL + name)


def literal(text: str, datatype: NamedNode | None = None) -> Literal:
    """Text as XML can carry it, in every syntax, so that all three give one graph."""
    return Literal(_LINE_END.sub("\n", NOT_IN_XML.sub("\ufffd", text)), datatype=datatype)


def valid_iri(text: str) -> NamedNode | None:
    """The IRI, percent-encoded if it has to be. None if that does not make an absolute IRI of it."""
    parts = _STRAY_PERCENT.sub("%25", text).split("#", 1)
    for spelling in (text, "#".join(quote(part, safe="%/:?@!$&'()*+,;=", errors="replace") for part in parts)):
        with suppress(ValueError):
            return NamedNode(spelling)
    return None


@cache
def starts_xml_name(character: str) -> bool:
    """Whether an XML name may start with the character. expat decides, as it is the strictest reader in use."""
    if not character.isalpha():
        return character == "_"
    try:
        expat.ParserCreate().Parse(f"<{character}/>", True)
    except expat.ExpatError:
        return False
    return True


def serialise(
    triples: Iterable[Triple], syntax: str, namespace: str, properties: Iterable[NamedNode], stream: BinaryIO
) -> None:
    if syntax not in _SYNTAXES:
        raise RollerError(f"there is no OWL format {syntax!r}; choose one of {', '.join(_SYNTAXES)}")
    prefixes = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "xsd": XSD, "prov": PROV}
    if syntax == "turtle":
        prefixes[""] = namespace
    if syntax == "rdfxml":
        for iri in properties:
            if not any(map(starts_xml_name, re.split(r"[^\w.\-]", iri.value)[-1])):
                raise RollerError(f"RDF/XML cannot write the property {iri}, which ends in no name; choose Turtle")
    serialize(triples, stream, _SYNTAXES[syntax], prefixes=None if syntax == "jsonld" else prefixes)
