"""Digests that tell whether a run that was done before would be the same run now."""

import sys
from functools import cache
from hashlib import sha256
from pathlib import Path

import msgspec

from learner.learners.factory import LEARNERS
from learner.validation.laboratory.variants import Variant

_PACKAGE = Path(__file__).parents[2]


def digest(*parts: object) -> str:
    return sha256(msgspec.msgpack.encode(parts)).hexdigest()


def code_digest(variant: Variant) -> str:
    """A digest of Roller's source and of the modules that define the variant, which someone may be editing."""
    from learner.learners.paper.base_learners import BASE_LEARNERS
    from learner.learners.paper.scoring import SCORERS

    parts: list[object] = [LEARNERS[variant.learner]]
    if variant.base_learner and variant.base_learner in BASE_LEARNERS:
        parts.append(BASE_LEARNERS[variant.base_learner])
    if variant.scorer and variant.scorer in SCORERS:
        parts.append(SCORERS[variant.scorer])
    files = (getattr(sys.modules.get(part.__module__), "__file__", None) for part in parts)
    return digest(_own_source(), [Path(file).read_bytes() for file in files if file and Path(file).is_file()])


@cache
def _own_source() -> str:
    return digest([path.read_bytes() for path in sorted(_PACKAGE.rglob("*")) if path.suffix in (".py", ".js")])
