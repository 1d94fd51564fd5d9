"""The similarity of two pages' markup."""

from selectolax.lexbor import LexborNode

from learner.dataset.page.document import Page, once_per_page


@once_per_page
def shape(page: Page) -> frozenset[str]:
    """The kinds of element in the page's body: each a tag, with its parent's tag and its first class."""
    return frozenset(map(_kind, page.tree.css("body *")))


def _kind(element: LexborNode) -> str:
    first_class = "".join((element.attrs.get("class") or "").split()[:1])
    return f"{element.parent and element.parent.tag}>{element.tag}.{first_class}"


def similarity(first: Page, second: Page) -> float:
    """The Jaccard index of their shapes."""
    ours, theirs = shape(first), shape(second)
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1.0
