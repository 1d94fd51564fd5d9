"""Tagged Structs as OWL individuals in Turtle, and back without loss.

A Struct is an individual of the class that its tag names, and a field is a property. RDF has no order, so the members
of a list carry their `position`.
"""

from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse

from learner.dataset.owl.namespaces import XSD
from learner.dataset.owl.syntax import TYPE, owl
from learner.utilities.characters import NOT_IN_XML

VOCABULARY = "urn:roller:datasets:"
_BINARY = NamedNode(XSD + "base64Binary")
_POSITION = "position"
_TRIPLE_TERM = "<<("
"""Nested triple terms overflow the parser's stack. None is ever written, so a file with one is refused unread."""


def member(owner: NamedNode, field: str, position: int) -> NamedNode:
    return NamedNode(f"{owner.value}-{field}{position}")


def described(individual: NamedNode, data: dict[str, Any]) -> Iterator[Triple]:
    """The triples for what `msgspec.to_builtins` makes of a Struct, with its classes and properties declared."""
    declarations: dict[NamedNode, str] = {}
    yield from _described(individual, data, declarations)
    for term, kind in declarations.items():
        yield Triple(term, TYPE, owl(kind))


def _described(individual: NamedNode, data: dict[str, Any], declarations: dict[NamedNode, str]) -> Iterator[Triple]:
    yield Triple(individual, TYPE, owl("NamedIndividual"))
    below = []
    for field, content in data.items():
        term = NamedNode(VOCABULARY + (content if field == "type" else field))
        if field == "type":
            declarations[term] = "Class"
            yield Triple(individual, TYPE, term)
        elif isinstance(content, dict | list | tuple):
            declarations[term] = "ObjectProperty"
            ones = [content] if isinstance(content, dict) else [one | {_POSITION: n} for n, one in enumerate(content)]
            for position, one in enumerate(ones):
                below.append((member(individual, field, position), one))
                yield Triple(individual, term, below[-1][0])
        elif content is not None:
            declarations[term] = "DatatypeProperty"
            yield Triple(individual, term, exact(content))
    for child, one in below:
        yield from _described(child, one, declarations)


def exact(content: str | int | float | bool) -> Literal:
    """A literal that loses nothing: text that an xsd:string cannot hold is written as its bytes."""
    if isinstance(content, str) and (NOT_IN_XML.search(content) or _TRIPLE_TERM in content):
        return Literal(b64encode(content.encode(errors="surrogatepass")).decode(), datatype=_BINARY)
    return Literal(content)


def rebuilt(turtle: str, kind: str) -> dict[str, Any]:
    """The data of the one individual of that class. Raises ValueError or SyntaxError if the file is damaged."""
    if _TRIPLE_TERM in turtle:
        raise ValueError("it has an RDF 1.2 triple term, which OWL does not use")
    facts: dict[object, dict[tuple[str, object], None]] = defaultdict(dict)
    for quad in parse(turtle, RdfFormat.TURTLE):
        if quad.predicate.value.startswith(VOCABULARY):
            facts[quad.subject][quad.predicate.value.removeprefix(VOCABULARY), quad.object] = None
        elif quad.predicate == TYPE and isinstance(quad.object, NamedNode) and quad.object.value.startswith(VOCABULARY):
            facts[quad.subject]["type", Literal(quad.object.value.removeprefix(VOCABULARY))] = None
    roots = [subject for subject, its in facts.items() if ("type", Literal(kind)) in its]
    if len(roots) != 1:
        raise ValueError(f"it has {len(roots)} individuals of {VOCABULARY}{kind}, not one")
    return _data(roots[0], facts)


def _data(individual: object, facts: dict[object, dict[tuple[str, object], None]]) -> dict[str, Any]:
    if individual not in facts:
        raise ValueError(f"{individual} is not described, or belongs to two owners")
    data: dict[str, Any] = {}
    lists: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for field, term in facts.pop(individual):
        content = _content(term) if isinstance(term, Literal) else _data(term, facts)
        if isinstance(content, dict) and _POSITION in content:
            lists[field].append(content)
        elif data.setdefault(field, content) is not content:
            raise ValueError(f"{individual} has more than one {field}")
    for field, members in lists.items():
        data[field] = sorted(members, key=lambda one: str(one[_POSITION]).zfill(12))
        if [one.pop(_POSITION) for one in data[field]] != list(range(len(members))):
            raise ValueError(f"the {field} of {individual} are not numbered from 0 without a gap")
    return data


def _content(literal: Literal) -> object:
    match literal.datatype.value.removeprefix(XSD):
        case "base64Binary":
            return b64decode(literal.value).decode(errors="surrogatepass")
        case "integer":
            return int(literal.value)
        case "double" | "decimal":
            return float(literal.value)
        case "boolean":
            return literal.value in ("true", "1")
    return literal.value
