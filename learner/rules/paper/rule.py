"""The rule that `roller-paper` learns."""

from typing import ClassVar

from msgspec import Struct

from learner.dataset.page.document import Page
from learner.dataset.page.text import reader_text
from learner.dataset.record import FoundAt, Record, Value
from learner.errors import RollerError
from learner.features.paper.rendering import body_style, rendering_of
from learner.features.paper.view import PageView
from learner.rules.columns import ColumnCheck, without_misplaced
from learner.rules.paper.assembly import ClassifiedNode, Field, RecordLevel
from learner.rules.paper.classifier import Classifier
from learner.rules.rule import Clause, Explanation

_GROUPINGS = {
    "one": "All the values make one record.",
    "node": "A record is a node that meets one of these lines, with the values inside it.",
    "run": "A record ends where its slots start over.",
}


class PaperRule(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A classifier that gives nodes their slots, and the grouping of those nodes into records."""

    kind: ClassVar[str] = "paper"

    classifier: Classifier
    records: RecordLevel
    body_styles: tuple[str, ...] = ()
    """The `body_style` of the example pages, if they came with a rendering of their own and the rule tests it."""
    columns: tuple[ColumnCheck, ...] = ()

    def __post_init__(self) -> None:
        labels = list(self.records.labels())
        if len(set(labels)) < len(labels):
            raise ValueError("two slots have the same label")
        if unknown := {line.slot for line in self.classifier.model.lines if line.slot is not None} - set(labels):
            raise ValueError(f"a line gives the slot {min(unknown)!r}, which the records do not have")

    @property
    def needs_browser(self) -> bool:
        return self.classifier.needs_browser

    def extract(self, page: Page) -> list[Record]:
        try:
            view = PageView(page, rendering_of(page) if self.needs_browser else None)
            self._check_styles(view)
            classified = self.classifier.classify(view)
        except RollerError as error:
            raise RollerError(f"{page.name}: the rule cannot be run: {error}") from error
        texts = {part.label for _, part in self.records.walk() if isinstance(part, Field)}
        found = []
        for number, line_number in classified.items():
            node, line = view.outline.nodes[number], self.classifier.model.lines[line_number]
            if line.slot not in texts:
                found.append(ClassifiedNode(number, line.slot or "", None))
            elif text := reader_text(node):
                value = Value(text, line.confidence, f"line {line_number + 1}", FoundAt(node, None, "", text))
                found.append(ClassifiedNode(number, line.slot or "", value))
        return without_misplaced(self.records.assemble(view.outline, found), self.columns, page)

    def _check_styles(self, view: PageView) -> None:
        """Refuses a page that lacks its style sheets, as other nodes then lie where the rule looks for its values."""
        bare = self.body_styles and not view.page.rendering and view.page.tree.css_first("link[rel~=stylesheet i]")
        if bare and body_style(view) not in self.body_styles:
            raise RollerError("it tests how a page looks, and this one lacks its style sheets; give the page's address")

    def explain(self) -> list[Explanation]:
        explanations = []
        for path, part in self.records.walk():
            clauses = [Clause("grouping", _GROUPINGS[part.grouping])] if isinstance(part, RecordLevel) else []
            clauses += self._clauses(part.label) if part.label is not None else []
            if not path:
                clauses += self._clauses(None)
            nothing = Clause("none", "No line gives this slot, so it stays empty.")
            explanations.append(Explanation(path, tuple(clauses) or (nothing,)))
        return explanations

    def _clauses(self, label: str | None) -> list[Clause]:
        model, names, clauses = self.classifier.model, self.classifier.names, []
        for number, line in enumerate(model.lines):
            if line.slot == label:
                record = f"right on {line.right} of {line.covered} example nodes"
                if label is None:
                    sentence = "A node that meets this, and no earlier line, is passed over."
                elif line.trusted:
                    sentence = f"A node that meets this, and no earlier line; {record}."
                else:
                    sentence = f"Extracts nothing, as it was {record}."
                clauses.append(Clause(f"line {number + 1}", sentence, model.describe(number, names)))
        return clauses
