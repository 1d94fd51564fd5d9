"""The words by which a page without records says that its list is empty, or that something went wrong."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import reduce
from operator import and_

from learner.dataset.page.document import Page, once_per_page
from learner.dataset.page.text import text_pieces

_ZERO = re.compile(r"(?<![\d.,])0 [^\W\d]{3}")
_NOTHING = re.compile(
    r"(?i)\bno (?:\w+ ){0,2}(?:results?|match\w*|found|records?|items?|products?|data)\b"
    r"|no entries|nothing (?:was )?(?:found|match)|(?:did not|didn.t) (?:match|return|find)"
    r"|keine? (?:\w+ )?(?:treffer|ergebnis)"
    r"|aucune? r[ée]|ning[uú]n|sin resultados|nessun|nenhum|geen resultat|не найден|没有找到|見つかりません"
)
TROUBLE = re.compile(
    r"(?i)captcha|robot|are human|blocked|denied|forbidden|too many|rate.limit|unusual|try again|unavailable|quota"
    r"|maintenance|\berror|went wrong|timed out|expired|checking your|fehler|erreur|ошибка"
)
_FRAME = "nav, header, footer, aside"
_CONTEXT = 20
"""The characters on each side of a notice's words that tell it from another notice with the same words."""


def standing_notices(pages: Iterable[Page]) -> tuple[str, ...]:
    """The notices that all these pages show although they have records, such as an empty basket's "0 items"."""
    return tuple(reduce(and_, map(_notices_of_example, pages)).elements())


def says_nothing_found(page: Page, standing: Iterable[str]) -> bool:
    """Whether a page has a notice besides the standing ones. A count of zero beside an error is none."""
    lines = _lines_outside_frame(page)
    notices = _notices(lines) - Counter(standing)
    return any(map(_NOTHING.search, notices)) or (bool(notices) and not any(map(TROUBLE.search, lines)))


@once_per_page
def _notices_of_example(page: Page) -> Counter[str]:
    return _notices(_lines_outside_frame(page))


def _notices(lines: list[str]) -> Counter[str]:
    """The passages that read like "no results" or "0 results"."""
    found = (match for pattern in (_NOTHING, _ZERO) for line in lines for match in pattern.finditer(line))
    return Counter(match.string[max(match.start() - _CONTEXT, 0) : match.end() + _CONTEXT] for match in found)


def _lines_outside_frame(page: Page) -> list[str]:
    """The visible text, one block at a time, without the site's menus, header and footer."""
    in_frame = {node.mem_id for part in page.tree.css(_FRAME) for node in part.traverse(include_text=True)}
    lines = [""]
    for node, text in text_pieces(filter(None, [page.tree.body])):
        if node is None:
            lines.append("")
        elif node.mem_id not in in_frame:
            lines[-1] += text
    return [" ".join(words) for line in lines if (words := line.split())]
