"""Triples, indexed for the few questions that reading asks. A general RDF store takes several times as long."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple


class Blank(NamedTuple):
    label: str


class Text(NamedTuple):
    value: str
    language: str | None

    def __str__(self) -> str:
        return self.value


Node = str | Blank | Text
"""A string is an IRI."""

_Index = dict[Node, dict[Node, dict[Node, None]]]
_NONE: dict[Node, dict[Node, None]] = {}


class Graph:
    def __init__(self, triples: Iterable[tuple[Node, Node, Node]]) -> None:
        self._forward: _Index = {}
        self._backward: _Index = {}
        for subject, link, value in triples:
            self._forward.setdefault(subject, {}).setdefault(link, {})[value] = None
            self._backward.setdefault(link, {}).setdefault(value, {})[subject] = None

    def objects(self, subject: Node, link: Node) -> Collection[Node]:
        return self._forward.get(subject, _NONE).get(link, ())

    def value(self, subject: Node, link: Node) -> Node | None:
        return next(iter(self.objects(subject, link)), None)

    def subjects(self, link: Node, value: Node) -> Collection[Node]:
        return self._backward.get(link, _NONE).get(value, ())

    def pairs(self, link: Node) -> Iterator[tuple[Node, Node]]:
        """The subject and the object of each triple with this predicate."""
        return ((one, value) for value, subjects in self._backward.get(link, _NONE).items() for one in subjects)

    def said_of(self, subject: Node) -> Iterator[tuple[Node, Node]]:
        return ((link, one) for link, values in self._forward.get(subject, _NONE).items() for one in values)
