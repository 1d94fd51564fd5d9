import pytest

from learner.utilities.decoding import decode_page, decode_page_with_utf8, decode_text

POLISH = "Czajnik elektryczny, Łódź: wysyłka w ciągu dwóch dni, 14 zł"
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
    (POLISH, "cp1250"),
    ("Elektrikli su ısıtıcısı, İstanbul içi ücretsiz kargo, yarın kapınızda", "cp1254"),
    ("Czajnik, 14 zł, £3", "utf-8"),
    ("Czajnik, 14 zł, £3", "utf-8-sig"),
    ("Czajnik, 14 zł, £3", "utf-16"),
]


@pytest.mark.parametrize(("text", "encoding"), TEXTS)
def test_a_page_that_declares_no_encoding_is_read_by_its_bytes(text, encoding):
    html = f"<title>Shop</title><p class=price>{text}</p>"
    assert decode_page(html.encode(encoding), "text/html") == html


@pytest.mark.parametrize(("text", "encoding"), TEXTS)
@pytest.mark.parametrize("cell", ["", "<meta charset=iso-8859-7>", '<?xml version="1.0" encoding="big5"?>'])
def test_markup_in_a_table_does_not_decide_its_encoding(text, encoding, cell):
    table = f"{cell},name\r\np1.html,{text}\r\n"
    assert decode_text(table.encode(encoding)) == table


@pytest.mark.parametrize(("head", "content_type"), [("<meta charset=cp1250>", None), ("", "text/html; charset=cp1250")])
def test_a_declaration_wins_over_the_guess(head, content_type):
    assert decode_page(head.encode() + b"\xa314.73", content_type) == head + "Ł14.73"


@pytest.mark.parametrize(("text", "encoding"), TEXTS)
def test_much_markup_around_a_text_does_not_decide_its_encoding(text, encoding):
    menu = '<li class="menu-item"><a href="/products/all">All of the products in this shop</a></li>' * 200
    html = f"<ul>{menu}</ul><p>{text}</p><ul>{menu}</ul>"
    assert decode_page_with_utf8(html.encode(encoding), None) == (html, html.encode())


@pytest.mark.parametrize("head", [b"<meta charset=utf-8>", b"\xef\xbb\xbf<meta charset=cp1250>"])
def test_bytes_that_are_not_valid_in_the_declared_encoding_do_not_reach_the_parser(head):
    text, utf8 = decode_page_with_utf8(head + b"Caf\xe9 cr\xc3\xa8me", None)
    assert text.endswith(">Caf\ufffd crème")
    assert utf8 == text.encode()


def test_a_letter_far_into_a_file_decides_its_encoding():
    table = "p1.html,Kettle\n" * 50_000 + "p2.html,Café Crème\n"
    assert decode_text(table.encode("cp1252")) == decode_text(table.encode()) == table
