"""Finds the occurrences of a value on a page: in its text, its attributes, its links or its embedded JSON."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import accumulate, takewhile
from typing import Literal, NamedTuple

from learner.dataset.page import embedded_json
from learner.dataset.page.asides import CENTS
from learner.dataset.page.document import Page, once_per_page
from learner.dataset.page.locator import Locator, locate, source_text, text_of
from learner.dataset.page.outline import Outline, outline_of
from learner.dataset.page.text import TEXT, squeezed
from learner.dataset.record import Value

_LINK = re.compile(r"[^\s'\"()]*[^\s'\"(),;]")
_RUN = re.compile(r"[0-9]+|[A-Za-z]+|.")
_JOINED_DIGITS = re.compile(r"[0-9][.,]?[0-9]")
_SCANS = 1500
_PREFIXES = (1, 3, 6, 12, 24)
_EDGE_PUNCTUATION = ":;,|·•"
_LOOKALIKES = dict(zip("‘’‚“”„‐‑–—−", "'''\"\"\"-----", strict=True))


class Occurrence(NamedTuple):
    """An occurrence of a value. Nodes are those of the page's outline; offsets leave white space out."""

    first: int
    """The text node in which the value begins, or the element with the attribute."""
    start: int
    last: int
    end: int
    attribute: str | None
    text: str
    """The value as it stands on the page, without white space."""
    whole: bool
    """Whether it fills its text nodes or its attribute."""
    link: bool = False
    """Whether the value is this text resolved against the page's address."""


class _TextIndex:
    """All the texts of a page end to end, so that one `str.find` searches them."""

    def __init__(self, texts: Iterable[tuple[int, str | None, str, bool]]) -> None:
        self.owners: list[tuple[int, str | None]] = []
        self.offsets: list[int] = []
        self.raw: list[str] = []
        parts, length = [], 0
        for node, attribute, text, joins in texts:
            part = squeezed(text) if joins else "\0" + squeezed(text)
            self.owners.append((node, attribute))
            self.offsets.append(length + (not joins))
            self.raw.append(text)
            parts.append(part)
            length += len(part)
        self.text = "".join(parts)
        self.found: dict[str, list[Occurrence]] = {}
        self._word_ends: dict[int, set[int]] = {}
        self._indexes: dict[int, dict[str, list[int]]] = {}

    @cached_property
    def folded(self) -> str:
        return _folded(self.text)

    def search(self, haystack: str, wanted: str) -> list[Occurrence]:
        """Occurrences as whole words or, if there are none, inside words."""
        for offsets in (self._indexed(wanted) if haystack is self.text else (), _find_all(haystack, wanted)):
            clean: list[Occurrence] = []
            inside_words: list[Occurrence] = []
            for at in offsets:
                stop = at + len(wanted)
                first, last = bisect_right(self.offsets, at) - 1, bisect_left(self.offsets, stop) - 1
                if self._breaks(first, at) and self._breaks(last, stop):
                    clean.append(self._occurrence(first, at, last, stop))
                elif not clean and not wanted.isdigit():
                    inside_words.append(self._occurrence(first, at, last, stop))
            if clean:
                break
        return clean or inside_words

    def _indexed(self, wanted: str) -> list[int]:
        """The offsets of a text by an index of prefixes, once so many values were sought that scanning is slow."""
        if len(self.found) < _SCANS or not wanted:
            return []
        length = max(length for length in _PREFIXES if length <= len(wanted))
        if length not in self._indexes:
            self._indexes[length] = defaultdict(list)
            for at in self._word_starts:
                self._indexes[length][self.text[at : at + length]].append(at)
        return [at for at in self._indexes[length].get(wanted[:length], ()) if self.text.startswith(wanted, at)]

    @cached_property
    def _word_starts(self) -> list[int]:
        starts = {match.start() for match in _RUN.finditer(self.text)}
        starts.update(offset + end for segment, offset in enumerate(self.offsets) for end in self._ends(segment))
        return sorted(starts)

    def _occurrence(self, first: int, at: int, last: int, stop: int) -> Occurrence:
        start, end = at - self.offsets[first], stop - self.offsets[last]
        whole = start == 0 and end == max(self._ends(last))
        node, attribute = self.owners[first]
        return Occurrence(node, start, self.owners[last][0], end, attribute, self.text[at:stop], whole)

    def _ends(self, segment: int) -> set[int]:
        if segment not in self._word_ends:
            self._word_ends[segment] = set(accumulate(map(len, self.raw[segment].split()), initial=0))
        return self._word_ends[segment]

    def _breaks(self, segment: int, at: int) -> bool:
        """Whether a word may begin or end here."""
        left, right = self.text[at - 1 : at], self.text[at : at + 1]
        joined = (left.isdigit() and right.isdigit()) or (_is_cased(left) and _is_cased(right))
        return not joined or at - self.offsets[segment] in self._ends(segment)

    def cut_through(self, occurrence: Occurrence) -> Literal["number", "word"] | None:
        first, last = (self._segments[node, occurrence.attribute] for node in (occurrence.first, occurrence.last))
        edges = (first, self.offsets[first] + occurrence.start), (last, self.offsets[last] + occurrence.end)
        if any(self._splits_number(*edge) for edge in edges):
            return "number"
        return None if all(self._breaks(*edge) for edge in edges) else "word"

    def begins_text(self, occurrence: Occurrence, offset: int) -> bool:
        """Whether a text node begins so many characters into the occurrence."""
        at = self.offsets[self._segments[occurrence.first, occurrence.attribute]] + occurrence.start + offset
        return self.offsets[bisect_right(self.offsets, at) - 1] == at

    @cached_property
    def _segments(self) -> dict[tuple[int, str | None], int]:
        return {owner: segment for segment, owner in enumerate(self.owners)}

    def _splits_number(self, segment: int, at: int) -> bool:
        ends, offset = self._ends(segment), self.offsets[segment]
        joins = filter(None, (_JOINED_DIGITS.match(self.text, start) for start in range(max(at - 2, 0), at)))
        inner = (range(join.start() + 1 - offset, join.end() - offset) for join in joins if at < join.end())
        return any(map(ends.isdisjoint, inner))

    def links(self, page: Page, address: str) -> list[Occurrence]:
        """Attributes that hold a link which resolves to `address`, alone or as in `srcset` and `url()`."""
        tail = re.split(r"[/?]", address.rstrip("/"))
        tail_text = "/".join(tail[-2:]) if tail[-1].startswith("index.") and len(tail) > 4 else tail[-1]
        found = []
        for node, attribute in dict.fromkeys((p.first, p.attribute) for p in self.search(self.text, tail_text)):
            text = source_text(outline_of(page).nodes[node], attribute) if attribute else ""
            for start, link in dict.fromkeys([(0, text), *((m.start(), m[0]) for m in _LINK.finditer(text))]):
                if link and link != address and page.resolve(link) == address:
                    at, bare = len(squeezed(text[:start])), squeezed(link)
                    found.append(Occurrence(node, at, node, at + len(bare), attribute, bare, link == text, link=True))
        return found


def texts_on(page: Page) -> Iterator[tuple[int, str | None, str, bool]]:
    """All the page's texts, as (node, attribute, text, whether it continues the last). Hidden text comes apart."""
    outline = outline_of(page)
    by_veil = defaultdict(list)
    for number, tag in enumerate(outline.tags):
        if tag == TEXT:
            by_veil[outline.veils[number]].append(number)
    for numbers in by_veil.values():
        for number in numbers:
            yield number, None, outline.nodes[number].text_content or "", number != numbers[0]
    for number, node in enumerate(outline.nodes):
        if outline.tags[number] != TEXT:
            for name, text in node.attributes.items():
                if text and not text.isspace() and name != "d" and not text.startswith("data:"):
                    yield number, name, text, False
    for script in page.tree.css(embedded_json.SCRIPTS):
        for pointer, leaf in embedded_json.descendants(embedded_json.document(script)):
            if pointer and script.mem_id in outline.index and (text := embedded_json.leaf_text(leaf)):
                yield outline.index[script.mem_id], pointer, text, False


def _find_all(haystack: str, wanted: str) -> Iterator[int]:
    at = haystack.find(wanted) if wanted else -1
    while at >= 0:
        yield at
        at = haystack.find(wanted, at + 1)


def _is_cased(character: str) -> bool:
    return character.islower() or character.isupper()


@cache
def _folded_character(character: str) -> str:
    folded = unicodedata.normalize("NFKC", _LOOKALIKES.get(character, character)).lower()
    return folded if len(folded) == 1 else character


def _folded(text: str) -> str:
    """The text in lower case and with plain quotes and dashes. Each character stays one, so that offsets hold."""
    return text.translate({ord(character): _folded_character(character) for character in set(text)})


@once_per_page
def _index_of(page: Page) -> _TextIndex:
    return _TextIndex(texts_on(page))


@once_per_page
def _index_without_ruby(page: Page) -> _TextIndex:
    return _TextIndex(one for one in texts_on(page) if not one[1] and not _is_ruby(outline_of(page), one[0]))


def _is_ruby(outline: Outline, node: int) -> bool:
    return any(outline.tags[outline.up(node, steps)] in ("rt", "rp") for steps in (1, 2))


def cut_through(page: Page, occurrence: Occurrence) -> Literal["number", "word"] | None:
    """Whether an occurrence that was found by its text begins or ends in the middle of a number, or of a word."""
    return _index_of(page).cut_through(occurrence)


def occurrences_of(page: Page, value: Value) -> list[Occurrence]:
    """The value's occurrences in document order. A value with a locator that still holds has just that one."""
    if value.locator and (occurrence := occurrence_at(page, value.locator)):
        is_resolved = bool(occurrence.attribute) and squeezed(value.text) != occurrence.text
        return [occurrence._replace(link=is_resolved)]
    index = _index_of(page)
    if value.text not in index.found:
        wanted = squeezed(value.text)
        occurrences = index.search(index.text, wanted)
        if "://" in wanted and page.base_url:
            occurrences += index.links(page, value.text.strip())
        typed = _folded(unicodedata.normalize("NFC", wanted))
        occurrences = occurrences or index.search(index.folded, typed)
        occurrences = occurrences or index.search(index.folded, typed.strip(_EDGE_PUNCTUATION))
        occurrences = occurrences or _with_raised_cents(index, wanted) or _with_ruby(page, wanted)
        index.found[value.text] = sorted(occurrences, key=lambda occurrence: occurrence[:2])
    return index.found[value.text]


def _with_raised_cents(index: _TextIndex, wanted: str) -> list[Occurrence]:
    """The occurrences of an amount without its decimal mark, where the cents begin a text node of their own."""
    mark = CENTS.search(wanted)
    if mark is None:
        return []
    bare = wanted[: mark.start()] + wanted[mark.end() :]
    return [one for one in index.search(index.text, bare) if index.begins_text(one, mark.start())]


def _with_ruby(page: Page, wanted: str) -> list[Occurrence]:
    """The occurrences of a value with ruby readings above its characters. They include those readings."""
    outline = outline_of(page)
    if "rt" not in outline.tags:
        return []

    index, occurrences = _index_without_ruby(page), []
    for occurrence in index.search(index.text, wanted):
        later = (node for node in range(occurrence.last + 1, len(outline.tags)) if outline.tags[node] == TEXT)
        texts = [node for node in range(occurrence.first, occurrence.last + 1) if outline.tags[node] == TEXT]
        parts = [squeezed(outline.nodes[node].text_content or "") for node in texts]
        if occurrence.end == len(parts[-1]):
            for node in takewhile(partial(_is_ruby, outline), later):
                parts.append(squeezed(outline.nodes[node].text_content or ""))
                occurrence = occurrence._replace(last=node, end=len(parts[-1]))
        text = "".join(parts[:-1]) + parts[-1][: occurrence.end]
        occurrences.append(occurrence._replace(text=text[occurrence.start :]))
    return occurrences


def occurrence_at(page: Page, locator: Locator) -> Occurrence | None:
    """The occurrence that a locator names, or None if the locator no longer holds or has no text."""
    followed = _followed(page)
    if locator not in followed:
        followed[locator] = _follow(page, locator)
    return followed[locator]


_followed = once_per_page(lambda _: dict[Locator, Occurrence | None]())


def _follow(page: Page, locator: Locator) -> Occurrence | None:
    element, outline, text = locator.element(page), outline_of(page), squeezed(locator.quote)
    if element is None or element.mem_id not in outline.index or not text:
        return None
    source = text_of(page, element, locator.attribute)
    start = bisect_left(source.offsets, locator.span[0]) if locator.span else 0
    if locator.attribute:
        number = outline.index[element.mem_id]
        return Occurrence(number, start, number, start + len(text), locator.attribute, text, locator.span is None)
    nodes, offsets = source.pieces
    first, last = bisect_right(offsets, start) - 1, bisect_left(offsets, start + len(text)) - 1
    if not first <= last < len(nodes) or nodes[first].mem_id not in outline.index:
        return None
    begin, end = start - offsets[first], start + len(text) - offsets[last]
    whole = begin == 0 and start + len(text) == offsets[last + 1]
    first_node, last_node = (outline.index[nodes[at].mem_id] for at in (first, last))
    return Occurrence(first_node, begin, last_node, end, None, text, whole)


def text_before(page: Page, occurrence: Occurrence, node: int) -> str:
    """The text, without white space, from the start of `node` to an occurrence in it or after it."""
    outline = outline_of(page)
    if occurrence.attribute:
        return squeezed(source_text(outline.nodes[node], occurrence.attribute))[: occurrence.start]
    earlier = [
        outline.nodes[number].text_content or ""
        for number in range(node, occurrence.first)
        if outline.tags[number] == TEXT and outline.veils[number] == outline.veils[occurrence.first]
    ]
    return squeezed("".join(earlier)) + squeezed(outline.nodes[occurrence.first].text_content or "")[: occurrence.start]


def locator_of(page: Page, occurrence: Occurrence) -> Locator:
    outline = outline_of(page)
    node = outline.meeting(occurrence.first, occurrence.last)
    before = text_before(page, occurrence, node)
    return locate(page, outline.nodes[node], occurrence.text, before=before, attribute=occurrence.attribute)
