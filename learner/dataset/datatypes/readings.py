"""What a text could mean."""

from collections.abc import Mapping

Readings = Mapping[str | None, object]
"""The value under each convention that allows the text, or under None alone if the convention makes no difference."""


class NotConvertible(Exception):
    """The text stays text. The message says why, for the user."""
