import re
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from learner.utilities.patricia import PatriciaTree, maximal_repeats

ALL = ["".join(letters) for length in range(6) for letters in product("ab", repeat=length)]


def test_the_expression_shares_prefixes():
    assert PatriciaTree(["abc", "abd", "ab"]).regex(str) == "ab(?:c|d)?"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab", max_size=4), min_size=1, max_size=6))
def test_the_expression_matches_just_what_was_added(strings):
    tree = PatriciaTree(strings)
    assert {word for word in ALL if re.fullmatch(tree.regex(str), word)} == set(strings)
    assert {word[::-1] for word in ALL if re.fullmatch(tree.regex(str, backwards=True), word)} == set(strings)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("ab", max_size=5), max_size=3))
def test_maximal_repeats_are_those_of_the_definition(strings):
    def occurrences(word):
        return [(row, at) for row, text in enumerate(strings) for at in range(len(text)) if text.startswith(word, at)]

    def maximal(word):
        longer = ["a" + word, "b" + word, word + "a", word + "b"]
        return len(occurrences(word)) > max(1, *(len(occurrences(one)) for one in longer))

    assert maximal_repeats(strings) == {tuple(word): occurrences(word) for word in ALL if word and maximal(word)}
