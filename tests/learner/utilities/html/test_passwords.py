import json
from email.message import EmailMessage

import pytest

from learner.dataset.page.document import Page
from learner.dataset.sources import Sources
from learner.utilities.html.from_bytes import snapshot_from_bytes
from learner.utilities.logins import without_logins
from tests.page_files import read_pages

SHOP, BEHIND_LOGIN = "https://shop.example/", "https://ann:SECRET@shop.example/"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<a href="https://ann:SECRET@shop.example/a">', '<a href="https://shop.example/a">'),
        ("<img src=//ann:SECRET@shop.example/a@2x.png>", "<img src=//shop.example/a@2x.png>"),
        ("url('FTP://ann@mail.example:S@E'C&amp;%2F;T@shop.example:21')", "url('FTP://shop.example:21')"),
        ("http://KEY:@a.example http://:SECRET@[::1]/", "http://a.example http://[::1]/"),
        ("http://ann:1234@a.example,http://zoë:пароль@b.example", "http://a.example,http://b.example"),
        (r'{"u":"https:\/\/ann:SECRET@shop.example\/"}', r'{"u":"https:\/\/shop.example\/"}'),
        (r"https:\u002F\u002Fann:SECRET\u0040shop.example", r"https:\u002F\u002Fshop.example"),
        ("https&#x3a;&#x2f;&#x2f;ann&#x3a;SEC&#33;RET&#x40;shop", "https&#x3a;&#x2f;&#x2f;shop"),
        ("https://ann:SECRET&#64;shop.example", "https://shop.example"),
        ("/in?next=https%3A%2F%2Fann%3ASEC%21RET%40shop%2Fa", "/in?next=https%3A%2F%2Fshop%2Fa"),
        ("/in?next=https%3A//ann%3ASECRET%40shop/a", "/in?next=https%3A//shop/a"),
    ],
)
def test_a_login_is_removed_however_its_address_is_escaped(text, expected):
    assert without_logins(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "mailto:ann@mail.example ssh://git@code.example/a https://blog.example/@ann",
        "https://shop.example:8080/a@b https://shop.example?to=a:b@c https://shop.example#a:b@c",
        "http://shop.example:8080 ann@mail.example",
        "['http://shop.example:80','ann@mail.example']",
        '{"site":"http://shop.example","mail":"ann@mail.example"}',
        "{&quot;site&quot;:&quot;http://shop.example:80&quot;,&quot;mail&quot;:&quot;ann@mail.example&quot;}",
        "<td>http://shop.example</td><td>Mail:ann@mail.example</td>",
        "http://shop.example&nbsp;Mail:ann@mail.example http://shop.example邮箱:ann@mail.example",
        "?body=http%3A%2F%2Fshop.example%20mail%3Aann%40mail.example&u=http%3A%2F%2Fa%3A80&to=a%40b",
    ],
)
def test_what_only_resembles_a_login_stays(text):
    assert without_logins(text) is text


@pytest.mark.parametrize(
    "field",
    [
        "<input type=password value=SECRET>",
        "<INPUT VALUE = 'a > SECRET' title=\"<b>\" TYPE = PassWord />",
        '<input type="password"value="SECRET"value="SECRET"data-initial-value="SECRET">',
        '<input type=text autocomplete="current-password" value=SECRET>',
        "<input type=hidden name='user[password_confirmation]' value=SECRET>",
        "<template><input type=password value=SECRET></template>",
        "<p><template shadowrootmode=open><input type=password value=SECRET></template></p>",
        '<iframe srcdoc="&lt;input type=&quot;password&quot; value=&quot;SECRET&quot;&gt;"></iframe>',
    ],
)
@pytest.mark.parametrize("saved", [False, True])
def test_a_password_field_loses_its_value_and_others_keep_theirs(field, saved):
    others = (
        "<input name=user value=ann><input type=submit name=reset_password value=Reset><input name=passport value=7>"
    )
    html = snapshot_from_bytes((field + others).encode(), "p.html", saved=saved).html
    assert "SECRET" not in html
    assert [one.attrs["value"] for one in Page(html).tree.css("[value]")] == ["ann", "Reset", "7"]


def files_of(address):
    html = f"<base href={address}><link rel=stylesheet href={address}a.css><a href={address}b>B</a><a href=c>C</a>"
    parts = {"": ("text/html", html), "a.css": ("text/css", f"a {{ background: url({address}a.svg) }}")}
    parts["a.svg"] = ("image/svg+xml", f'<svg><a href="{address}"/></svg>')
    return {address + path: part for path, part in parts.items()}


def as_warc(files):
    head = "WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n\r\n"
    return "".join(head.format(url, kind, len(text)) + text + "\r\n\r\n" for url, (kind, text) in files.items())


def as_har(files):
    entries = [
        {"request": {"url": url}, "response": {"status": 200, "content": {"mimeType": kind, "text": text}}}
        for url, (kind, text) in files.items()
    ]
    return json.dumps({"log": {"entries": entries}})


def as_mhtml(files):
    message = EmailMessage()
    message.make_related()
    for url, (kind, text) in files.items():
        message.add_related(text.encode(), *kind.split("/"), headers=[f"Content-Location: {url}"])
    return message.as_string()


@pytest.mark.parametrize("written", [as_warc, as_har, as_mhtml])
def test_a_saved_file_gives_its_page_and_files_without_the_login(written):
    [(name, page)] = read_pages("saved", written(files_of(BEHIND_LOGIN)).encode())
    assert [(name, page)] == list(read_pages("saved", written(files_of(SHOP)).encode()))
    assert (page.url, set(page.resources)) == (SHOP, {SHOP + "a.css", SHOP + "a.svg"})


@pytest.mark.parametrize("written", [as_warc, as_har])
def test_a_message_about_a_recorded_page_has_no_login(written):
    [(name, error)] = read_pages("saved", written({BEHIND_LOGIN: ("text/html", " ")}).encode())
    assert (name, str(error)) == (SHOP, f"{SHOP} is empty.")


@pytest.mark.parametrize("login", ["ann:SECRET@", "TOKEN@"])
@pytest.mark.parametrize("note", ["<!-- saved from url=(0032){} -->", "<!-- Page saved with SingleFile\n url: {} -->"])
def test_the_address_that_a_page_was_saved_from_loses_its_login(note, login):
    html = note + "<a href={}b>B</a>"
    page = snapshot_from_bytes(html.replace("{}", f"https://{login}shop.example/").encode(), "p.html")
    assert (page.url, page.html) == (SHOP, html.replace("{}", SHOP))


@pytest.mark.parametrize("address", ["http://ann:SECRET@", "http://ann:SE/CRET@a.example", "http://ann:SE#CRET@a:x/"])
def test_a_malformed_address_is_reported_without_its_password(address):
    with Sources([], render=False) as sources:
        [unreadable] = sources.read(address)
    assert "is not a web address" in unreadable.cause
    assert "CRET" not in repr(unreadable)
