"""The text view of a page: its cleaned markup as one string, with the way back from an offset to a node.

Texts are trimmed and their white space collapsed; "<" and ">" in them read "‹" and "›". A start tag keeps only the
attributes that look like template. An attribute that holds data is shown, if asked for, as an element of its own:

    <a class="title"><@href>/item/7</@href>Kettle</a>
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from msgspec import Struct
from selectolax.lexbor import LexborNode

from learner.dataset.occurrences import Occurrence, occurrence_at
from learner.dataset.page.document import Page
from learner.dataset.page.locator import Locator, source_text
from learner.dataset.page.outline import outline_of
from learner.dataset.page.text import BLOCKS, TEXT, is_hidden, squeezed, text_pieces
from learner.dataset.record import FoundAt, Value
from learner.utilities.cleaner import CODE, VOID, content

Shown = tuple[str, str]
"""A tag, and an attribute of it or a JSON Pointer."""

_ANGLES = str.maketrans("<>", "‹›")
_DATA = frozenset({
    "href", "src", "srcset", "alt", "title", "style", "value", "content", "datetime", "aria-label", "action", "d",
})  # fmt: skip
_PLAIN_NAME = re.compile(r"(?!on)[a-z][a-z-]*")
_PLAIN_VALUE = re.compile(r"[\w :;,.%#+@-]{0,40}")
_SERIAL = re.compile(r"\d{4}")


class _Piece(NamedTuple):
    text: str
    node: LexborNode
    attribute: str | None
    veil: int
    """How many hidden elements it lies in."""
    spaced: bool
    """Whether a reader sees a space before it."""


class TextView:
    """A page's cleaned markup as one string, with the `shown` attributes in it."""

    def __init__(self, page: Page, shown: Iterable[Shown] = ()) -> None:
        self._starts: list[int] = []
        self._pieces: list[_Piece] = []
        self._parts: list[str] = []
        self._length = 0
        self._spaced: dict[int, list[int]] = {}
        wanted: dict[str, list[str]] = {}
        for tag, attribute in sorted(set(shown)):
            wanted.setdefault(tag, []).append(attribute)
        self._read(page.root, wanted)
        self.text = "".join(self._parts)

    def _read(self, root: LexborNode, wanted: dict[str, list[str]]) -> None:
        veils, spaced = [0], False
        for node, tag, ends in content(root):
            if tag == TEXT:
                raw = node.text_content or ""
                if text := " ".join(raw.split()):
                    spaced = spaced or raw[0].isspace()
                    if spaced and not self._parts[-1].endswith(">"):
                        self._write(" ")
                    self._write_piece(_Piece(text, node, None, veils[-1], spaced))
                spaced = raw[-1:].isspace() if raw else spaced
                continue
            spaced = spaced or tag in BLOCKS
            if tag in CODE and tag not in wanted:
                continue
            if ends:
                veils.pop()
                self._write("" if tag in VOID else f"</{tag.translate(_ANGLES)}>")
                continue
            attributes = node.attributes
            veils.append(veils[-1] + (tag in ("head", "noscript") or (bool(attributes) and is_hidden(node))))
            self._write(_start_tag(tag, tuple(item for item in attributes.items() if item[0] not in _DATA)))
            for attribute in wanted.get(tag, ()):
                if text := source_text(node, attribute):
                    name = re.sub(r"[\s<>]", "_", attribute)
                    self._write(f"<@{name}>")
                    self._write_piece(_Piece(text, node, attribute, 0, False))
                    self._write(f"</@{name}>")

    def _write(self, text: str) -> None:
        if text:
            self._parts.append(text)
            self._length += len(text)

    def _write_piece(self, piece: _Piece) -> None:
        self._starts.append(self._length)
        self._pieces.append(piece)
        self._write(piece.text.translate(_ANGLES))

    @cached_property
    def _numbers(self) -> dict[tuple[int, str | None], int]:
        return {(piece.node.mem_id, piece.attribute): number for number, piece in enumerate(self._pieces)}

    def span(self, page: Page, occurrence: Occurrence) -> tuple[int, int] | None:
        """The offsets of an occurrence, if the view shows it."""
        nodes, offsets = outline_of(page).nodes, []
        for node, characters in ((occurrence.first, occurrence.start), (occurrence.last, occurrence.end - 1)):
            number = self._numbers.get((nodes[node].mem_id, occurrence.attribute))
            if number is None:
                return None
            solid = [at for at, character in enumerate(self._pieces[number].text) if character != " "]
            offsets.append(self._starts[number] + solid[characters])
        return offsets[0], offsets[1] + 1

    def value(self, start: int, end: int, attribute: str | None = None) -> Value | None:
        """The value that a reader sees between two offsets, or that the attribute holds there. None if it is empty."""
        cuts = []
        for number in range(max(bisect_right(self._starts, start) - 1, 0), bisect_left(self._starts, end)):
            piece, offset = self._pieces[number], self._starts[number]
            skipped = max(start - offset, 0)
            if piece.attribute == attribute and (part := piece.text[skipped : end - offset]).strip():
                cuts.append((piece, skipped, part))
        if not cuts:
            return None
        veil = min(piece.veil for piece, _, _ in cuts)
        cuts = cuts[:1] if attribute else [cut for cut in cuts if cut[0].veil == veil]
        text = "".join(" " * piece.spaced + part for piece, _, part in cuts).strip()
        first, skipped, _ = cuts[0]
        if attribute or (len(cuts) == 1 and skipped < 1000):
            return Value(text, source=FoundAt(first.node, attribute, first.text[:skipped], text))
        holder = first.node if len(cuts) == 1 else _branch(first.node, cuts[-1][0].node)
        before = len(squeezed(_text_before(holder, first.node))) + skipped - bisect_left(self._spaces(first), skipped)
        return Value(text, source=FoundAt(holder, attribute, before, text))

    def _spaces(self, piece: _Piece) -> list[int]:
        """The offsets of a text's spaces. To count them anew for each value would be quadratic in a long text."""
        if (key := piece.node.mem_id) not in self._spaced:
            self._spaced[key] = [space.start() for space in re.finditer(" ", piece.text)]
        return self._spaced[key]


@lru_cache(maxsize=4096)
def _start_tag(tag: str, attributes: tuple[tuple[str, str | None], ...]) -> str:
    kept = []
    for name, raw in sorted(attributes, key=lambda item: (item[0] != "class", item[0])):
        text = " ".join((raw or "").split())
        if name == "class":
            text = " ".join(word for word in text.split()[:12] if _PLAIN_VALUE.fullmatch(word))
            kept.append(f' class="{text}"' if text else "")
        elif _PLAIN_NAME.fullmatch(name) and _PLAIN_VALUE.fullmatch(text) and not _SERIAL.search(text):
            kept.append(f' {name}="{text}"')
    return f"<{tag.translate(_ANGLES)}{''.join(kept[:8])}>"


def _branch(first: LexborNode, last: LexborNode) -> LexborNode:
    """The highest node that holds `first` and not `last`."""
    above, ancestor = set(), last.parent
    while ancestor is not None:
        above.add(ancestor.mem_id)
        ancestor = ancestor.parent
    while first.parent is not None and first.parent.mem_id not in above:
        first = first.parent
    return first


def _text_before(holder: LexborNode, node: LexborNode) -> str:
    if holder.mem_id == node.mem_id:
        return ""
    earlier = takewhile(lambda piece: piece[0] is None or piece[0].mem_id != node.mem_id, text_pieces([holder]))
    return "".join(text for _, text in earlier)


def shown_for(page: Page, occurrence: Occurrence) -> Shown | None:
    """The attribute that a view must show to contain the occurrence, if any."""
    return (outline_of(page).nodes[occurrence.first].tag or "", occurrence.attribute) if occurrence.attribute else None


class TextLocator(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A value's offset and length in the page's text view, in code points. Its tree locator is a `Locator`."""

    offset: int
    length: int
    shown: Shown | None = None
    """The one attribute that the view shows, if the value is in one."""


class TextLocators:
    """Makes and follows the text locators of one page."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._views: dict[Shown | None, TextView] = {}

    def _view(self, shown: Shown | None) -> TextView:
        if shown not in self._views:
            self._views[shown] = TextView(self._page, [shown] if shown else [])
        return self._views[shown]

    def of(self, locator: Locator) -> TextLocator | None:
        """The text locator for a tree locator, or None if that no longer holds."""
        occurrence = occurrence_at(self._page, locator)
        if occurrence is None:
            return None
        shown = shown_for(self._page, occurrence)
        span = self._view(shown).span(self._page, occurrence)
        return TextLocator(span[0], span[1] - span[0], shown) if span else None

    def text(self, locator: TextLocator) -> str:
        attribute = locator.shown[1] if locator.shown else None
        value = self._view(locator.shown).value(locator.offset, locator.offset + locator.length, attribute)
        return value.text if value else ""
