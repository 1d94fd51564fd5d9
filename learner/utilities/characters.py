"""Characters that cannot be stored or shown as they are."""

import re

HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
"""A lone surrogate, which no encoding can store. A script, an escape or a file name that is not UTF-8 can make one."""
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    """The text with each lone surrogate as an escape."""
    return text.encode(errors="backslashreplace").decode()


def shortened(text: str) -> str:
    """The text cut to a length that suits a message."""
    return text if len(text) <= 60 else f"{text[:59]}…"
