from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from learner.utilities.string_alignment import align, align_all

words = st.text("abc", max_size=8)


@cache
def longest_common(first, second):
    if not first or not second:
        return 0
    if first[0] == second[0]:
        return 1 + longest_common(first[1:], second[1:])
    return max(longest_common(first[1:], second), longest_common(first, second[1:]))


@settings(derandomize=True, deadline=None)
@given(words, words)
def test_two_strings_are_aligned_at_best(first, second):
    matched = [(i, j) for i, j in align(first, second) if i is not None and j is not None]
    assert all(first[i] == second[j] for i, j in matched)
    assert len(matched) == longest_common(first, second)


@settings(derandomize=True, deadline=None)
@given(st.lists(words, max_size=6))
def test_every_string_keeps_its_order_and_a_column_has_one_symbol(strings):
    columns = align_all(strings)
    for row, string in enumerate(strings):
        assert [column[row] for column in columns if row in column] == list(range(len(string)))
    assert all(len({strings[row][at] for row, at in column.items()}) == 1 for column in columns)


def test_an_optional_part_gets_one_column():
    strings = ["abde", "abde", "acd", "ace"]
    assert {2: 1, 3: 1} in align_all(strings)


def test_long_strings_lose_nothing():
    pairs = align("ab" * 200, "ab" * 150)
    assert [i for i, _ in pairs if i is not None] == list(range(400))
    assert [j for _, j in pairs if j is not None] == list(range(300))
