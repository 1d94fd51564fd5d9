"""When two names, such as a column's header and a slot's name, count as the same."""

from unicodedata import normalize


def key_of(name: str) -> str:
    """The same whatever the case, spacing and punctuation, and however accents are spelt."""
    return "".join(filter(str.isalnum, normalize("NFC", name).casefold())) or name
