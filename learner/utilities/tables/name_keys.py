"""The key by which two names, such as a column's header and a slot's name, count as the same."""

from unicodedata import normalize


def key_of(name: str) -> str:
    """The name without case, spacing and punctuation, and with accents spelt one way."""
    return "".join(filter(str.isalnum, normalize("NFC", name).casefold())) or name
