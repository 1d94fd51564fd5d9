"""Things chosen by name: Roller's own, and those that installed packages offer through entry points."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pkgutil import resolve_name
from typing import Generic, TypeVar

from learner.errors import RollerError

T = TypeVar("T")


class Registry(Generic[T]):
    """The named things of one kind. `own` maps a name to the thing, or to "module:attribute" for a late import.

    Scanning the installed packages is slow, so it waits until a name is unknown or all names are listed. A package
    cannot replace one of Roller's own names.
    """

    def __init__(self, noun: str, group: str, own: Mapping[str, T | str]) -> None:
        self.noun, self.group, self._own = noun, group, own

    @cached_property
    def _offered(self) -> dict[str, str]:
        from importlib.metadata import entry_points

        points = sorted(entry_points(group=self.group), key=lambda point: point.name)
        return {point.name: f"{point.module}:{point.attr or ''}" for point in points if point.name not in self._own}

    def __contains__(self, name: object) -> bool:
        return name in self._own or name in self._offered

    def __iter__(self) -> Iterator[str]:
        return iter([*self._own, *self._offered])

    def __getitem__(self, name: str) -> T:
        if name not in self:
            raise RollerError(f"there is no {self.noun} {name!r}; choose from {', '.join(self)}")
        entry = self._own[name] if name in self._own else self._offered[name]
        if not isinstance(entry, str):
            return entry
        try:
            found: T = resolve_name(entry)
        except Exception as error:  # importing another package runs its code, which may raise anything
            raise RollerError(f"the {self.noun} {name!r} could not be loaded from {entry}: {error}") from error
        return found
