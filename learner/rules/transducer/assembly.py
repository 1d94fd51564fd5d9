"""Builds nested records from values as a transducer meets them."""

from learner.dataset.record import Record, SlotPath, Value


class Assembly:
    """The records of one run so far, with those that are still open to more values."""

    def __init__(self, shared: set[SlotPath]) -> None:
        self._shared = shared
        self._records: list[Record] = []
        self._open: list[Record] = []
        self._path: SlotPath = ()
        self._latest: dict[SlotPath, dict[str, Value]] = {}

    def keep(self, levels: int) -> None:
        """Closes all but so many of the open records."""
        while len(self._open) > levels:
            record = self._open.pop()
            for slot, value in self._latest.get(self._path[: len(self._open)], {}).items():
                record.values.setdefault(slot, [value])

    def add(self, slot: SlotPath, value: Value, *, many: bool) -> None:
        path, name = slot[:-1], slot[-1]
        common = next((at for at, step in enumerate(path) if self._path[at : at + 1] != (step,)), len(path))
        self.keep(common + 1)
        self._path = path
        while len(self._open) <= len(path):
            siblings = self._open[-1].nested.setdefault(path[len(self._open) - 1], []) if self._open else self._records
            siblings.append(Record({}, {}))
            self._open.append(siblings[-1])
        values = self._open[-1].values.setdefault(name, [])
        if many or not values:
            values.append(value)
        if slot in self._shared:
            self._latest.setdefault(path, {})[name] = value

    def records(self) -> list[Record]:
        self.keep(0)
        return self._records
