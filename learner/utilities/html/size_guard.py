"""Refuses a page that is too big, or whose tree would take too long or too much memory to build.

Counting tags clears nearly every page. A trial parse in another process decides on the rest.
"""

import re
from itertools import accumulate

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from stringzilla import bytesum, count, translate

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.byte_search import folded
from learner.utilities.html.tree_walks import upwards

_FEW_TAGS, _SOME_TAGS, _MANY_TAGS, _VERY_MANY = 2_000, 4_500, 12_000, 100_000
_MANY_OPTIONS = 3_000
_MANY_BYTES = 5 * limits.MEGABYTE
_STRETCH = 1 << 14
_ONE_FOR_A_TAG = bytes(byte == ord("<") for byte in range(256))
_FORMATTING = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_ATTRIBUTE = r"""[\s/]*+[^\s>=/]++(?>\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
# The parser compares each attribute with those before it, and copies a formatting element whenever it reopens one.
_HEAVY_TAG = rf"<(?i:{_FORMATTING})\s[^>]{{{_STRETCH}}}|<[a-zA-Z][^\s>/]*+(?:{_ATTRIBUTE}){{1000}}"


def check_size(size: int, name: str) -> None:
    if size > limits.MAX_PAGE_BYTES:
        raise RollerError(f"{name} is too big: a page may have up to {limits.megabytes(limits.MAX_PAGE_BYTES)}.")


def check_structure(html: str | bytes, name: str) -> None:
    html = html.encode(errors="ignore") if isinstance(html, str) else html
    if (tags := bytesum(translate(html, _ONE_FOR_A_TAG))) > limits.MAX_TAGS:
        raise RollerError(f"{name} has too many nodes: a page may have up to {limits.MAX_TAGS:,} tags.")
    needs_trial = len(html) > _MANY_BYTES or _has_heavy_tag(html) or (tags > _FEW_TAGS and _reopens_many(html, tags))
    # Two tags of a table can open four levels, hence half the limit.
    if not needs_trial and (tags > _MANY_TAGS or (tags > _SOME_TAGS and _most_open(html) > limits.MAX_DEPTH // 2)):
        # The parser looks through a menu's options for each one that it adds, and through all attribute names.
        needs_trial = count(html, b"=") > _VERY_MANY or count(folded(html), b"<option") > _MANY_OPTIONS
        deep = not needs_trial and _nests_deeper_than(html, limits.MAX_DEPTH // 2)
        if deep and _nests_deeper_than(html, limits.MAX_DEPTH):  # sooner than the trial would give up
            raise _too_deep(name)
        needs_trial = needs_trial or deep or tags > _VERY_MANY
    if not needs_trial:
        return

    from learner.utilities.html.trial_parse import tree_size

    if (size := tree_size(html, limits.PARSE_SECONDS, limits.PARSE_BYTES)) is None:
        allowance = f"{limits.PARSE_SECONDS} seconds and {limits.megabytes(limits.PARSE_BYTES)}"
        raise RollerError(f"{name} is too tangled: a page's tree may take {allowance} to build.")
    if size[0] > limits.MAX_ELEMENTS:
        raise RollerError(f"{name} has too many nodes: a page may have up to {limits.MAX_ELEMENTS:,} elements.")
    if size[1] > limits.MAX_DEPTH:
        raise _too_deep(name)


def _too_deep(name: str) -> RollerError:
    return RollerError(f"{name} is nested too deeply: a page may have up to {limits.MAX_DEPTH:,} levels.")


def _has_heavy_tag(html: bytes) -> bool:
    """Whether a tag is huge. It leaves a long stretch without another, so one look at each stretch finds it."""
    at = _STRETCH
    while at < len(html) - _STRETCH:
        following = html.find(b"<", at)
        if not 0 <= following < at + _STRETCH and re.compile(_HEAVY_TAG.encode()).match(html, html.rfind(b"<", 0, at)):
            return True
        at = max(at + _STRETCH, following) if following >= 0 else len(html)
    return False


def _reopens_many(html: bytes, tags: int) -> bool:
    """Whether formatting elements that are left open, and so reopened at every tag, could pass the element limit."""
    lower, most = folded(html), limits.MAX_ELEMENTS // tags
    # Of those without attributes, only three are reopened.
    if sum(count(lower, f"<{tag} ") for tag in _FORMATTING.split("|")) <= most:
        return False
    ends = re.findall(f"<(/?+)(?:{_FORMATTING})[ >]".encode(), lower)
    return max(accumulate(-1 if end else 1 for end in ends)) > most


def _most_open(html: bytes, step: int = 4096) -> int:
    """The greatest lead of start tags over end tags."""
    starts = range(0, len(html), step)
    leads: list[int] = [count(html, b"<", at, at + step) - 2 * count(html, b"</", at, at + step + 1) for at in starts]
    return max(accumulate(leads))


def _nests_deeper_than(html: bytes, limit: int) -> bool:
    """Parsing a deep page takes quadratic time, so this adds up what short pieces leave open, and checks a high sum."""
    depth = 0
    for piece in re.finditer(rb"(?><[^<]*+){1,2000}+", html):
        # A piece may start in the middle of a table, where each cell closes what the last one left open.
        depth += max(0, _depth_at_end(b"<table><td>" + piece[0]) - _depth_at_end(b"<table><td>"))
        if depth > limit and (depth := _depth_at_end(html[: piece.end()]) or depth) > limit:
            return True
    return False


def _depth_at_end(html: bytes) -> int:
    """How many elements are still open, or 0 if that is not known. The HTML may end in a comment or in raw text."""
    html += b"--></script></style></textarea><roller-probe>"
    probe = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS).css_first("roller-probe")
    return len(list(upwards(probe and probe.parent)))
