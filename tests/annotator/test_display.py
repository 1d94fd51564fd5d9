import random

import pytest

from annotator.labelling.display import display_css, display_html
from learner.dataset.page.document import Page

STORED = {"https://shop.example/css/a%20b.png": "/r/1", "https://shop.example/css/b.css": "/r/2"}


@pytest.mark.parametrize(
    ("css", "shown"),
    [
        ("p{background:URL( 'a b.png' ) red}", 'p{background:url("/r/1") red}'),
        (r"p{background:u\72l(gone.png) red}", 'p{background:url("data:,") red}'),
        ('@import "b.css" print;@import url(//cdn.example/c.css);', '@import url("/r/2") print;@import url("data:,");'),
        ('p{background:image-set("a%20b.png" 1x)}', 'p{background:image-set(url("/r/1") 1x)}'),
        ('p{content:"url(a.png)";fill:url(#g)}', 'p{content:"url(a.png)";fill:url("#g")}'),
        ("@namespace s url(http://www.w3.org/2000/svg);", "@namespace s url(http://www.w3.org/2000/svg);"),
        (":not(:defined){opacity:0}", ":not(:is(*)){opacity:0}"),
    ],
)
def test_css_leads_only_to_stored_resources(css, shown):
    assert display_css(css, "https://shop.example/css/a.css", STORED.get) == shown


def test_links_are_resolved_against_the_base():
    html = '<base href=/css/><link rel=stylesheet href=b.css><img data-src="a b.png" srcset="gone.png 1x,a%20b.png 2x">'
    copy = Page(display_html(Page(html, "https://shop.example/p/1"), STORED.get)).tree
    assert copy.css_first("link").attributes["href"] == "/r/2"
    assert copy.css_first("img").attributes["src"] == "/r/1"
    assert copy.css_first("img").attributes["srcset"] == "/r/1 2x"


def test_text_is_kept_to_the_character():
    page = Page("<pre>\n\n a &lt;b&gt; &amp;amp;&#13;</pre><xmp><i></xmp><textarea>\n\n</b></textarea>")
    assert Page(display_html(page, STORED.get)).root.text() == page.root.text()


def test_any_markup_gives_a_copy_with_every_number_and_nothing_live():
    tags = "p a b div table tr td svg math mtext style script noscript title textarea select option form iframe xmp"
    tags += " template object embed img link meta base foreignObject desc br"
    pieces = [piece for tag in tags.split() for piece in (f"<{tag}>", f"</{tag}>")] + [
        "<img src=//far.example onerror=go() data-roller-node=7>",
        '<a title="</style></noscript><img onerror=go()>" href=javascript:go()>',
        r'a{background:url(x);content:"\3c/style>\3cscript>"}',
        "&lt;/style&gt;&lt;script&gt;",
        "<!--",
        "-->",
    ]
    chance = random.Random(2)
    for _ in range(2000):
        page = Page("".join(chance.choices(pieces, k=12)))
        copy = Page(display_html(page, STORED.get))
        assert not copy.tree.css("script, iframe, object, embed, base, [onerror], [src^='//'], [href^=java]"), page.html
        numbers = {int(e.attributes["data-roller-node"]) for e in copy.tree.css("[data-roller-node]")}
        assert numbers == set(range(len(page.elements))), page.html
