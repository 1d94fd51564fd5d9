import pytest

from learner.errors import RollerError
from learner.utilities.web.headers import headers_in


@pytest.mark.parametrize(
    "text",
    [
        "Cookie: id=1; at=2:3\nX-Key: a",
        "\ufeffGET /a HTTP/1.1\r\n:authority: b\r\n\r\n# mine\r\n COOKIE : id=1 \r\nat=2:3\r\nx-key:a\r\n",
    ],
)
def test_headers_as_they_are_copied(text):
    assert headers_in(text) == {"cookie": "id=1; at=2:3", "x-key": "a"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a: b\nsecret", "Line 2 .* not of the form"), ("a.example\tTRUE\t/\tFALSE\t0\tid\tsecret", "cookies.txt")],
)
def test_a_refusal_names_the_line_and_never_quotes_it(text, cause):
    with pytest.raises(RollerError, match=cause) as refusal:
        headers_in(text)
    assert "secret" not in str(refusal.value)
