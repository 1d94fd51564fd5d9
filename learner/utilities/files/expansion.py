"""The limit on how far an archive may unpack."""

from learner.errors import RollerError
from learner.utilities import limits


class Expansion:
    """The bytes unpacked from an archive. Nested archives share one count, as their ratios would multiply."""

    def __init__(self, name: str, size: int) -> None:
        self._name = name
        self._allowed = max(limits.HARMLESS_EXPANSION_BYTES, limits.MAX_EXPANSION * size)
        self._unpacked = 0

    @property
    def spent(self) -> bool:
        return self._unpacked > self._allowed

    def add(self, size: int) -> None:
        self._unpacked += size
        if self.spent:
            raise RollerError(
                f"{self._name} unpacks to {limits.megabytes(self._unpacked)} or more, which is over "
                f"{limits.MAX_EXPANSION} times its size: unpack it first."
            )
