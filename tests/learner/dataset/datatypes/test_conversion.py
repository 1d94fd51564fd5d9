from datetime import date
from decimal import Decimal

import msgspec
import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.dataset.datatypes import Conversion, decide
from learner.dataset.page.document import Page
from learner.dataset.record import FoundAt, Value
from learner.errors import RollerError

LOCALES = ["en_US", "en_GB", "en_IN", "de_DE", "de_CH", "fr_FR", "es_ES", "pt_BR", "pl_PL", "sv_SE", "ru_RU", "ja_JP"]


def page(lang="", url="https://shop.example/a/1"):
    return Page(f'<html lang="{lang}">', url)


def converted(datatype, *texts, lang="", locale=None):
    on = page(lang)
    conversion, warnings = decide(datatype, [(text, on) for text in texts], locale=locale)
    conversion = msgspec.json.decode(msgspec.json.encode(conversion), type=Conversion)
    values = [conversion.apply(Value(text), on) for text in texts]
    assert [value.text for value in values] == list(texts)
    assert all((value.typed is None) == (value.problem is not None) for value in values)
    assert all(value.problem in " ".join(warnings) for value in values if value.problem)
    return [value.typed for value in values]


def price(amount, currency):
    return {"amount": amount, "currency": currency}


CONVERTS = {
    "integer": {
        "0": 0, "−12": -12, "+7": 7, "1,234": 1234, "1 234 567": 1234567, "12,34,567": 1234567, "1'000": 1000,
        "12 reviews": 12, "(12)": 12, "#3": 3, "No.5": 5, "١٢": 12, "12345678901234567890123": 12345678901234567890123,
    },
    "decimal": {
        "1.5": 1.5, "1,5": 1.5, ".75": 0.75, "0.125": 0.125, "1.234,5": 1234.5, "-0.1": -0.1, "2.5 kg": 2.5,
        "-$5": -5, "‒5": -5, "85 m²": 85, "45%": 45, "5 min": 5, "Max speed: 120": 120, "12 km from centre": 12,
        "0.12345678901234567891": "0.12345678901234567891",
    },
    "price": {
        "£51.77": price(51.77, "£"), "1.299,00 €": price(1299, "€"), "-$5.10": price(-5.1, "$"), "$-5": price(-5, "$"),
        "35€99": price(35.99, "€"), "CHF 12.-": price(12, "CHF"), "$5 CAD": price(5, "CAD"), "US $5": price(5, "US$"),
        "9.99": price(9.99, None), "Sale: 5": price(5, None), "Rs.500": price(500, "Rs."), "-5": price(-5, None),
        "Price: $5/month": price(5, "$"), "$.75": price(0.75, "$"), "12 zł": price(12, "zł"), "980円": price(980, "円"),
        "₹499/-": price(499, "₹"), "19,99 €*": price(19.99, "€"), "₹1,23,456.50": price(123456.5, "₹"),
    },
    "date": {
        "2020-03-04": "2020-03-04", "2020/03/04": "2020-03-04", "13/02/2020": "2020-02-13", "4/4/2020": "2020-04-04",
        "March 4th, 2020": "2020-03-04", "4 Mar 1850": "1850-03-04", "4. März 2020": "2020-03-04",
        "2020年3月4日": "2020-03-04", "Released: 4 March 2020 (USA)": "2020-03-04", "04-Mar-2020": "2020-03-04",
        "2020-03-04T23:30:00-08:00": "2020-03-04", "2020 March 4": "2020-03-04",
        "March 4, 2020 10:00-12:00": "2020-03-04", "4 March 2020 10:00 IST": "2020-03-04",
    },
    "datetime": {
        "2020-03-04T10:00Z": "2020-03-04T10:00:00+00:00", "March 4, 2020 at 3pm": "2020-03-04T15:00:00",
        "Wed, 4 Mar 2020 10:00:00 +0100": "2020-03-04T10:00:00+01:00", "4 March 2020": "2020-03-04",
        "02/13/2020 9:05 PM": "2020-02-13T21:05:00", "2020/03/04 10:00": "2020-03-04T10:00:00",
        "4 March 2020 10:00 -0500": "2020-03-04T10:00:00-05:00", "4 March 2020 3pm PST": "2020-03-04T15:00:00-08:00",
        "2020-03-04T10:00-12:00": "2020-03-04T10:00:00-12:00", "4 March 2020 10:00 GMT+2": "2020-03-04T10:00:00+02:00",
    },
    "boolean": {"Yes": True, "FALSE": False, "✓": True, "Nein": False},
    "url": {"../b c": None, "/k?x=1": "https://shop.example/k?x=1", "mailto:a@b.example": "mailto:a@b.example"},
}  # fmt: skip
STAYS_TEXT = {
    "integer": ["many", "1.5", "3-5", "1.2k", "3 million", "500+", "12 34", "1,23,4", "9" * 5000, "- 5", "5½", "A-5"],
    "decimal": ["1.234", "1,234", "4.5 out of 5", "1.2.3", "1e5", "<0.1", "(5.00)", "3万円", "1,5 Mrd", "minus 5",
                "(5%)", "$(5)", "5 € M", "5 TEUR", "5 Millionen", "5 (est.)", "10³"],
    "price": ["99p", "50% off", "5 Mio. €", "From $5", "₹5L", "$5 K", "$5 DR", "- $5",
              "Free", "$5 - $10", "$1.2M", "5 M€", "$19 99", "($5.00)", "$1,234", "₹5 lakh", "$5 million"],
    "date": ["03–04–2020", "03 | 04 | 2020", "Sat 4 2020", "5 listopada 2020",
             "03/04/2020", "03.04.2020", "03 04 2020", "4 March", "March 2020", "2020", "yesterday", "3 days ago",
             "3/25/45", "31/02/2020", "2020-13-01", "3-5 March 2020", "today 2020", "Monday March 2020 10:00",
             "Mar 5 – 6, 2020", "~4 March 2020", "by 4 March 2020", "4 March 2020 –", "4 March 2020 (estimated)",
             "2020-W10-3", "4 March 2563", "25/04/2020-26"],
    "datetime": ["03/04/2020 10:00", "10:00", "4 March 2020 10:00 IST", "4 March 10:00 +0100",
                 "4 March 20 10:00 -2000", "March 4, 2020 10:00-12:00", "2020-03-04 09:00-11:00",
                 "2020年3月4日 10:00〜12:00", "4 March 2020 10:00 -05:00", "4 March 2020 about 3pm",
                 "4 March 2020 10:00 NST", "5.03. – 16.03.2020"],
    "boolean": ["maybe", "not yes"],
    "url": ["click here", "javascript:void(0)", "http://[x", "www.shop.example", "", "/item/{{id}}",
            "https://a.example/1.jpg 1x, https://a.example/2.jpg 2x", "https://a.examplehttps://b.example"],
}  # fmt: skip


@pytest.mark.parametrize(
    ("datatype", "text", "typed"),
    [(datatype, *case) for datatype, cases in CONVERTS.items() for case in cases.items()]
    + [(datatype, text, None) for datatype, texts in STAYS_TEXT.items() for text in texts],
    ids=lambda value: str(value)[:30],
)
def test_a_value_alone(datatype, text, typed):
    assert converted(datatype, text) == [typed]


@pytest.mark.parametrize(
    ("datatype", "texts", "options", "first"),
    [
        ("date", ["03/04/2020", "25/04/2020"], {}, "2020-04-03"),
        ("date", ["03/04/2020", "25/04/2020"], {"lang": "en-US"}, "2020-04-03"),
        ("date", ["03/04/2020", "25/04/2020", "04/25/2020"], {"lang": "en-US"}, None),
        ("date", ["03/04/2020", "25 April 2020", "2020-04-25"], {}, None),
        ("date", ["03/04/2020"], {"lang": "en"}, None),
        ("date", ["03/04/2020"], {"lang": "en-EU"}, None),
        ("date", ["03/04/2020"], {"lang": "en-us"}, "2020-03-04"),
        ("date", ["03/04/2020"], {"lang": "en-US", "locale": "en_GB"}, "2020-04-03"),
        ("date", ["5 listopada 2020"], {"lang": "hr"}, "2020-10-05"),
        ("date", ["5 มีนาคม 2563"], {"lang": "th"}, None),
        ("datetime", ["03.04.2020 10:00"], {"lang": "de"}, "2020-04-03T10:00:00"),
        ("decimal", ["1.234", "2,5"], {}, 1234),
        ("decimal", ["1.234", "2.5"], {"lang": "de"}, 1.234),
        ("decimal", ["1.234"], {"lang": "de"}, 1234),
        ("decimal", ["1.234"], {"lang": "es"}, None),
        ("decimal", ["1.234"], {"locale": "de-DE"}, 1234),
        ("decimal", ["2 Mio."], {"lang": "de"}, None),
        ("decimal", ["500 g", "2 kg"], {}, None),
        ("integer", ["1.234"], {"lang": "en"}, None),
        ("integer", ["1 review", "2 reviews"], {}, 1),
        ("integer", ["12 reviews", "2k reviews"], {}, 12),
        ("integer", ["(1,234)", "150", "(8)"], {"lang": "en"}, None),
        ("integer", ["(1,234)", "(8)"], {"lang": "en"}, 1234),
        ("integer", ["150.000", "25.000"], {"lang": "en"}, 150000),
        ("integer", ["150.000", "1,250,000"], {"lang": "en"}, None),
        ("decimal", ["45%", "0.5", "0.2"], {}, None),
        ("decimal", ["150.000", "25.000"], {"lang": "en-US"}, None),
        ("decimal", ["1.000", ".398"], {"lang": "en-US"}, 1),
        ("decimal", ["Rp 150.250"], {"lang": "en-US"}, None),
        ("price", ["Rp 150.000", "$5.99"], {"lang": "en-US"}, None),
        ("price", ["Rp 150.000"], {"lang": "id"}, price(150000, "Rp")),
        ("price", ["$1,299"], {"lang": "de"}, None),
        ("price", ["$3.499"], {"locale": "en_US"}, price(3.499, "$")),
        ("price", ["KWD 1.250"], {"lang": "en"}, price(1.25, "KWD")),
        ("price", ["TND 1,250"], {"lang": "en"}, None),
        ("date", ["03.04.2020"], {"lang": "en-US"}, None),
    ],
)
def test_other_values_and_locales_settle_a_value(datatype, texts, options, first):
    assert converted(datatype, *texts, **options)[0] == first


def test_the_warning_says_how_to_answer():
    _, (warning,) = decide("date", [("03/04/2020", page())])
    assert "'03/04/2020'" in warning
    assert "--locale en_GB" in warning
    with pytest.raises(RollerError, match="no locale 'xx_YY'"):
        decide("date", [], locale="xx_YY")


def test_reading_brackets_as_counts_is_said():
    _, (warning,) = decide("integer", [("(12)", page()), ("(7)", page())])
    assert "not as negative" in warning


def test_each_locale_of_a_site_has_its_own_convention():
    british, _ = decide("date", [("25/04/2020", page("en-GB"))])
    both, _ = decide("date", [("25/04/2020", page("en-GB")), ("04/25/2020", page("en-US"))])
    found = [one.apply(Value("03/04/2020"), page(lang)).typed for one in (british, both) for lang in ("en-GB", "en-US")]
    assert found == ["2020-04-03", None, "2020-04-03", "2020-03-04"]


def test_a_unit_that_the_samples_lacked_is_flagged():
    conversion, _ = decide("decimal", [("2 kg", page())])
    assert [conversion.apply(Value(text), page()).typed for text in ("3 kg", "500 g")] == [3, None]


def test_only_a_link_is_resolved():
    def typed(attribute, on):
        return Conversion("url").apply(Value("N/A", source=FoundAt(None, attribute, "", "N/A")), on).typed

    assert typed("href", page()) == "https://shop.example/a/N/A"
    assert typed(None, page()) is None
    assert typed("href", page(url=None)) is None


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.sampled_from(LOCALES),
    st.decimals(-(10**9), 10**9, places=2),
    st.dates(date(1800, 1, 1), date(2100, 1, 1)),
    st.sampled_from(["medium", "long"]),
)
def test_what_a_locale_writes_is_read_back(locale, number, day, width):
    (decimal,) = converted("decimal", format_decimal(number, locale=locale), lang=locale)
    (euros,) = converted("price", format_currency(number, "EUR", locale=locale), lang=locale)
    assert Decimal(str(decimal)) == Decimal(str(euros["amount"])) == number
    assert euros["currency"] in ("€", "EUR")
    assert converted("date", format_date(day, width, locale), lang=locale) == [day.isoformat()]
