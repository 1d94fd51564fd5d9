"""Refuses a page whose tree would take too long or too much memory to build.

Every page passes through here, so cheap signs pick out the few that are in doubt, and a trial parse decides on those.
"""

import re
from itertools import accumulate

from learner.errors import RollerError
from learner.utilities import limits

_FEW_TAGS = 2_000
_SOME_TAGS = 4_500
_MANY_TAGS = 12_000
_VERY_MANY = 100_000
_MANY_OPTIONS = 3_000
_MANY_BYTES = 5 * limits.MEGABYTE
_STRETCH = 1 << 14
_FORMATTING = r"(?i:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)"
_STARTS_SO = r"(?=[bcefinstuBCEFINSTU][\s>imotIMOT])"
"""Passes over most other tags far sooner than a search that ignores case does."""
_WITH_ATTRIBUTES = rf"<{_STARTS_SO}{_FORMATTING}\s"
_START_OR_END = rf"<(/?+){_STARTS_SO}{_FORMATTING}[\s>]"
_ATTRIBUTE = r"""[\s/]*+[^\s>=/]++(?>\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
# The parser compares each attribute with those before it, and copies a formatting element whenever it reopens one.
_HEAVY_TAG = rf"<{_FORMATTING}\s[^>]{{{_STRETCH}}}|<[a-zA-Z][^\s>/]*+(?:{_ATTRIBUTE}){{1000}}"


def check_structure(html: str, name: str) -> None:
    doubtful = len(html) > _MANY_BYTES or _has_heavy_tag(html)
    # Counting costs a fifth of a parse, so samples come first; two, as one could be in step with repeated markup.
    tags = max(html[::step].count("<") * step for step in (59, 61))
    if tags > _FEW_TAGS and len(html) <= _MANY_BYTES:
        doubtful = doubtful or _may_leave_open(html, limits.MAX_ELEMENTS // tags)
    if doubtful or tags > _SOME_TAGS:
        doubtful = _doubted_once_counted(html, name, doubtful) or doubtful
    if not doubtful:
        return

    from learner.utilities.html.trial_parse import measured

    if (size := measured(html, limits.PARSE_SECONDS, limits.PARSE_BYTES)) is None:
        raise RollerError(
            f"{name} is too tangled: a page's tree may take {limits.PARSE_SECONDS} seconds "
            f"and {limits.megabytes(limits.PARSE_BYTES)} to build."
        )
    if size[0] > limits.MAX_ELEMENTS:
        raise RollerError(f"{name} has too many nodes: a page may have up to {limits.MAX_ELEMENTS:,} elements.")
    if size[1] > limits.MAX_DEPTH:
        raise _too_deep(name)


def _has_heavy_tag(html: str) -> bool:
    """Such a tag leaves a long stretch without another, and a jump from stretch to stretch finds those at no cost."""
    at = _STRETCH
    while at < len(html) - _STRETCH:
        following = html.find("<", at)
        if not 0 <= following < at + _STRETCH and re.compile(_HEAVY_TAG).match(html, html.rfind("<", 0, at)):
            return True
        at = max(at + _STRETCH, following) if following >= 0 else len(html)
    return False


def _doubted_once_counted(html: str, name: str, doubtful: bool) -> bool:
    step = _STRETCH // 4
    counts = [(html.count("<", at, at + step), html.count("</", at, at + step + 1)) for at in range(0, len(html), step)]
    if (tags := sum(all_tags for all_tags, _ in counts)) > limits.MAX_TAGS:
        raise RollerError(f"{name} has too many nodes: a page may have up to {limits.MAX_TAGS:,} tags.")
    left_open = max(accumulate(all_tags - 2 * ends for all_tags, ends in counts))
    if tags <= _MANY_TAGS and left_open <= limits.MAX_DEPTH // 2:  # a table's two tags can open four levels
        return False
    # The parser looks through a menu's options for each one that it adds, and through all attribute names.
    if doubtful or html.count("=") > _VERY_MANY or len(re.findall("<(?i:option)", html)) > _MANY_OPTIONS:
        return True

    from learner.utilities.html.nesting import nests_deeper_than

    if not nests_deeper_than(html, limits.MAX_DEPTH // 2):
        return tags > _VERY_MANY
    if nests_deeper_than(html, limits.MAX_DEPTH):  # sooner than the trial would give up
        raise _too_deep(name)
    return True


def _may_leave_open(html: str, most: int) -> bool:
    """Whether more formatting elements than that may be open at once. Of equal ones the parser reopens only three."""
    if len(re.findall(_WITH_ATTRIBUTES, html)) <= most:
        return False
    return max(accumulate(-1 if end else 1 for end in re.findall(_START_OR_END, html)), default=0) > most


def _too_deep(name: str) -> RollerError:
    return RollerError(f"{name} is nested too deeply: a page may have up to {limits.MAX_DEPTH:,} levels.")


def check_size(size: int, name: str) -> None:
    if size > limits.MAX_PAGE_BYTES:
        raise RollerError(f"{name} is too big: a page may have up to {limits.megabytes(limits.MAX_PAGE_BYTES)}.")
