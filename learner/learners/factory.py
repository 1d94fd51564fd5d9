"""Learners by name: Roller's own, and those that packages offer under `roller.learners`. Each is imported on use."""

from learner.learners.protocol import Learner, Options
from learner.utilities.plugins import Registry

DEFAULT = "roller"

OWN = {
    "roller": "learner.learners.roller.learner:RollerLearner",
    "roller-paper": "learner.learners.paper.learner:PaperLearner",
    "nlr": "learner.learners.transducers.nlr:NlrLearner",
    "softmealy": "learner.learners.transducers.softmealy:SoftMealyLearner",
    "fivatech": "learner.learners.transducers.fivatech:FiVaTechLearner",
    "iepad": "learner.learners.transducers.iepad:IepadLearner",
}

LEARNERS: Registry[type[Learner]] = Registry("learner", "roller.learners", OWN)


def create_learner(name: str, options: Options) -> Learner:
    return LEARNERS[name](options)
