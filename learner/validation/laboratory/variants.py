"""The variants that a comparison runs, and how they are written on the command line."""

from collections.abc import Iterable
from itertools import product

from msgspec import Struct

from learner.errors import RollerError
from learner.learners.factory import LEARNERS, create_learner
from learner.learners.protocol import Options

PAPER_BASE_LEARNERS = ("conjunctive-rule", "decision-table", "jrip", "nnge", "part", "ridor")


class Variant(Struct, frozen=True, omit_defaults=True):
    """A learner, with its base learner and scorer if it has any."""

    learner: str
    base_learner: str | None = None
    scorer: str | None = None

    @property
    def name(self) -> str:
        return f"{self.learner}:{self.base_learner or ''}:{self.scorer or ''}".rstrip(":")

    @property
    def options(self) -> Options:
        return Options(self.base_learner, self.scorer)

    def check(self) -> None:
        try:
            create_learner(self.learner, self.options)
        except RollerError as error:
            raise RollerError(f"{self.name}: {error}") from error


def parse_variants(texts: Iterable[str]) -> list[Variant]:
    """The variants in texts of the form LEARNER[:BASE_LEARNER[:SCORER]].

    A part may be a list with commas, `all`, empty for the default, or `paper` for the paper's six or twelve.
    """
    from learner.learners.paper.base_learners import BASE_LEARNERS
    from learner.learners.paper.scoring import PAPER_SCORERS, SCORERS

    variants = []
    for text in texts:
        if text.count(":") > 2:
            raise RollerError(f"{text}: write a variant as LEARNER:BASE_LEARNER:SCORER")
        learners, base_learners, scorers = [*text.split(":"), "", ""][:3]
        for learner, base_learner, scorer in product(
            _names(learners, all=LEARNERS),
            _names(base_learners, all=BASE_LEARNERS, paper=PAPER_BASE_LEARNERS),
            _names(scorers, all=SCORERS, paper=PAPER_SCORERS),
        ):
            variants.append(Variant(learner, base_learner or None, scorer or None))
            variants[-1].check()
    return list(dict.fromkeys(variants))


def _names(part: str, **groups: Iterable[str]) -> list[str]:
    return [name for word in map(str.strip, part.split(",")) for name in groups.get(word, [word])]
