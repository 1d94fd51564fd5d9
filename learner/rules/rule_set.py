"""The rule set, which users call "the rule", and its templates."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from learner.dataset.ontology import Ontology
from learner.dataset.page.document import Page
from learner.dataset.record import Extraction, Record, SlotPath, Value
from learner.rules.norms import Norms
from learner.rules.placeholder_urls import without_copies
from learner.rules.profile import Profile
from learner.rules.rule import Rule

if TYPE_CHECKING:
    from learner.dataset.datatypes import Conversion
    from learner.rules.links import Links


@dataclass(frozen=True)
class Template:
    """One kind of page, such as a site's lists or its detail pages, with the rule for it."""

    name: str
    profile: Profile
    rule: Rule
    links: "Links | None" = None
    norms: Norms | None = None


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

    @property
    def needs_browser(self) -> bool:
        return any(template.rule.needs_browser for template in self.templates)

    def extract(self, page: Page) -> Extraction:
        templates = self.templates
        if len(templates) > 1:
            templates = tuple(sorted(templates, key=lambda template: -template.profile.likeness(page)))
        for template in templates:
            records = template.rule.extract(page)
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
