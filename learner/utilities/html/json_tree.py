"""Writes a JSON document as an HTML tree, so that it can be shown, labelled and learnt like any other page.

Each value's element names the keys that lead to it, such as `itemprop="rows.code"`, which is what a rule then goes by.
"""

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

from learner.errors import RollerError
from learner.utilities.characters import HALF_A_CHARACTER

_LINK = re.compile(r"(?:https?://|/(?!/)|\?)\S+")
_HEAD = """<!doctype html><meta charset=utf-8><title>JSON</title><style>
body { font: 14px/1.6 ui-monospace, monospace; margin: 1em; color: #222; background: #fff }
dl, ol { margin: 0; padding: 0 } dl { display: grid; grid-template-columns: max-content 1fr; column-gap: 1em }
dt { color: #667 } dd { margin: 0; min-width: 0; overflow-wrap: anywhere }
li { margin: 0 0 .4em 2.5em; padding-left: .6em; border-left: 2px solid #dde } li::marker { color: #667 }
</style><body><main>"""


def json_as_html(text: str, name: str) -> str:
    """Numbers stay as they are written."""
    try:
        data = json.loads(text, strict=False, parse_float=str, parse_int=str, parse_constant=str)
        return HALF_A_CHARACTER.sub("\ufffd", _HEAD + "".join(_markup(data, "")))
    except ValueError as error:
        raise RollerError(f"{name} is JSON that is damaged or cut off ({error}).") from error
    except RecursionError as error:
        raise RollerError(f"{name} is JSON that is nested too deeply.") from error


def is_json_tree(html: str) -> bool:
    """Whether a page was made by `json_as_html`, so that a browser has nothing to add to it."""
    return html.startswith(_HEAD)


def _markup(data: Any, path: str, *, in_list: bool = False) -> Iterator[str]:
    if isinstance(data, list):
        yield "<ol>"
        for place, item in enumerate(data, 1):
            # A list in a list is a row, whose values are told apart by their places.
            yield from _member("li", item, f"{path}.{place}" if in_list else f"{path}[]", in_list=True)
        yield "</ol>"
    elif isinstance(data, dict) and _is_keyed_list(data):
        yield "<ol>"
        for key, item in data.items():
            yield from _member("li", {"(key)": key, **item}, f"{path}[]")
        yield "</ol>"
    elif isinstance(data, dict):
        yield "<dl>"
        for key, item in data.items():
            yield f"<dt>{escape(key)}:</dt>"
            yield from _member("dd", item, f"{path}.{key}" if path else key)
        yield "</dl>"
    elif data is not None:
        text = escape(json.dumps(data) if isinstance(data, bool) else data)
        yield f'<a href="{text}">{text}</a>' if _LINK.fullmatch(text) else text


def _member(tag: str, data: Any, path: str, *, in_list: bool = False) -> Iterator[str]:
    yield f'<{tag} itemprop="{escape("_".join(path.split()))}">'
    yield from _markup(data, path, in_list=in_list)
    yield f"</{tag}>"


def _is_keyed_list(data: dict[str, Any]) -> bool:
    """Whether an object holds records under their ids."""
    return all(isinstance(item, dict) and any(map(str.isdigit, key)) for key, item in data.items()) and bool(data)
