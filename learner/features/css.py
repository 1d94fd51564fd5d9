"""Writes CSS selectors from text that came from a page or a rule file."""

import re

from learner.dataset.page.outline import ALIKE

_SPELLINGS = {plain: (plain, other) for other, plain in ALIKE.items()}
_UNSAFE_IN_NAME = re.compile(r"^-?\d|^-$|[^\w-]", re.ASCII)
_UNSAFE_IN_STRING = re.compile(r'["\\\x00-\x1f\x7f\ud800-\udfff]')


def _escaped(match: re.Match[str]) -> str:
    return "".join(f"\\{ord(character):x} " for character in match[0])


def name(text: str) -> str:
    return _UNSAFE_IN_NAME.sub(_escaped, text) or "\\fffd "


def string(text: str) -> str:
    return f'"{_UNSAFE_IN_STRING.sub(_escaped, text)}"'


def spellings(tag: str) -> tuple[str, ...]:
    """The tags that count as this one."""
    return _SPELLINGS.get(tag, (tag,))


def tag(text: str) -> str:
    return f":is({', '.join(_SPELLINGS[text])})" if text in _SPELLINGS else name(text)
