"""The rule that the default learner makes."""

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
    """The rule for one template: its top level of records, and the class names that show if the site was rebuilt."""

    kind: ClassVar[str] = "slots"
    needs_browser: ClassVar[bool] = False

    top: Level
    build: Build

    def extract(self, page: Page) -> list[Record]:
        return [record for _, record in self.top.extract(Reading(page), None, named=self.build.made(page))]

    def explain(self) -> list[Explanation]:
        return list(explanations(self.top, ()))
