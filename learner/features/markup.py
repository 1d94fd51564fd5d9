"""Features of a node's markup: its tag, its attributes and its place among its siblings."""

import re
from collections.abc import Callable, Collection

from selectolax.lexbor import LexborNode

from learner.dataset.page.outline import ALIKE
from learner.dataset.page.text import TEXT
from learner.features.reading import Reading

_OWN_FEATURES = frozenset({"class", "id", "href", "src", "srcset", "d"})
_LINK_PART = re.compile(r"^(?:mailto|tel):|(?<![^/])(?<!//)[A-Za-z][\w.-]{0,24}[/?]|[?&][A-Za-z_]\w{0,15}=", re.ASCII)
_ID_STEM = re.compile(r"\D{3,}(?=\d)")
MOST_GRID_COLUMNS = 12
STATE = re.compile(
    r"(?:^|[-_])(?:odd|even|alt|show|in|first|last|active|selected|current|open|on|off|new|hover|is|has|red|green|positive"
    r"|negative|good|bad|high|low|up|down|one|two|three|four|five)(?:$|[-_\d])",
    re.IGNORECASE,
)
"""A class that says what state an element is in, and not what it is."""


def tag(node: LexborNode, _: Reading) -> Collection[str]:
    name = node.tag or ""
    return (ALIKE.get(name, name),)


def classes(node: LexborNode, _: Reading) -> Collection[str]:
    return (node.attributes.get("class") or "").split()


def all_classes(node: LexborNode, reading: Reading) -> Collection[str]:
    return (" ".join(classes(node, reading)),)


def identifier(node: LexborNode, _: Reading) -> Collection[str]:
    name = node.attributes.get("id")
    return (name,) if name else ()


def identifier_stem(node: LexborNode, _: Reading) -> Collection[str]:
    """The "post-" of "post-1234"."""
    stem = _ID_STEM.match(node.attributes.get("id") or "")
    return (stem[0],) if stem else ()


def attributes(node: LexborNode, _: Reading) -> Collection[str]:
    """Each attribute as "name" and, if its value is short, as "name=value"."""
    found = []
    for name, value in node.attributes.items():
        if "=" not in name and name not in ("class", "id"):
            found.append(name)
            if value and len(value) <= 60 and name not in _OWN_FEATURES:
                found.append(f"{name}={value}")
    return found


def attribute_test(wanted: str) -> Callable[[LexborNode, Reading], bool]:
    name, equals, value = wanted.partition("=")
    return lambda node, _: node.attributes.get(name) == value if equals else name in node.attributes


def link_test(part: str) -> Callable[[LexborNode, Reading], bool]:
    return lambda node, _: part in _link(node)


def _link(node: LexborNode) -> str:
    found = node.attributes
    return f"{found.get('href') or ''} {found.get('src') or ''}"


def link_parts(node: LexborNode, _: Reading) -> Collection[str]:
    """Folders and query keys in the node's link: the "author/" of "/author/12"."""
    return _LINK_PART.findall(_link(node).strip()[:200])[:8]


def position(node: LexborNode, reading: Reading) -> Collection[str]:
    """The node's place among the siblings with its tag: "1" is the first and "-1" the last."""
    memo = reading.memos["position"]
    if node.mem_id not in memo and node.parent is not None:
        by_tag: dict[str | None, list[int]] = {}
        for sibling in node.parent.iter(include_text=True):
            if sibling.tag != TEXT or (sibling.text_content or "").strip():
                by_tag.setdefault(sibling.tag, []).append(sibling.mem_id)
        for ids in by_tag.values():
            memo.update((one, (str(at + 1), str(at - len(ids)))) for at, one in enumerate(ids))
    places: Collection[str] = memo.get(node.mem_id, ())
    return places


def grid_column(node: LexborNode, reading: Reading) -> Collection[str]:
    """The node's column if the siblings with its tag were set in full rows, as in a CSS grid: "2 of 4"."""
    first, last = map(int, position(node, reading) or (1, -1))
    count = first - last - 1
    widths = range(2, min(count, MOST_GRID_COLUMNS) + 1)
    return [f"{(first - 1) % width + 1} of {width}" for width in widths if count % width == 0]


def own_text(node: LexborNode, _: Reading) -> Collection[str]:
    """Short texts that stand right in the element, such as "Sponsored"."""
    texts = ((child.text_content or "").strip() for child in node.iter(include_text=True))
    return [text for text in texts if 2 <= len(text) <= 30]


def record(node: LexborNode, reading: Reading) -> Collection[str]:
    return ("",) if node.mem_id in reading.records else ()
