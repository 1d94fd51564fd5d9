"""An ontology file as an RDF graph. Parsing reads no other file and makes no request."""

import json
import re
from collections.abc import Hashable
from functools import cache
from itertools import islice
from typing import Any

import pyhornedowl
from lxml import etree
from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse
from rdflib import BNode, Graph, URIRef
from rdflib import Literal as GraphLiteral
from rdflib.term import Node
from w3lib.encoding import html_to_unicode

from learner.dataset.owl.namespaces import OWL, RDF
from learner.errors import RollerError

BASE = "http://roller.invalid/ontology"
"""The base of relative IRIs in a file that states none. The file's own path would leak into exports."""
MAX_NESTING = 100
MAX_TRIPLES = 500_000
MAX_IRI = 2_000

_XML = re.compile(r"<[?!]|<[\w.:-]+\s|<(html|rdf:RDF|Ontology)>")
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_JSON = re.compile(r"\{|\[\s*\{")
_OTHER_SYNTAX = re.compile(r"^(Prefix|Ontology)[(:]|^format-version:", re.MULTILINE)


def parsed(body: bytes, name: str) -> Graph:
    """The file's graph. Its content tells the syntax, as Protégé saves every syntax as .owl."""
    text = html_to_unicode(None, body)[1].strip()
    if not text:
        raise RollerError(f"{name}: the file is empty")
    if _XML.match(text):
        return _graph(_rdf_xml(text, name), RdfFormat.RDF_XML, name)
    if _JSON.match(text):
        _refuse_outside_contexts(text, name)
        return _graph(text, RdfFormat.JSON_LD, name)
    if _OTHER_SYNTAX.search(text):
        raise RollerError(f"{name}: save the ontology as RDF/XML, Turtle, JSON-LD or OWL/XML; this syntax is not read")
    if text.count("<<(") > MAX_NESTING:  # nested, they overflow the parser's stack
        raise RollerError(f"{name}: the file has more than {MAX_NESTING} RDF 1.2 triple terms, which OWL does not use")
    return _graph(text, RdfFormat.TURTLE, name)


def _graph(text: str, syntax: RdfFormat, name: str) -> Graph:
    """The graph in a text. Oxigraph parses it, because it cannot fetch and says where a file is broken."""
    graph, node = Graph(store="SimpleMemory"), cache(_node)
    try:
        quads = parse(text, syntax, base_iri=BASE, lenient=syntax == RdfFormat.RDF_XML)
        triples = [(node(q.subject), node(q.predicate), node(q.object)) for q in islice(quads, MAX_TRIPLES + 1)]
    except SyntaxError as error:
        raise RollerError(f"{name}: not valid {syntax.name}: {error.msg}") from error
    if len(triples) > MAX_TRIPLES:
        raise RollerError(f"{name}: an ontology may have {MAX_TRIPLES:,} triples at most")
    for triple in triples:
        graph.add(triple)
    return graph


def _node(term: Hashable) -> Node:
    if isinstance(term, NamedNode):
        if len(term.value) > MAX_IRI:  # a prefix makes a long one of every short name
            raise SyntaxError(f"an IRI has more than {MAX_IRI:,} characters")
        return URIRef(term.value)
    if isinstance(term, Literal):
        language = (term.language or "").partition("-")[0]
        return GraphLiteral(term.value, lang=language if language.isascii() and language.isalpha() else None)
    return BNode(term.value) if isinstance(term, BlankNode) else BNode()


def _rdf_xml(text: str, name: str) -> str:
    """RDF/XML with no entity left in it. libxml2 bounds their expansion, and the depth of the tree."""
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise RollerError(f"{name}: not valid XML: {error.msg}") from error
    if root.tag == f"{{{OWL}}}Ontology" and f"{{{RDF}}}about" not in root.attrib:
        try:
            return pyhornedowl.open_ontology_from_string(_with_whole_iris(root), "owx").save_to_string("rdf")
        except ValueError as error:
            raise RollerError(f"{name}: not valid OWL/XML: {error}") from error
    if RDF not in root.nsmap.values():
        raise RollerError(f"{name}: not an ontology: it starts with <{etree.QName(root).localname}>")
    return etree.tostring(root, encoding="unicode")


def _with_whole_iris(root: etree._Element) -> str:
    """OWL/XML with absolute IRIs. Protégé cuts off xml:base, and horned-owl would put the default prefix there."""
    base = root.base or root.get("ontologyIRI") or BASE

    def whole(iri: str) -> str:
        return iri if _SCHEME.match(iri) else base + iri

    for element in root.iter(f"{{{OWL}}}*"):
        if iri := element.get("IRI"):
            element.set("IRI", whole(iri))
        if element.tag == f"{{{OWL}}}IRI":
            element.text = whole((element.text or "").strip())
    return etree.tostring(root, encoding="unicode")


def _refuse_outside_contexts(text: str, name: str) -> None:
    """Refuses JSON-LD that needs a context from elsewhere, or is nested too deeply for the parser's stack."""
    try:
        level: list[Any] = [json.loads(text)]
    except (ValueError, RecursionError) as error:
        raise RollerError(f"{name}: not valid JSON: {error}") from error
    for _ in range(MAX_NESTING):
        objects = [value for value in level if isinstance(value, dict)]
        for members in objects:
            contexts = members.get("@context")
            for context in (*(contexts if isinstance(contexts, list) else [contexts]), members.get("@import")):
                if isinstance(context, str):
                    raise RollerError(f"{name}: the context {context} is not loaded; put it in the file, or use Turtle")
        level = [item for value in level if isinstance(value, list) for item in value]
        level += [value for members in objects for value in members.values()]
    if level:
        raise RollerError(f"{name}: the JSON is nested more than {MAX_NESTING} deep")
