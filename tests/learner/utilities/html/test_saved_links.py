"""The markup here is as Chromium, Firefox and SingleFile write it."""

from email.message import EmailMessage

import pytest

from learner.dataset.page.document import Page
from learner.dataset.page.text import reader_text
from learner.dataset.record import FoundAt, Record, Value
from learner.errors import RollerError
from learner.rules.placeholder_urls import without_copies
from learner.utilities import limits
from learner.utilities.files.folder import read_path
from learner.utilities.html.from_bytes import snapshot_from_bytes
from tests.page_files import read_pages
from tests.spreadsheet_files import zipped

SHOP = "https://shop.example"
SINGLE_FILE = f"<!DOCTYPE html> <html><!--\n Page saved with SingleFile \n url: {SHOP}/p/1 \n-->"
SHADOW = (
    "<x-stock><template %s=open><style>:host{color:red}</style><p>12 <slot name=unit>pieces</slot> <slot>left</slot>"
    "</template><b slot=unit>boxes</b><i slot=none>unseen</i></x-stock>"
)


def noted(url):
    return f"<!DOCTYPE html>\n<!-- saved from url=(0001){url} -->\n"


COMPLETE = {
    "Lamp.html": noted(f"{SHOP}/p/1")
    + '<img src="./Lamp_files/1.png" data-src="1.png"><iframe src="./Lamp_files/f.html"></iframe>'
    + '<iframe src="./Lamp_files/ad.html"></iframe>',
    "Lamp_files/1.png": "one",
    "Lamp_files/2.png": "two",
    "Lamp_files/f.css": "p { color: green }",
    "Lamp_files/f.html": noted(f"{SHOP}/f/1")
    + '<link rel="stylesheet" href="./f.css"><p>Review<img src="./2.png" data-src="2.png">'
    + '<iframe src="./f.html"></iframe>',
    "Lamp_files/ad.html": noted("https://ads.example/") + "<p>Buy",
}


def only(pages):
    [(_, snapshot)] = pages
    return snapshot


def values(snapshot, attribute):
    """What a rule that reads this attribute as a link gives."""
    page = Page.from_snapshot(snapshot, "p")
    found = [(node, node.attrs[attribute]) for node in page.tree.css(f"img[{attribute}]")]
    record = Record(
        {"image": [Value(page.resolve(text), source=FoundAt(node, attribute, "", text)) for node, text in found]}
    )
    return [value.text for kept in without_copies([record]) for _, value in kept.walk()]


def text(snapshot):
    return reader_text(Page(snapshot.html).root)


@pytest.mark.parametrize("stem", ["Lamp", "Renamed"])
def test_a_complete_page_has_its_frames_and_gives_no_copy_for_an_address(stem, tmp_path):
    files = {name.replace("Lamp", stem): body for name, body in COMPLETE.items()}
    (tmp_path / f"{stem}_files").mkdir()
    for name, body in files.items():
        (tmp_path / name).write_text(body)
    snapshot = only(read_path(tmp_path))
    assert snapshot == only(read_pages("a.zip", zipped(files)))
    assert snapshot.html == only(read_path(tmp_path / f"{stem}.html", resources=False)).html
    assert text(snapshot) == "Review"
    assert values(snapshot, "src") == []
    assert values(snapshot, "data-src") == [f"{SHOP}/p/1.png", f"{SHOP}/f/2.png"]
    assert {resource.body for resource in snapshot.resources.values()} == {b"one", b"two"}
    assert '@scope ([style^="--part:0;"]) {\np { color: green }' in snapshot.html
    assert ["copies of the page's images" in warning for warning in snapshot.warnings] == [True]


def test_a_page_without_its_folder_says_so():
    assert "folder" in only(read_pages("Lamp.html", COMPLETE["Lamp.html"].encode())).warnings[-1]


@pytest.mark.parametrize(("name", "folder"), [("A & b.htm", "A%20&amp;%20b_files"), ("Té.html", "T%C3%A9-Dateien")])
def test_firefox_is_known_by_its_folder(name, folder):
    body = f'<img src="{folder}/1.png" srcset="{folder}/2.png 2x">'.encode()
    snapshot = snapshot_from_bytes(body, name, url=SHOP)
    assert values(snapshot, "src") + values(snapshot, "srcset") == []


@pytest.mark.parametrize(("note", "content_type"), [("", None), (noted(SHOP), "text/html")])
def test_a_site_may_have_a_folder_of_such_a_name(note, content_type):
    body = f'{note}<img src="shop_files/1.png">'.encode()
    snapshot = snapshot_from_bytes(body, "p.html", content_type=content_type, url=SHOP)
    assert values(snapshot, "src") == [f"{SHOP}/shop_files/1.png"]


def test_links_count_from_the_base_that_the_page_had():
    body = noted(f"{SHOP}/p/1") + '<!--<base href="/static/">--><base href="."><img data-src="1.png">'
    assert values(snapshot_from_bytes(body.encode(), "p"), "data-src") == [f"{SHOP}/static/1.png"]


def test_single_file_gives_an_address_only_where_it_kept_one():
    image = "<img src=data:image/png;base64,b25l %s>"
    body = SINGLE_FILE + image % "" + image % f"data-sf-original-src={SHOP}/1.png" + "<img src=data:,>"
    snapshot = snapshot_from_bytes((body + "<iframe srcdoc='<p>Review'></iframe>").encode(), "p")
    assert values(snapshot, "src") == [f"{SHOP}/1.png"]
    assert snapshot.resources[f"{SHOP}/1.png"].body == b"one"
    assert text(snapshot) == "Review"


def test_mhtml_has_its_frames_and_shadow_trees():
    message = EmailMessage()
    page = SHADOW % "shadowmode" + '<iframe src="cid:frame-1@blink"></iframe>'
    message.set_content(page, "html", headers=[f"Content-Location: {SHOP}/p/1"])
    message.add_related(
        "<p>Review<img src=2.png>", "html", cid="<frame-1@blink>", headers=[f"Content-Location: {SHOP}/f/"]
    )
    snapshot = only(read_pages("a.mhtml", message.as_bytes()))
    assert text(snapshot) == "12 boxes left Review"
    assert values(snapshot, "src") == [f"{SHOP}/f/2.png"]


def test_declared_shadow_trees_are_written_in_place_once():
    inner = SHADOW % "shadowrootmode"
    body = f"<x-card><template shadowrootmode=open><h1><slot></slot></h1>{inner}</template>A &lt;b&gt;</x-card>"
    snapshot = snapshot_from_bytes(f"{body}<pre>\n\nx</pre><template><p>Unused</template>".encode(), "p")
    assert text(snapshot) == "A <b> 12 boxes left x"
    assert Page(snapshot.html).tree.css_first("pre").text() == "\nx"
    assert '@scope ([style^="--part:1;"]) {\n:scope{color:red}' in snapshot.html
    assert snapshot_from_bytes(snapshot.html.encode(), "p").html == snapshot.html


def test_frames_are_counted():
    body = SINGLE_FILE + "<iframe srcdoc=x></iframe>" * (limits.MAX_FRAMES + 1)
    with pytest.raises(RollerError, match="p has too many frames"):
        snapshot_from_bytes(body.encode(), "p")


def test_a_title_may_hold_what_an_address_may_not():
    folder = "日本 #1 100%_files"
    page = noted(SHOP) + f'<link rel="stylesheet" href="./{folder}/a.css"><img src="./{folder}/1.png">'
    files = {"日本 #1 100%.html": page, f"{folder}/a.css": "p{}", f"{folder}/1.png": "one"}
    assert {one.body for one in only(read_pages("a.zip", zipped(files))).resources.values()} == {b"p{}", b"one"}
