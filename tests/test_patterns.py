"""In Python 3.11.2, which Debian 12 has, `(?:ab)*+` keeps the "a" of a round that fails. `(?>ab)*+` does not."""

import re
from pathlib import Path

from learner.utilities.tokeniser import text_tokeniser

ROOT = Path(__file__).parents[1]


def possessive_groups(line):
    """Where each begins."""
    opened = []
    for found in re.finditer(r"\\.|\[\^?(?:\\.|[^\]\\])*\]|\(|\)(?:[*+?]\+|\{[\d,]+\}\+)?", line):
        if found[0] == "(":
            opened.append(found.start())
        elif found[0][0] == ")" and opened and line.startswith("(?", start := opened.pop()) and len(found[0]) > 1:
            yield start


def test_a_number_does_not_take_the_comma_after_it():
    assert [token.text for token in text_tokeniser().tokenise("9, 1.5. 1,000")] == ["9", ",", "1.5", ".", "1,000"]


def test_every_possessive_group_is_atomic():
    sources = [
        path for kind in ("py", "xml") for top in ("learner", "annotator") for path in (ROOT / top).rglob(f"*.{kind}")
    ]
    lines = [line for path in sources for line in path.read_text("utf-8").splitlines()]
    groups = [line[start:] for line in lines for start in possessive_groups(line)]
    assert groups
    assert [group for group in groups if not group.startswith("(?>")] == []
