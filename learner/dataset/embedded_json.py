"""JSON that a page carries in a script element: JSON-LD, or the state of a script-built page.

A value in it is addressed by a JSON Pointer, which stands wherever an attribute's name can: no name begins with "/".
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from typing import Any

from selectolax.lexbor import LexborNode

from learner.utilities.characters import HALF_A_CHARACTER

SCRIPTS = 'script[type="application/ld+json" i], script[type="application/json" i]'
_ESCAPED_HALF = re.compile(r"\\u[dD][89a-fA-F]")


def is_pointer(attribute: str | None) -> bool:
    return attribute is not None and attribute.startswith("/")


def document(script: LexborNode) -> Any:
    """The script's data with numbers as they are written, or None if it is not JSON."""
    return _parsed(script.text())


@lru_cache(maxsize=8)
def _parsed(text: str) -> Any:
    try:
        data = json.loads(text, strict=False, parse_float=str, parse_int=str)
        if _ESCAPED_HALF.search(text):  # sites cut texts short in the middle of an emoji, which no format can store
            return json.loads(HALF_A_CHARACTER.sub("\ufffd", json.dumps(data, ensure_ascii=False)))
        return data
    except (ValueError, RecursionError):
        return None


def step(pointer: str, key: str | int) -> str:
    return f"{pointer}/{str(key).replace('~', '~0').replace('/', '~1')}"


def trail(data: Any, pointer: str) -> list[tuple[Any, str]]:
    """Each container on the way to the pointer's value, with the key taken from it. Empty if it leads nowhere."""
    containers = []
    for part in pointer.split("/")[1:]:
        key = part.replace("~1", "/").replace("~0", "~")
        containers.append((data, key))
        if isinstance(data, dict) and key in data:
            data = data[key]
        elif isinstance(data, list) and key.isdecimal() and int(key) < len(data):
            data = data[int(key)]
        else:
            return []
    return containers


def text_at(script: LexborNode, pointer: str) -> str:
    for container, key in trail(document(script), pointer)[-1:]:
        return leaf_text(container[int(key)] if isinstance(container, list) else container[key])
    return ""


def leaf_text(leaf: Any) -> str:
    if isinstance(leaf, bool):
        return "true" if leaf else "false"
    return " ".join(unescape(leaf).split()) if isinstance(leaf, str) else ""


def descendants(data: Any) -> Iterator[tuple[str, Any]]:
    """Every value with its pointer, in the order of the text."""
    stack = [("", data)]
    while stack:
        pointer, data = stack.pop()
        yield pointer, data
        if isinstance(data, dict | list):
            children = data.items() if isinstance(data, dict) else enumerate(data)
            stack.extend(reversed([(step(pointer, key), child) for key, child in children]))
