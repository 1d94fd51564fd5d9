import pytest

from learner.utilities.tree_alignment import PEERS, Tree, TreeAligner


def tree(label, *children):
    return Tree(label, [Tree(child) if isinstance(child, str) else child for child in children])


def written(patterns):
    def one(pattern):
        if pattern.repeated:
            return f"({written(pattern.children)})" + ("*" if pattern.optional else "+")
        inside = f"[{written(pattern.children)}]" if pattern.children else ""
        return pattern.members[0][1].label + inside + "?" * pattern.optional

    return " ".join(map(one, patterns))


@pytest.mark.parametrize(
    ("trees", "pattern"),
    [
        ([tree("li", "a", "b", "c"), tree("li", "a", "c")], "li[a b? c]"),
        ([tree("p", "h", *"aaa"), tree("p", "h", "a"), tree("p", "h", *"aa")], "p[h (a)+]"),
        ([tree("dl", *"tdtdtd"), tree("dl", *"td"), tree("dl")], "dl[(t d)*]"),
        ([tree("tr", *"ddd"), tree("tr", *"ddd")], "tr[d d d]"),
        ([tree("li", tree("p", "a", "b")), tree("li", tree("p", "b"))], "li[p[a? b]]"),
    ],
)
def test_merging_finds_optional_and_repeated_parts(trees, pattern):
    assert written(TreeAligner().merge([[one] for one in trees])) == pattern


def test_likeness_ignores_how_often_a_child_repeats():
    aligner = TreeAligner()
    assert aligner.likeness(tree("ul", "li"), tree("ul", *["li"] * 9)) == 1
    assert aligner.likeness(tree("ul", "li"), tree("ol", "li")) == 0
    assert 0 < aligner.likeness(tree("div", "a", "b"), tree("div", "c")) < PEERS


def test_a_deep_tree_does_not_overflow_the_stack():
    first, second = tree("a"), tree("b")
    for _ in range(3000):
        first, second = tree("div", first), tree("div", second)
    (top,) = TreeAligner().merge([[first], [second]])
    assert len(list(top.walk())) == 3002
