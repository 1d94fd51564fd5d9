"""The possible meanings of a text, and the error for a text that has none."""

from collections.abc import Mapping

Readings = Mapping[str | None, object]
"""The value under each convention that allows the text, or under None alone if the convention makes no difference."""


class NotConvertible(Exception):
    """A text has no sure value in its datatype, and stays text. The message tells the user why."""
