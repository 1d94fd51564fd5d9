"""The way by which a live tab came to its page: an address, and the steps that were done there."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from annotator.labelling.gestures import same_field
from learner.dataset.browsing.steps import Step

_EARLIER = 20


class Trail(Struct, frozen=True, omit_defaults=True):
    """What was done in a tab and is not among the site's steps yet."""

    start: str = ""
    steps: tuple[Step, ...] = ()
    follows: Literal["", "sign_in", "steps"] = ""
    """Those of the site's steps that were done just before."""
    signs_in: bool = False
    """Whether a secret has been typed, and the site still asks for one."""
    earlier: tuple[str, ...] = ()
    """The addresses to go back to."""

    def after(self, steps: Iterable[Step]) -> "Trail":
        """With these steps too. To fill a field again is to correct it, and drops what was done with its old value."""
        done = self.steps
        for step in steps:
            at = next((number for number, one in enumerate(done) if same_field(one, step)), len(done))
            done = (*done[:at], step, *takewhile(lambda one: one.fill or one.choose, done[at + 1 :]))
        return replace(self, steps=done)

    def moved_to(self, url: str) -> "Trail":
        """An ordinary link needs no step: its page has an address."""
        return Trail(url, earlier=(*self.earlier, self.start)[-_EARLIER:])

    def back(self) -> "Trail":
        if self.steps or not self.earlier:
            return replace(self, steps=self.steps[:-1])
        return Trail(self.earlier[-1], earlier=self.earlier[:-1])
