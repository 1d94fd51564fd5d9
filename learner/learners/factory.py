"""Learners by name. Each is imported only when asked for."""

from pkgutil import resolve_name

from learner.errors import RollerError
from learner.learners.protocol import Learner, Options

DEFAULT = "roller"

LEARNERS = {
    "roller": "learner.learners.roller.learner:RollerLearner",
    "roller-paper": "learner.learners.paper.learner:PaperLearner",
}


def create_learner(name: str, options: Options) -> Learner:
    if name not in LEARNERS:
        raise RollerError(f"there is no learner {name!r}; choose from {', '.join(LEARNERS)}")
    learner: Learner = resolve_name(LEARNERS[name])(options)
    return learner
