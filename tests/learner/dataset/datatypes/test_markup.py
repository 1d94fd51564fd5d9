"""Typed values on a page: each is right, or stays text and is flagged."""

import random
from decimal import Decimal

import msgspec
import pytest

from learner.dataset.datatypes import Conversion, decide
from learner.dataset.page.document import Page
from learner.dataset.page.text import reader_text
from learner.dataset.record import FoundAt, Value


def cells(*htmls, lang="en-US"):
    """Each cell's value with its page. The value is the cell's `output` element, or else all of the cell."""
    page = Page(f'<html lang="{lang}">' + "".join(f"<p>{html}</p>" for html in htmls), "https://shop.example/")
    nodes = [cell.css_first("output") or cell for cell in page.tree.css("p")]
    return [(Value(reader_text(node), source=FoundAt(node, None, "", reader_text(node))), page) for node in nodes]


def typed(conversion, value, page):
    stored = msgspec.json.decode(msgspec.json.encode(conversion), type=Conversion)
    converted = stored.apply(value, page)
    assert converted.text == value.text
    assert (converted.typed is None) == bool(converted.problem)
    return converted.typed["amount"] if isinstance(converted.typed, dict) else converted.typed


def converted(datatype, samples, later, lang="en-US"):
    conversion, _ = decide(datatype, cells(*samples, lang=lang))
    return [typed(conversion, *one) for one in cells(*later, lang=lang)]


@pytest.mark.parametrize(
    ("datatype", "html", "expected"),
    [
        ("decimal", "$1,299<sup>95</sup>", 1299.95),
        ("price", "<sup>$</sup>19 <sup>99</sup>", 19.99),
        ("price", "1.299<sup>,95</sup> €", 1299.95),
        ("price", "19<sup>€99</sup>", 19.99),
        ("price", "$19<span class=priceCents>99</span>", 19.99),
        ("price", "$19.<span>99</span>", 19.99),
        ("price", "$19<span>99</span>", None),
        ("price", "<span class=old>20</span><span class=new>15</span>", None),
        ("price", "$3.49<sup>9</sup>", None),
        ("price", "$19.99<sup>12</sup>", None),
        ("price", "<del>$20</del> $15", 15),
        ("price", "<span style='text-decoration: line-through'>20</span>15", 15),
        ("price", "<s>$19<sup>99</sup></s> $15<sup>49</sup>", 15.49),
        ("price", "<s>$20</s>", 20),
        ("price", "<s>$20</s> Save $5", None),
        ("price", "<s>$20</s> Sold out", None),
        ("decimal", "10<sup>12</sup>", None),
        ("decimal", "85 m<sup>2</sup>", 85),
        ("decimal", "5k<sup>2</sup>", None),
        ("integer", "19<sup>00</sup>", None),
        ("integer", "120<sup>1</sup>", None),
        ("integer", "<sup>1</sup>120", None),
        ("integer", "120<sup><a href=#note>12</a></sup>", 120),
        ("integer", "120<sup>[3]</sup>", 120),
        ("integer", "<sup>1</sup>", None),
        ("integer", "–<sup>1</sup>", None),
        ("integer", "times<sup>2</sup>", None),
        ("integer", "12<br>345", None),
        ("integer", "12<span>&nbsp;</span>345", 12345),
        ("integer", "12<!-- -->345", 12345),
        ("date", "March 1<sup>2</sup>, 2020", None),
        ("date", "March 4<sup>th</sup>, 2020<sup>[1]</sup>", "2020-03-04"),
        ("date", "<s>March 4, 2020</s> March 5, 2020", "2020-03-05"),
        ("datetime", "<b>March 4, 2020</b><i>10:00</i>", "2020-03-04T10:00:00"),
        ("boolean", "<s>Yes</s>", None),
        ("boolean", "Yes<sup>*</sup>", True),
        ("url", "https://a.example/x<sup>1</sup>", None),
        ("url", "https://a.example/a-long…", None),
        ("url", "https://a.example/<b>x</b>_(y)", "https://a.example/x_(y)"),
    ],
)
def test_a_cell_alone(datatype, html, expected):
    assert converted(datatype, [html], [html]) == [expected]


def test_raised_digits_are_cents_only_in_a_slot_that_writes_them_so():
    later = ["$120<sup>12</sup>"]
    assert converted("price", ["$19<sup>99</sup>", "$7"], later) == [120.12]
    assert converted("price", ["$19", "$7", *later], later) == [None]
    assert converted("price", ["$19<sup>9</sup>", "$7<sup>10</sup>", *later], later) == [None]


@pytest.mark.parametrize("html", ["1,188<sup>60</sup>", "<b>1,188</b><i>60</i>"])
def test_the_rule_may_have_put_the_decimal_mark_in(html):
    ((value, page),) = cells(html)
    value = msgspec.structs.replace(value, text="1,188.60")
    assert typed(decide("decimal", [(value, page)])[0], value, page) == 1188.6


def test_a_value_may_start_in_a_text_node_and_run_on():
    page = Page("<p><b>Was 1999, now</b> $19<sup>99</sup> each</p>")
    value = Value("$1999", source=FoundAt(page.tree.css_first("b").next, None, "", "$1999"))
    assert typed(decide("price", [(value, page)])[0], value, page) == 19.99


@pytest.mark.parametrize(
    ("around", "expected"),
    [
        *((around, None) for around in ("-{}", "<b>−</b>${}", "({})", "{}k", "{} million", "&lt; {}", "{}+", "{},500")),
        *((around, None) for around in ("{}<sup>99</sup>", "{} CR", "{}-")),
        *((around, 12) for around in ("Kettle - {}", "5-{}", "{}-20", "{} miles", "{} + tax", "({} sold)", "{}kg")),
        ("<button>-</button>{}<button>+</button>", 12),
        ("-<br>{}", 12),
    ],
)
def test_a_sign_that_the_rule_cut_off_is_noticed(around, expected):
    assert converted("integer", ["<output>7</output>"], [around.format("<output>12</output>")]) == [expected]


def test_a_sign_in_the_same_text_is_noticed():
    conversion, _ = decide("decimal", cells("7"))
    page = Page("<p title='1.2k views'>Views: 1.2k</p>")
    sources = [
        FoundAt(page.tree.css_first("p"), *rest, "1.2") for rest in ((None, "Views: "), (None, 6), ("title", ""))
    ]
    assert [typed(conversion, Value("1.2", source=source), page) for source in sources] == [None] * 3


def test_a_sign_beside_every_sample_was_left_out_on_purpose():
    samples = ["(<output>7</output>)", "(<output>30</output>)"]
    assert converted("integer", samples, ["(<output>12</output>)", "-<output>12</output>"]) == [12, None]


_EXACT = ("{}", " {} ", "<b>{}</b>", "{}*", "{}[2]", "{}<sup>[14]</sup>", "{}<sup><a href=#n>3</a></sup>", "+{}")
_NEGATIVE = ("-{}", "−{}", "–{}", "‑{}", "<i>-</i>{}")
_NOT_THE_NUMBER = (
    "{}-", "—{}", "{} CR", "{} Dr", "▼{}", "minus {}", "{}k", "{} M", "{}bn", "{} Mio.", "{}万", "{} crore", "{}½",
    "{} 1/2", "{}–900", "{} to 900", "from {}", "ab {}", "up to {}", "{} or more", "{}+", "&lt;{}", "≥ {}", "~{}",
    "ca. {}", "{}以上", "{}〜", "±{}", "{}?", "{}<sup>7</sup>", "{}³", "{}<span>7</span>", "{}e3", "({}",
)  # fmt: skip
_MARKS = {"en-US": ",.", "de-DE": ".,", "fr-FR": "\u202f,", "de-CH": "’."}


@pytest.mark.parametrize("seed", range(60))
def test_no_number_is_wrong_and_no_plain_one_is_flagged(seed):
    chance = random.Random(seed)
    lang, datatype = chance.choice(list(_MARKS)), chance.choice(["integer", "decimal", "price"])
    money = "{}" if datatype == "integer" else chance.choice(["{}", "${}", "{} €", "CHF {}"])
    cents = "" if datatype == "integer" else chance.choice(["", ".{:02}", "<sup>{:02}</sup>", ".<sup>{:02}</sup>"])

    def cell(form):
        whole, hundredths = chance.randrange(11, 10 ** chance.randint(2, 7)), chance.randrange(100) if cents else 0
        digits = (f"{whole:,}" + cents.format(hundredths)).translate(str.maketrans(",.", _MARKS[lang]))
        number = whole + Decimal(hundredths) / 100
        return form.format(money.format(digits)), number if form in _EXACT else -number if form in _NEGATIVE else None

    def numbers(samples, later):
        found = converted(datatype, [html for html, _ in samples], [html for html, _ in later], lang)
        return [(html, None if one is None else Decimal(str(one))) for (html, _), one in zip(later, found, strict=True)]

    later = [cell(form) for form in (*_EXACT, *_NEGATIVE, *_NOT_THE_NUMBER, "({})")]
    assert numbers([cell("{}") for _ in range(4)], later) == later
    # A form gives no number even where every sample has it.
    for form in _NOT_THE_NUMBER:
        alike = [cell(form) for _ in range(3)]
        assert numbers(alike, alike) == alike
