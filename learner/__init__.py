"""Learn extraction rules from examples, and run them.

    rule = learner.learn(learner.load_examples("examples.jsonl"))
    for record in rule.extract(learner.Page(html, url)).records:
        print(record.plain())

Each name is imported on first use, so that extracting does not pay for learning.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from learner.dataset.annotation import Annotation, Dataset, Example
    from learner.dataset.examples.loading import load_examples
    from learner.dataset.ontology import Ontology, RecordClass, Slot
    from learner.dataset.page.document import Page
    from learner.dataset.record import Extraction, Record, Value
    from learner.errors import RollerError
    from learner.learners.protocol import Options
    from learner.learners.training import learn
    from learner.progress import Monitor
    from learner.rules.rule_file import load_rule, save_rule
    from learner.rules.rule_set import RuleSet
    from learner.validation.cross_validation import cross_validate

__all__ = [
    "Annotation", "Dataset", "Example", "Extraction", "Monitor", "Ontology", "Options", "Page", "Record", "RecordClass",
    "RollerError", "RuleSet", "Slot", "Value", "cross_validate", "learn", "load_examples", "load_rule", "save_rule",
]  # fmt: skip

_MODULES = {
    "dataset.annotation": ("Annotation", "Dataset", "Example"),
    "dataset.examples.loading": ("load_examples",),
    "dataset.ontology": ("Ontology", "RecordClass", "Slot"),
    "dataset.page.document": ("Page",),
    "dataset.record": ("Extraction", "Record", "Value"),
    "errors": ("RollerError",),
    "learners.protocol": ("Options",),
    "progress": ("Monitor",),
    "learners.training": ("learn",),
    "rules.rule_file": ("load_rule", "save_rule"),
    "rules.rule_set": ("RuleSet",),
    "validation.cross_validation": ("cross_validate",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"learner.{module}"), name)
        raise AttributeError(f"module 'learner' has no attribute {name!r}")
