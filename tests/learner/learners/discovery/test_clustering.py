import random

import pytest

from learner.dataset.page.document import Page
from learner.learners.discovery.clustering import cluster, likeness, sketch
from learner.learners.discovery.similarity import similarity


def page(kinds):
    return Page("".join(f"<p class=k{kind}>text</p>" for kind in kinds))


@pytest.mark.parametrize("shared", [0, 20, 50, 80, 100])
def test_sketches_tell_how_alike_pages_are(shared):
    one, other = page(range(100)), page(range(100 - shared, 200 - shared))
    assert likeness(sketch(one), [sketch(other)]) == [pytest.approx(similarity(one, other), abs=0.12)]


@pytest.mark.parametrize("count", [1, 2, 9, 600])
def test_pages_with_a_common_frame_and_odd_parts_fall_into_their_templates(count):
    chance = random.Random(count)
    templates = [number % 3 for number in range(count)]
    pages = [page([*range(10), *chance.sample(range(100 * (one + 1), 100 * (one + 1) + 30), 27)]) for one in templates]
    assert cluster([sketch(one) for one in pages]) == templates


def test_empty_pages_are_one_template():
    assert cluster([sketch(Page("")), sketch(page(range(9))), sketch(Page("Only text"))]) == [0, 1, 0]
