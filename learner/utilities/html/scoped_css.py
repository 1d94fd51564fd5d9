"""Rewrites the CSS of a frame or a shadow tree so that, once that part is in the page, it applies only there."""

import re

_CHARSET = re.compile(r"@charset[^;]{0,40};")
_PIECE = re.compile(r"[^{};]++\{?")
_IN_SHADOW = (
    (re.compile(r":host\("), ":scope:is("),
    (re.compile(r":host(?![\w-])"), ":scope"),
    (re.compile(r"(?:\bslot)?::slotted\("), " slot > :is("),
)
_IN_FRAME = (
    (re.compile(r"(?<![\w.#:=\"'-])html(?![\w-])|:root\b"), ":is(:scope > *)"),
    (re.compile(r"(?<![\w.#:=\"'-])body(?![\w-])"), ":is(:scope > * > *)"),
    (re.compile(r"^(?=.*:scope)(\s*)(?=:is)", re.DOTALL), r"\1:scope "),
)


def part_mark(number: int) -> str:
    """The start of the `style` attribute that marks a part's element, as in a page that Chromium captured."""
    return f"--part:{number};"


def scoped(css: str, number: int, *, frame: bool) -> str:
    def selector(piece: re.Match[str]) -> str:
        text = piece[0]
        for pattern, replacement in (_IN_FRAME if frame else _IN_SHADOW) if text.endswith("{") else ():
            text = pattern.sub(replacement, text)
        return text

    rules = _PIECE.sub(selector, _CHARSET.sub("", css))
    return f'@scope ([style^="{part_mark(number)}"]) {{\n{rules}\n}}\n'
