from dataclasses import replace

import pytest

from learner import Annotation, Example, Page, RollerError
from learner.validation.laboratory import Protocol
from learner.validation.laboratory.splits import splits_of
from tests.laboratory_cases import dataset, example, shop


def test_ten_splits_learn_from_six_pages_and_score_the_rest():
    splits = splits_of(shop(10), Protocol())
    assert len(splits) == 10 and len(set(splits)) > 5
    for split in splits:
        assert len(split.training) == 6
        assert sorted(split.training + split.testing) == list(range(10))


def test_the_seed_decides_and_more_splits_keep_the_earlier_ones():
    assert splits_of(shop(), Protocol(splits=3)) == splits_of(shop(), Protocol())[:3]
    assert splits_of(shop(), Protocol(seed=1)) != splits_of(shop(), Protocol())


def test_copies_and_partly_labelled_pages_are_on_neither_side():
    first = example(0)
    examples = [
        *map(example, range(3)),
        first,
        replace(first, page=Page(first.page.html + "<!-- later -->")),
        example(3, complete=False),
        Example(first.page),
        Example(example(4).page),
    ]
    for split in splits_of(dataset(examples), Protocol(2)):
        assert sorted(split.training + split.testing) == [0, 1, 2]
        assert split.unlabelled == (7,)


def test_both_sides_have_records():
    empty = [Example(Page(f"<p>Nothing {number}"), Annotation()) for number in range(8)]
    for split in splits_of(dataset([example(0), example(1), *empty]), Protocol(1, 30)):
        assert split.training[0] + split.testing[0] == 1
    with pytest.raises(RollerError, match="must have records"):
        splits_of(dataset([example(0), *empty]), Protocol())


def test_too_few_pages_are_refused_with_what_would_do():
    with pytest.raises(RollerError, match=r"at least 7 different complete pages, and there are 6.*at most 5"):
        splits_of(shop(6), Protocol())
