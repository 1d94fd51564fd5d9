import pytest

from learner.errors import RollerError
from learner.utilities.tables.url_lists import listed_urls
from learner.utilities.urls import normalise_url, origin_as_written


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Shop.Example", "https://shop.example/"),
        ("\ufeff HTTP://Shop.example/A?b=C#/view \r", "http://shop.example/A?b=C#/view"),
        ("<https://shop.example/a_(b)>", "https://shop.example/a_(b)"),
        ("localhost:8000/a", "http://localhost:8000/a"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("shop.example/go?to=http://other.example", "https://shop.example/go?to=http://other.example"),
    ],
)
def test_a_typed_address_is_completed(typed, url):
    assert normalise_url(typed) == url


@pytest.mark.parametrize(
    "typed", ["", "file:///a.html", "javascript:go()", "http://", "http://[a", "a b", "http://a:b/"]
)
def test_what_is_no_web_address_is_refused(typed):
    with pytest.raises(RollerError, match="not a web address"):
        normalise_url(typed)


@pytest.mark.parametrize(
    "text",
    [
        "https://a.example/1,2\nhttps://b.example/",
        "\ufeffMy pages\r\nURL\r\n\r\na.example/1,2\r\n b.example \r\nhttps://B.example/\r\n",
        "# from c.example\n1. https://a.example/1,2\n2. https://b.example/",
        "https://a.example/1,2, https://b.example/",
        "https://a.example/1,2;https://b.example/",
        'name,url\nKettle,"https://a.example/1,2"\nLamp,https://b.example/',
        "name\turl\nNode.js at 9.99\thttps://a.example/1,2\nLamp\thttps://b.example/",
        "url;name;\nhttps://a.example/1,2;Kettle;\nhttps://b.example/;Lamp;",
        'url,name\n"https://a.example/1,2",Kettle\nhttps://b.example/,Lamp',
    ],
)
def test_a_pasted_list_gives_its_addresses(text):
    assert listed_urls(text) == ["https://a.example/1,2", "https://b.example/"]


def test_a_bad_address_stays_in_the_list_to_be_reported():
    assert listed_urls("ftp://a.example/x\nb.example") == ["ftp://a.example/x", "https://b.example/"]


@pytest.mark.parametrize("rest", ["", "/", "/a/b", "?next=/a", "#/view"])
@pytest.mark.parametrize("origin", ["https://shop.example", "http://[::1]:8000"])
def test_an_origin_ends_where_the_path_query_or_fragment_begins(origin, rest):
    assert origin_as_written(origin + rest) == origin
