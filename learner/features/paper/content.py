"""Table 4(a): features of a node's text. The paper gives their names only, so the definitions are ours."""

import re

import numpy as np

from learner.features.paper.protocol import Attributive
from learner.features.paper.text_stream import TokenTest

_SYMBOL = r"[$¢-¥\u20a0-\u20c0＄￡￥]"
_UNIT = rf"(?:[A-Z]{{0,2}}{_SYMBOL}|USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|INR|円|元)"
_NUMBER = r"[-+−]?(?:\d++(?>[.,]\d++)*+|\.\d++)"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = (
    rf"\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d{{4}}年\d\d?月(?:\d\d?日)?|(?:[A-Z][a-z]{{2,8}},? )?"
    rf"(?:{_MONTH} {_DAY}(?:,? \d{{4}})?|{_DAY} {_MONTH}(?:,? \d{{4}})?|{_MONTH},? \d{{4}})"
)


_TOKEN_TESTS: dict[str, TokenTest] = {
    "any": lambda _: True,
    "number": lambda token: token.kind in ("number", "integer"),
    "integer": lambda token: token.kind == "integer",
    "parenthesis": lambda token: token.text in "()[]{}（）",
    "punctuation": lambda token: token.kind == "symbol",
    "alphanumeric": lambda token: token.kind not in ("symbol", "currency"),
    "lowercase": lambda token: token.text.islower(),
    "uppercase": lambda token: token.text.isupper(),
}


def _runs(kind: str, length: int = 1) -> Attributive:
    return Attributive(lambda view: view.text.count_runs(_TOKEN_TESTS[kind], length), numeric=True)


def _begins(kind: str) -> Attributive:
    return Attributive(lambda view: view.text.at_edge(_TOKEN_TESTS[kind], last=False))


def _ends(kind: str) -> Attributive:
    return Attributive(lambda view: view.text.at_edge(_TOKEN_TESTS[kind], last=True))


def _has(pattern: str) -> Attributive:
    return Attributive(lambda view: view.text.holds(re.compile(pattern)))


def _is(pattern: str) -> Attributive:
    return Attributive(lambda view: view.text.each(re.compile(pattern).fullmatch))


CONTENT = {
    "firstBigram": Attributive(lambda view: view.text.edge(2, last=False)),
    "firstToken": Attributive(lambda view: view.text.edge(1, last=False)),
    "lastBigram": Attributive(lambda view: view.text.edge(2, last=True)),
    "lastToken": Attributive(lambda view: view.text.edge(1, last=True)),
    "isCurrency": _is(rf"{_UNIT} ?{_NUMBER}|{_NUMBER} ?{_UNIT}"),
    "isDate": _is(_DATE),
    "isEmail": _is(r"[\w.+-]++@[\w-]++(?>\.[\w-]++)++"),
    "isISBN": _is(r"(?:ISBN(?:-1[03])?:? ?)?(?:97[89][- ]?)?(?:\d[- ]?){9}[\dXx]"),
    "isPhone": _is(r"\+?(?:[(). -]{0,3}\d){7,15}"),
    "isURL": _is(r"(?i)(?:(?:https?|ftp)://|www\.)\S+"),
    "isYear": _is(r"1\d{3}|20\d\d"),
    "isNumber": _is(_NUMBER),
    "isAlphaNum": _is(r"[^\W_]++(?> [^\W_]++)*+"),
    "isBlank": Attributive(lambda view: view.text.starts == view.text.stops),
    "isCapitalised": Attributive(lambda view: view.text.each(lambda text: text[:1].isupper())),
    "isLowerCase": Attributive(lambda view: view.text.each(str.islower)),
    "isUppercase": Attributive(lambda view: view.text.each(str.isupper)),
    "hasBlanks": Attributive(lambda view: view.text.count_characters(np.strings.isspace) > 0),
    "hasBracketedAlphaNum": _has(r"[(\[{（] ?[^\W_]++(?> [^\W_]++)*+ ?[)\]}）]"),
    "hasBracketedNumber": _has(rf"[(\[{{（] ?{_NUMBER} ?[)\]}}）]"),
    "hasCurrencySymbol": _has(_SYMBOL),
    "hasQuestionMark": _has(r"[?？¿]"),
    "beginsWithNumber": _begins("number"),
    "beginsWithParenthesis": _begins("parenthesis"),
    "beginsWithPunctuation": _begins("punctuation"),
    "endsWithNumber": _ends("number"),
    "endsWithParenthesis": _ends("parenthesis"),
    "endsWithPunctuation": _ends("punctuation"),
    "countOfTokens": _runs("any"),
    "countOfTrigrams": _runs("any", 3),
    "countOfAlphaNum": _runs("alphanumeric"),
    "countOfIntegers": _runs("integer"),
    "countOfLowercaseTokens": _runs("lowercase"),
    "countOfLowercaseBigrams": _runs("lowercase", 2),
    "countOfLowercaseTrigrams": _runs("lowercase", 3),
    "countOfUppercaseTokens": _runs("uppercase"),
    "countOfUppercaseBigrams": _runs("uppercase", 2),
    "countOfUppercaseTrigrams": _runs("uppercase", 3),
    "countOfBlanks": Attributive(lambda view: view.text.count_characters(np.strings.isspace), numeric=True),
    "countOfCapitals": Attributive(lambda view: view.text.count_characters(np.strings.isupper), numeric=True),
    "countOfDigits": Attributive(lambda view: view.text.count_characters(np.strings.isdigit), numeric=True),
    "countOfLetters": Attributive(lambda view: view.text.count_characters(np.strings.isalpha), numeric=True),
}
