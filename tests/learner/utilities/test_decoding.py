import pytest

from learner.utilities.decoding import decode_page, decode_text

TEXTS = [
    ("Kettle, £14.73", "cp1252"),
    ("Café Crème, £1.50", "cp1252"),
    ("Tom’s kettle – ¥1500, ±2 °C", "cp1252"),
    ("Größe: 5 m², 12,50 €", "cp1252"),
    ("Электрический чайник, 1500 руб.", "cp1251"),
    ("Электрический чайник, 1500 руб.", "koi8-r"),
    ("Ηλεκτρικός βραστήρας νερού", "cp1253"),
    ("電気ケトル、送料無料です", "cp932"),
    ("不锈钢电热水壶，全国包邮", "gbk"),
    ("전기 주전자 무료 배송", "cp949"),
    ("Czajnik, 14 zł, £3", "utf-8"),
    ("Czajnik, 14 zł, £3", "utf-8-sig"),
    ("Czajnik, 14 zł, £3", "utf-16"),
]
POLISH = "Czajnik elektryczny, Łódź: wysyłka w ciągu dwóch dni, 14 zł"


@pytest.mark.parametrize(("text", "encoding"), TEXTS)
@pytest.mark.parametrize("url", [None, "https://shop.example/a.pl"])
def test_a_page_that_declares_no_encoding_is_read_by_its_bytes(text, encoding, url):
    html = f"<title>Shop</title><p class=price>{text}</p>"
    assert decode_page(html.encode(encoding), "text/html", url) == html


@pytest.mark.parametrize(("text", "encoding"), TEXTS)
@pytest.mark.parametrize("cell", ["", "<meta charset=iso-8859-7>", '<?xml version="1.0" encoding="big5"?>'])
def test_markup_in_a_table_does_not_decide_its_encoding(text, encoding, cell):
    table = f"{cell},name\r\np1.html,{text}\r\n"
    assert decode_text(table.encode(encoding)) == table


@pytest.mark.parametrize(
    ("head", "content_type", "url"),
    [("<meta charset=windows-1250>", None, None), ("", "text/html; charset=cp1250", None), ("", None, "http://a.pl/")],
)
def test_a_declaration_or_the_sites_country_tells_latin_encodings_apart(head, content_type, url):
    assert decode_page((head + POLISH).encode("cp1250"), content_type, url) == head + POLISH
