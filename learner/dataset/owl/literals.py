"""A slot's values as literals that its property's range allows."""

import re
from datetime import date
from decimal import Decimal
from html import escape
from math import inf
from typing import Any

from pyoxigraph import Literal, NamedNode

from learner.dataset.ontology import Datatype, Slot
from learner.dataset.owl.namespaces import RDF, XSD
from learner.dataset.owl.syntax import literal, valid_iri
from learner.dataset.record import Value
from learner.errors import RollerError

STRING = XSD + "string"
_USUAL: dict[Datatype, str] = {
    "text": STRING,
    "integer": XSD + "integer",
    "decimal": XSD + "decimal",
    "price": XSD + "decimal",
    "date": XSD + "dateTime",  # xsd:date is not in OWL 2's datatype map
    "datetime": XSD + "dateTime",
    "boolean": XSD + "boolean",
    "url": XSD + "anyURI",
}

_BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}
INTEGERS: dict[str, tuple[float, float]] = {
    "integer": (-inf, inf),
    "positiveInteger": (1, inf),
    "nonNegativeInteger": (0, inf),
    "negativeInteger": (-inf, -1),
    "nonPositiveInteger": (-inf, 0),
    **{name: (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for name, bits in _BITS.items()},
    **{f"unsigned{name.title()}": (0, 2**bits - 1) for name, bits in _BITS.items()},
}
"""XML Schema's whole numbers, with their bounds."""
_OTHERS_BUILT_IN = (
    "decimal", "float", "double", "boolean", "dateTime", "dateTimeStamp", "anyURI", "hexBinary", "base64Binary",
    "string", "normalizedString", "token", "language", "Name", "NCName", "NMTOKEN",
)  # fmt: skip
BUILT_IN = frozenset(XSD + name for name in (*INTEGERS, *_OTHERS_BUILT_IN))
"""XML Schema's datatypes that are in OWL 2's datatype map."""

_DAY, _ZONE = r"(?P<day>\d{4}-\d\d-\d\d)", r"(Z|[+-](0\d|1[0-3]):[0-5]\d|[+-]14:00)"
_TIME, _MONTH = r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?", r"(0[1-9]|1[0-2])"
_DECIMAL = r"[+-]?(\d+(\.\d*)?|\.\d+)"
_MONTHS, _DAYS = r"(\d+Y)?(\d+M)?", r"(\d+D)?(T(?=\d)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?"
_FORMS = {
    "decimal": _DECIMAL,
    **dict.fromkeys(("float", "double"), _DECIMAL + r"([eE][+-]?\d+)?"),
    "boolean": "true|false|0|1",
    "date": f"{_DAY}{_ZONE}?",
    "dateTime": f"{_DAY}T{_TIME}{_ZONE}?",
    "dateTimeStamp": f"{_DAY}T{_TIME}{_ZONE}",
    "time": f"{_TIME}{_ZONE}?",
    "gYear": r"\d{4}",
    "gYearMonth": r"\d{4}-" + _MONTH,
    "gMonth": "--" + _MONTH,
    "gMonthDay": r"--(?!02-3|0[469]-31|11-31)" + _MONTH + r"-(0[1-9]|[12]\d|3[01])",
    "gDay": r"---(0[1-9]|[12]\d|3[01])",
    "duration": f"-?P(?=.){_MONTHS}{_DAYS}",
    "yearMonthDuration": f"-?P(?=.){_MONTHS}",
    "dayTimeDuration": f"-?P(?=.){_DAYS}",
    "anyURI": ".*",
    "language": "[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*",
    "NMTOKEN": r"[\w.:-]+",
    "Name": r"[A-Za-z_:][\w.:-]*",
    "NCName": r"[A-Za-z_][\w.-]*",
    "hexBinary": "([0-9a-fA-F]{2})*",
    "base64Binary": "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?",
}
_DATE_PARTS = {"date": 10, "gYearMonth": 7, "gYear": 4}
"""How many characters of an ISO date each of these datatypes takes."""


def range_of(slot: Slot) -> NamedNode:
    if iri := valid_iri(slot.range or _USUAL[slot.datatype]):
        return iri
    raise RollerError(f"{slot.name}: the range {slot.range!r} is not an IRI such as {XSD}float")


def literal_of(value: Value, slot: Slot) -> Literal | None:
    """The value as a literal. None if its text did not convert, or the slot's range has no such value."""
    datatype = range_of(slot)
    name = datatype.value.removeprefix(XSD).removeprefix(RDF)
    if name == "string":
        return literal(value.text)
    if name in ("normalizedString", "token"):
        return literal(" ".join(value.text.split()), datatype)
    if name == "langString":
        return Literal(literal(value.text).value, language="und")
    if name in ("HTML", "XMLLiteral"):
        return literal(escape(value.text, quote=False), datatype)
    if slot.datatype != "text" and value.typed is None:
        return None
    text = value.text if slot.datatype == "text" else _lexical(value.typed, slot.datatype, name)
    return literal(text, datatype) if not slot.range or _allowed(text, name) else None


def _lexical(typed: Any, datatype: Datatype, range_name: str) -> str:
    if datatype in ("decimal", "price"):
        digits = format(Decimal(str(typed["amount"] if datatype == "price" else typed)), "f")
        return re.sub(r"\.0+$", "", digits) if range_name in INTEGERS else digits
    if datatype == "boolean":
        return "true" if typed else "false"
    if datatype in ("date", "datetime"):
        return str(typed if "T" in typed else f"{typed}T00:00:00")[: _DATE_PARTS.get(range_name)]
    return str(typed)


def _allowed(text: str, range_name: str) -> bool:
    if range_name in INTEGERS:
        least, most = INTEGERS[range_name]
        return bool(re.fullmatch(r"[+-]?[0-9]{1,200}", text)) and least <= int(text) <= most
    if range_name not in _FORMS or not (match := re.fullmatch(_FORMS[range_name], text, re.ASCII)):
        return False
    try:
        return "day" not in match.groupdict() or bool(date.fromisoformat(match["day"]))
    except ValueError:
        return False
