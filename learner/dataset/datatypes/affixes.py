"""Checks the words and signs around a number or a date, as some change its value.

Signs are refused unless they are known to be harmless. Words cannot all be known, so they pass only as the usual
wording of their slot, and never if they are among those that bound, negate or multiply a number.
"""

import re
import unicodedata

from learner.dataset.datatypes import currencies, locales
from learner.dataset.datatypes.readings import NotConvertible
from learner.dataset.datatypes.typesetting import RAISED

MINUS_SIGNS = "-−–‐‑‒﹣－˗➖"
BARE = "#"
"""The wording of a number that stands alone."""

_HARMLESS_SIGNS = frozenset(" #№:;.,/|·•()'\"′″“”«»&!%‰°²³★☆⭐♥❤：、。")
_DATE_SEPARATORS = frozenset(" .,;:/-|·•@'()[]、،°׳་॰")
_INEXACT = "a word beside it makes it a bound or an estimate"
_WORD = re.compile(r"[^\W\d_]+")


def _any_of(words: str, unspaced: str) -> re.Pattern[str]:
    """A pattern for whole `words`, and for `unspaced` ones anywhere, as some scripts put no space between words."""
    phrases = "|".join(word.replace("_", " ") for word in words.split())
    return re.compile(rf"(?<![^\W\d])(?:{phrases})(?![^\W\d])|{'|'.join(unspaced.split())}")


_ESTIMATE = _any_of(
    r"approx\w* circa roughly estimated? expected tb[acd] etwa ungefähr environ aprox\w* ongeveer około "
    r"около примерно приблизно",
    "约 約 左右 前後 程度 頃 ごろ",
)
_BOUND_BEFORE = _any_of(
    r"from start(?:s|ing) up_?to to under over above below than least most max(?:imum)? min(?:imum)? as_low_as "
    r"about around nearly almost est ca? before after by since until till between "
    r"ab bis über unter rund knapp mind(?:estens)? als seit vor nach dès partir jusqu plus_de moins_de près depuis "
    r"avant après desde hasta más_de menos_de cerca até mais_de da fino oltre vanaf tot från fra od do ok alkaen "
    r"mulai từ от до від более менее больше меньше свыше после с από من",
    "最大 最低 最高 至少 超过 近 低至 약 최대 최소",
)
_BOUND_AFTER = _any_of(
    r"(?:or|and|&)_(?:more|less|fewer|so|up|over|under|above|below|later|earlier) onwards? upwards? max(?:imum)? "
    r"minimum plus est ish half oder_mehr ou_plus et_plus o_más",
    "以上 以下 以内 未満 以降 から まで 起 多 余 餘 半 超 이상 이하 부터",
)
_BOUND_OF_DATE = _any_of(
    r"about around by from since until before after or tentative provisional gegen vers с до", "以降 から まで"
)
"""The words that bound a date. Some of those for numbers are also names of days and months."""
_NEGATION = _any_of(r"minus moins menos meno neg(?:ative)? cr dr debit loss deficit минус", "负 負 マイナス")
_MAGNITUDE = _any_of(
    r"hundreds? thousands? dozens? grand (?:m|b|tr)ill?[ijh]?[oaóõã][nroe]\w* bilhão milhão mil mille mila tausend "
    r"mill? bill? mn mln mio mrd mld mds? bn bln tn trn tsd tys tis lakhs? lacs? crores? rb ribu jt juta triệu tỷ "
    r"тыс\w* тис млн млрд трлн милли[оа][нр]\w* ألف مليون लाख करोड़?",
    "百 千 万 萬 億 亿 兆 ^천 ^만 ^억",
)
_LABEL = re.compile(r"^.* (?=\S+ ?:)")
_HYPHEN_IN_WORD = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")

_SIGN_BEFORE = re.compile(
    rf"(?:(?<![\w)%°{MINUS_SIGNS}])(?<![\d%] )(?P<minus>[{MINUS_SIGNS}])"
    r"|(?P<other>[<≤≥~≈▼▽↓△]|^ ?>) ?|(?P<bracket>\() ?)"
    r"(?:[A-Z]{0,3}[$€£¥₹] ?)?$|(?P<digits>\d[.,])$"
)
_SIGN_AFTER = re.compile(
    rf"(?P<digits>[.,]\d|[.,]?[{RAISED}]{{2}}(?![{RAISED}]))|(?P<other>[+{MINUS_SIGNS}](?= *$)| ?[½¼¾⅓⅔⅛])"
    r"|(?P<word>[kmb](?![\w/-])| ?[KMB](?![\w/.-])| ?[CD][Rr]\b)"
)


def of(before: str, after: str) -> str:
    """The wording of a number between two texts: "# review" for "1 review" and for "2 Reviews"."""
    return re.sub(r"(?<=\w{3})s\b", "", f"{before.strip()} # {after.strip()}".strip().casefold())


def trimmed(wording: str) -> str:
    """The wording less the punctuation that only ties it to a sentence."""
    return wording.lstrip(" :|·•").rstrip(" .,;:|·•!*†‡")


def check_number(before: str, after: str, languages: tuple[str, ...]) -> None:
    """Raises `NotConvertible` if the text on either side of a number may change what it is worth."""
    _check_signs(_HYPHEN_IN_WORD.sub("", f"{before} {after}"))
    if _multiplies(before, after, languages):
        raise NotConvertible("a word beside the number may multiply it")
    # In "Max speed: 120", the label names the value and does not bound it.
    before, after = _LABEL.sub("", before.casefold()), after.casefold()
    if _NEGATION.search(before) or _NEGATION.search(after.strip()):
        raise NotConvertible("a word beside the number may make it negative")
    if _BOUND_BEFORE.search(before) or _BOUND_AFTER.search(after) or _ESTIMATE.search(f"{before} {after}"):
        raise NotConvertible(_INEXACT)


def check_date(text: str) -> None:
    """Raises `NotConvertible` if a sign or a word makes the date a bound, an estimate or a part of a range."""
    if any(not one.isdecimal() and unicodedata.category(one)[0] not in "LM" for one in set(text) - _DATE_SEPARATORS):
        raise NotConvertible("a sign or a raised digit in it may change its meaning")
    if text.startswith("-") or text.endswith(("-", "/", "..")):
        raise NotConvertible("it may be one end of a range")
    if _BOUND_OF_DATE.search(text.casefold()) or _ESTIMATE.search(text.casefold()):
        raise NotConvertible(_INEXACT)


def signs_beside(before: str, after: str) -> set[str]:
    """The signs and words beside a value that would change a number, such as "-", "()", "k" and "million"."""
    signs = set()
    for match in filter(None, (_SIGN_BEFORE.search(before), _SIGN_AFTER.match(after))):
        if match.lastgroup != "bracket":
            signs.add({"minus": "-", "digits": "more digits"}.get(match.lastgroup or "", match[0].strip().casefold()))
        elif re.match(r" ?[%$€£¥₹]?(?:\)|$)", after):
            signs.add("()")
    if magnitude := _MAGNITUDE.match(after.lstrip().casefold()):
        signs.add(magnitude[0])
    return signs


def _check_signs(text: str) -> None:
    for character in text:
        category = unicodedata.category(character)
        if category[0] not in "LM" and category != "Sc" and character not in _HARMLESS_SIGNS:
            raise NotConvertible("a sign beside the number may change its value")


def _multiplies(before: str, after: str, languages: tuple[str, ...]) -> bool:
    words = _WORD.findall(f"{before} {after}")
    if any(_MAGNITUDE.search(word.casefold()) or currencies.is_scaled(word) for word in words):
        return True
    # A short word multiplies only right after the number or its currency: "5 k", "5 € M".
    following = re.match(r"[\s($€£¥]*([^\s.,/()$€£¥]*)", after.casefold())
    word = following[1] if following else ""
    scales = {"mm"}.union(*map(locales.magnitudes, languages))
    # Chinese, Japanese and Korean put no space between the magnitude and the unit.
    is_scale = word in scales or (word[:1] in scales and word[:1] > "\u2e80")
    return is_scale or bool(re.search(r"\b[kKmM] ?[$€£]$", before))
