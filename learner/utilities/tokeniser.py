"""The reference architecture's configurable tokeniser.

An XML file gives a tree of token classes, each with a regular expression. The top classes cut the text, the first that
matches winning; a token then belongs to the lowest class below that one whose expression matches all of it. What no
class matches, such as white space, lies between tokens.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from learner.errors import RollerError


class Token(NamedTuple):
    """A piece of text with its offsets, and the name of its most specific class."""

    text: str
    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class Tokeniser:
    """A tree of token classes: each class's regular expression, and the class above it."""

    patterns: dict[str, re.Pattern[str]]
    parents: dict[str, str | None]

    @classmethod
    def from_xml(cls, xml: bytes, name: str = "the tokeniser") -> "Tokeniser":
        from lxml import etree

        patterns, parents = {}, {}
        try:
            for element in etree.fromstring(xml, etree.XMLParser(resolve_entities=False)).iter("class"):
                kind, parent = str(element.attrib["name"]), element.getparent()
                patterns[kind] = re.compile(str(element.attrib["pattern"]))
                parents[kind] = parent.get("name") if parent is not None and parent.tag == "class" else None
        except (etree.XMLSyntaxError, re.error) as error:
            raise RollerError(f"{name}: {error}") from error
        except KeyError as error:
            raise RollerError(f"{name}: a class has no {error}") from error
        if not patterns:
            raise RollerError(f"{name}: it defines no class")
        return cls(patterns, parents)

    def generalise(self, kind: str) -> str | None:
        """The class above, or None at the top."""
        return self.parents[kind]

    def specialise(self, kind: str | None) -> list[str]:
        """The classes below. Below the lowest class is the token's own text."""
        return self._children.get(kind, [])

    def lineage(self, kind: str) -> list[str]:
        """The class and those above it."""
        parent = self.generalise(kind)
        return [kind, *(self.lineage(parent) if parent else [])]

    def tokenise(self, text: str) -> list[Token]:
        tops = self.specialise(None)
        return [
            Token(match[0], *match.span(), self._lowest(tops[int((match.lastgroup or "")[1:])], match[0]))
            for match in self._scanner.finditer(text)
            if match[0]
        ]

    def _lowest(self, kind: str, text: str) -> str:
        for child in self.specialise(kind):
            if self.patterns[child].fullmatch(text):
                return self._lowest(child, text)
        return kind

    @cached_property
    def _children(self) -> dict[str | None, list[str]]:
        children: dict[str | None, list[str]] = {}
        for kind, parent in self.parents.items():
            children.setdefault(parent, []).append(kind)
        return children

    @cached_property
    def _scanner(self) -> re.Pattern[str]:
        tops = enumerate(self.specialise(None))
        return re.compile("|".join(f"(?P<t{number}>{self.patterns[kind].pattern})" for number, kind in tops))


@cache
def text_tokeniser() -> Tokeniser:
    return Tokeniser.from_xml(Path(__file__).with_name("text_tokens.xml").read_bytes())


@cache
def markup_tokeniser() -> Tokeniser:
    return Tokeniser.from_xml(Path(__file__).with_name("markup_tokens.xml").read_bytes())
