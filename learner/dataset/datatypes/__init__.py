"""Typed values. Babel, dateparser and price-parser are imported only when a value needs them."""

from learner.dataset.datatypes.conversion import Conversion, decide

__all__ = ["Conversion", "decide"]
