"""The rule set, which users call "the rule", and its templates."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.dataset.record import Extraction, Record, SlotPath, Value
from learner.rules.norms import Norms
from learner.rules.placeholder_urls import without_copies
from learner.rules.profile import Profile
from learner.rules.rule import Rule

if TYPE_CHECKING:
    from learner.dataset.browsing.steps import Steps
    from learner.dataset.datatypes import Conversion
    from learner.rules.links import Links

Part = Literal["page", "dialog", "nested"]
"""What a template shows: a page of its own, the details that a click opens, or only a record's nested records."""


@dataclass(frozen=True)
class Template:
    """One kind of page, such as a site's lists or its detail pages, with the rule for it."""

    name: str
    profile: Profile
    rule: Rule
    links: "Links | None" = None
    norms: Norms | None = None
    part: Part = "page"

    @property
    def usual_slots(self) -> set[str]:
        """The top-level slots that its examples had."""
        return {one.slot[0] for one in self.norms.slots} if self.norms else set()

    @property
    def is_index(self) -> bool:
        """Whether its pages only lead to lists."""
        return bool(self.links and self.links.lists and not self.links.detail and not self.profile.usual)


@dataclass(frozen=True)
class RuleSet:
    """All that was learnt about a site: a rule for each template, the ontology, and how values convert."""

    learner: str
    ontology: Ontology
    templates: tuple[Template, ...]
    rendered: bool = False
    """Whether a browser ran the example pages' scripts, as it then should on pages that are loaded for the rule."""
    conversions: "dict[SlotPath, Conversion]" = field(default_factory=dict)
    language: str = ""
    """The language in which the example pages were asked for, as other pages then are. Empty for the default."""
    steps: "Steps | None" = None
    without_browser: tuple[str, ...] = ()
    """The templates and steps that gave the same without a browser as with one."""

    @property
    def needs_browser(self) -> bool:
        return any(template.rule.needs_browser for template in self.templates)

    def extract(self, page: Page, part: Part | None = None, *, is_detail: bool = False) -> Extraction:
        """`part` and `is_detail` say what the page is expected to be, where the link that led to it tells."""

        def rank(one: Template) -> tuple[float, ...]:
            is_unexpected = part not in (None, one.part)
            is_list = is_detail and bool(one.links and one.links.detail)  # a detail page may show cards like its own
            likeness = one.profile.likeness(page) - is_list / 4
            return is_unexpected, one.is_index, -likeness, one.part == "nested", one.part != "dialog"

        templates = self.templates if len(self.templates) == 1 else sorted(self.templates, key=rank)
        for template in templates:
            records = template.rule.extract(page)
            if template.part == "dialog" and part != "dialog" and len(records) != 1:
                continue
            if template.profile.fits(page, records):
                records = without_copies(records) if page.rendered else records
                name = template.name if len(templates) > 1 else None
                return Extraction(page.name, page.url, self.typed(records, page), template=name)
        return Extraction(page.name, page.url, fits=False)

    def template_of(self, extraction: Extraction) -> Template:
        """The template that a page fitted."""
        return next((one for one in self.templates if one.name == extraction.template), self.templates[0])

    def typed(self, records: list[Record], page: Page) -> list[Record]:
        def converted(slot: SlotPath, value: Value) -> Value:
            return self.conversions[slot].apply(value, page) if slot in self.conversions else value

        return [record.mapped(converted) for record in records] if self.conversions else records
