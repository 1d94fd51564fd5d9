"""The rule for one template."""

from typing import ClassVar

from msgspec import Struct

from learner.dataset.page.document import Page
from learner.dataset.record import Record
from learner.features.reading import Reading
from learner.rules.profile import Build
from learner.rules.rule import Explanation
from learner.rules.slots.level import Level
from learner.rules.slots.wording import explanations


class SlotsRule(Struct, frozen=True, forbid_unknown_fields=True):
    kind: ClassVar[str] = "slots"

    top: Level
    build: Build

    @property
    def needs_browser(self) -> bool:
        return False

    def extract(self, page: Page) -> list[Record]:
        return [record for _, record in self.top.extract(Reading(page), None, named=self.build.made(page))]

    def explain(self) -> list[Explanation]:
        return list(explanations(self.top, ()))
