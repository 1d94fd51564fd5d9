"""JSON that a page carries in a script element: JSON-LD, or the state that a script-built page starts from.

A value in it is addressed by a JSON Pointer, given in place of an attribute's name. No such name begins with "/".
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from itertools import islice
from typing import Any

from selectolax.lexbor import LexborNode

from learner.utilities.characters import HALF_A_CHARACTER

SCRIPTS = 'script:is([type*="json" i], :not([type]), [type*="javascript" i], [type="module"]):not([src])'
_MOST_VARIABLES = 40
_WRAPPING = re.compile(r"\A[\s/*]*<!\[CDATA\[")
_ASSIGNMENT = re.compile(
    r"""=\s*+(?:(?=(?:\[\s*+)?\{\s*+["'\w$])|JSON\.parse\(\s*(?P<quoted>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'))"""
)
_VARIABLE = re.compile(r"""([\w$]+)(?:["']\])?\s*\Z""")
_ESCAPED_HALF = re.compile(r"\\u[dD][89a-fA-F]")


def is_pointer(attribute: str | None) -> bool:
    return attribute is not None and attribute.startswith("/")


def document(script: LexborNode) -> Any:
    """The script's data with numbers as they are written, or None if it has none.

    For JavaScript, the data is an object with a key for each variable to which the script assigns a literal.
    """
    text = script.text()
    return _parsed(text) if "json" in (script.attributes.get("type") or "").lower() else _assigned(text)


@lru_cache(maxsize=8)
def _parsed(text: str) -> Any:
    try:
        return _loaded(text)
    except (ValueError, RecursionError):
        return _literal(_WRAPPING.sub("", text, count=1))


@lru_cache(maxsize=8)
def _assigned(program: str) -> dict[str, Any]:
    variables = {}
    for match in islice(_ASSIGNMENT.finditer(program), _MOST_VARIABLES):
        name = _VARIABLE.search(program[max(match.start() - 80, 0) : match.start()])
        if match["quoted"]:
            quoted = _literal(f"[{match['quoted']}]")
            data = _literal(quoted[0]) if quoted else None
        else:
            data = _literal(program[match.end() :])
        if name and data:
            variables[name[1]] = data
    return variables


def _literal(text: str) -> Any:
    """The object or array that a text begins with, as JavaScript reads it. Whatever follows it is ignored."""
    from chompjs import parse_js_object

    try:
        return parse_js_object(text, loader=_loaded)
    except (ValueError, RecursionError):
        return None


def _loaded(text: str) -> Any:
    data = json.loads(text, strict=False, parse_float=str, parse_int=str)
    if _ESCAPED_HALF.search(text):  # sites cut texts short in the middle of an emoji, which no format can store
        return json.loads(HALF_A_CHARACTER.sub("\ufffd", json.dumps(data, ensure_ascii=False)))
    return data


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
    return " ".join(unescape(leaf).split()) if isinstance(leaf, str) and leaf != "undefined" else ""


def descendants(data: Any) -> Iterator[tuple[str, Any]]:
    """Every value with its pointer, in the order of the text."""
    stack = [("", data)]
    while stack:
        pointer, data = stack.pop()
        yield pointer, data
        if isinstance(data, dict | list):
            children = data.items() if isinstance(data, dict) else enumerate(data)
            stack.extend(reversed([(step(pointer, key), child) for key, child in children]))
