import pytest

from learner import RollerError
from learner.validation.laboratory import Variant, parse_variants


def test_the_paper_has_72_variants():
    variants = parse_variants(["roller-paper:paper:paper", "roller-paper:jrip:kappa"])
    assert len(variants) == 72 and Variant("roller-paper", "ridor", "yules-q") in variants


def test_lists_and_defaults_keep_their_names():
    names = [variant.name for variant in parse_variants(["nlr, roller", "roller-paper::phi", "roller-paper:jrip,part"])]
    assert names == ["nlr", "roller", "roller-paper::phi", "roller-paper:jrip", "roller-paper:part"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("rolr", "no learner"), ("roller-paper:jrip:x", "no scorer"), ("nlr:jrip", "nlr:jrip: "), ("a:b:c:d", "write")],
)
def test_a_wrong_variant_is_named(text, cause):
    with pytest.raises(RollerError, match=cause):
        parse_variants([text])
