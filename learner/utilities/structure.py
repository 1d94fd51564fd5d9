"""Refuses a page whose tree would take too long or too much memory to build.

Every page passes through here, so cheap signs pick out the few that are in doubt, and a trial parse decides on those.
"""

import re
from itertools import accumulate

from learner.errors import RollerError
from learner.utilities import limits

_FEW_TAGS = 2_500
_MANY_TAGS = 12_000
_VERY_MANY = 100_000
_MANY_OPTIONS = 3_000
_MANY_BYTES = 5 * limits.MEGABYTE
_STRETCH = 1 << 14
_FORMATTING = r"(?i:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)"
_ATTRIBUTE = r"""[\s/]*+[^\s>=/]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
# The parser compares each attribute with those before it, and copies a formatting element whenever it reopens one.
_HEAVY_TAG = rf"<{_FORMATTING}\s[^>]{{{_STRETCH}}}|<[a-zA-Z][^\s>/]*+(?:{_ATTRIBUTE}){{1000}}"


def check_structure(html: str, name: str) -> None:
    doubtful = len(html) > _MANY_BYTES or _has_heavy_tag(html)
    # Counting costs a fifth of a parse, so samples come first; two, as one could be in step with repeated markup.
    if doubtful or any(html[::step].count("<") * step > _FEW_TAGS for step in (59, 61)):
        doubtful = _doubted_once_counted(html, name, doubtful) or doubtful
    if not doubtful:
        return

    from learner.utilities.trial_parse import measured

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
    empty = (at for at in range(_STRETCH, len(html) - _STRETCH, _STRETCH) if html.find("<", at, at + _STRETCH) < 0)
    return any(re.compile(_HEAVY_TAG).match(html, start) for start in {html.rfind("<", 0, at) for at in empty})


def _doubted_once_counted(html: str, name: str, doubtful: bool) -> bool:
    step = _STRETCH // 4
    counts = [(html.count("<", at, at + step), html.count("</", at, at + step + 1)) for at in range(0, len(html), step)]
    if (tags := sum(all_tags for all_tags, _ in counts)) > limits.MAX_TAGS:
        raise RollerError(f"{name} has too many nodes: a page may have up to {limits.MAX_TAGS:,} tags.")
    left_open = max(accumulate(all_tags - 2 * ends for all_tags, ends in counts))
    if left_open * tags > 2 * limits.MAX_ELEMENTS and _formatting_left_open(html) * tags > limits.MAX_ELEMENTS:
        return True
    if tags <= _MANY_TAGS and left_open <= limits.MAX_DEPTH // 3:  # two tags can open a table and three levels in it
        return False
    # The parser looks through a menu's options for each one that it adds, and through all attribute names.
    if doubtful or html.count("=") > _VERY_MANY or len(re.findall("<(?i:option)", html)) > _MANY_OPTIONS:
        return True

    from learner.utilities.nesting import nests_deeper_than

    if not nests_deeper_than(html, limits.MAX_DEPTH // 2):
        return tags > _VERY_MANY
    if nests_deeper_than(html, limits.MAX_DEPTH):  # sooner than the trial would give up
        raise _too_deep(name)
    return True


def _formatting_left_open(html: str) -> int:
    return max(accumulate((-1 if end else 1 for end in re.findall(rf"<(/?){_FORMATTING}[\s>]", html)), initial=0))


def _too_deep(name: str) -> RollerError:
    return RollerError(f"{name} is nested too deeply: a page may have up to {limits.MAX_DEPTH:,} levels.")
