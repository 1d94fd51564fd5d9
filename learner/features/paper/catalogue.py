"""The open catalogue: Roller's own features and relations, and those that other packages add."""

from collections.abc import Sequence

from learner.errors import RollerError
from learner.features.paper.content import CONTENT
from learner.features.paper.markup import ATTRIBUTE, MARKUP, attribute, attribute_features
from learner.features.paper.protocol import Feature, Relation
from learner.features.paper.relations import RELATIONS
from learner.features.paper.rendering import RENDERING
from learner.features.paper.view import PageView
from learner.utilities.plugins import Registry

FEATURES: Registry[Feature | Relation] = Registry(
    "feature", "roller.features", {**MARKUP, **CONTENT, **RENDERING, **RELATIONS}
)


def feature(name: str) -> Feature:
    found = attribute(name[1:]) if name.startswith(ATTRIBUTE) else _entry(name)
    if isinstance(found, Relation):
        raise RollerError(f"{name!r} is a relation, not a feature of a node")
    return found


def relation(name: str) -> Relation:
    found = _entry(name)
    if not isinstance(found, Relation):
        raise RollerError(f"{name!r} is a feature of a node, not a relation")
    return found


def _entry(name: str) -> Feature | Relation:
    if name not in FEATURES:
        raise RollerError(f"there is no feature {name!r}; if it comes from another package, install that")
    return FEATURES[name]


def feature_names(views: Sequence[PageView]) -> list[str]:
    """The attributive features that all these pages have. Of two that do equally well, learners take the earlier."""
    rendered = all(view.rendering for view in views)
    names = [name for name in FEATURES if not isinstance(FEATURES[name], Relation)]
    return [*attribute_features(views), *(name for name in names if rendered or not feature(name).needs_browser)]


def relation_names() -> list[str]:
    return [name for name in FEATURES if isinstance(FEATURES[name], Relation)]
