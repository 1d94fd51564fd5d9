"""Time zones after a time of day. dateparser takes any "-12:00" for one, and picks a meaning for any abbreviation."""

import re

_ABBREVIATIONS = {
    "-10:00": "HST", "-09:00": "AKST", "-08:00": "PST AKDT", "-07:00": "PDT MST", "-06:00": "MDT", "-05:00": "EST",
    "-04:00": "EDT", "-03:00": "BRT ART", "+00:00": "Z UT UTC GMT WET", "+01:00": "CET MEZ WEST WAT",
    "+02:00": "CEST MESZ EET SAST CAT", "+03:00": "EEST MSK EAT TRT", "+05:00": "PKT", "+07:00": "WIB ICT",
    "+08:00": "AWST HKT SGT PHT MYT", "+09:00": "JST KST", "+09:30": "ACST", "+10:00": "AEST", "+10:30": "ACDT",
    "+11:00": "AEDT", "+12:00": "NZST", "+13:00": "NZDT",
}  # fmt: skip
"""The abbreviations that have one meaning in common use. IST, CST, BST and ET have several."""
_OFFSETS = {name: offset for offset, names in _ABBREVIATIONS.items() for name in names.split()}

_HOURS = r"(?P<sign>[+-])(?P<hours>0?\d|1[0-4])(?::?(?P<minutes>00|30|45))?(?![\d:]| ?[ap]\.?m)"
_NAME_AFTER = r"(?: \([A-Z][A-Za-z ]+\))?"
_ZONES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?P<time>) ?\(?(?:UTC|GMT) ?{_HOURS}\)?{_NAME_AFTER}",
        rf"(?P<time>:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?) ?(?=\+\d\d){_HOURS}{_NAME_AFTER}",
        # A bare minus starts a range, except in the forms that programs write.
        rf"(?P<time>T\d\d:\d\d|:\d\d:\d\d(?:\.\d+)?|:\d\d(?: ?[AaPp][Mm])?(?= -\d{{4}}))"
        rf" ?(?=-\d\d){_HOURS}{_NAME_AFTER}",
        rf"(?P<time>:\d\d(?:\.\d+)?|\d ?[AaPp]\.?[Mm]\.?|Uhr|noon)"
        rf",? ?\(?(?P<name>(?i:{'|'.join(_OFFSETS)}))\b\)?(?![+/-])",
        rf"(?P<time>) (?P<name>{'|'.join(_OFFSETS)})(?= |$)",
    )
)


def split_off(text: str) -> tuple[str, str]:
    """The text without its zone, and the zone's offset as "+01:00". That is "" unless the zone is beyond doubt."""
    for match in filter(None, (pattern.search(text) for pattern in _ZONES)):
        if name := match.groupdict().get("name"):
            offset = _OFFSETS[name.upper()]
        else:
            offset = f"{match['sign']}{int(match['hours']):02}:{match['minutes'] or '00'}".replace("-00:00", "+00:00")
        return text[: match.end("time")] + text[match.end() :], offset
    return text, ""
