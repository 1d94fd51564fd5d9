"""Searches in the bytes of whole pages with StringZilla, which is many times as fast at it as `bytes` and `re`."""

import stringzilla

_FOLDING = bytes.maketrans(b"\t\n\f\r", b"    ").lower()


def folded(text: bytes) -> bytes:
    """The text in ASCII lower case, with a space for each white space character. Offsets stay as they were."""
    result: bytes = stringzilla.translate(text, _FOLDING)
    return result


def offsets(text: bytes, *words: bytes) -> list[int]:
    """Where any of the words begins, in rising order."""
    found = []
    for word in words:
        at = -1
        while (at := stringzilla.find(text, word, at + 1)) >= 0:
            found.append(at)
    return sorted(found)
