from lxml import etree

from learner.utilities.cleaner import clean_html


def test_markup_is_mended_and_code_removed():
    cleaned = clean_html("<P onclick=go() CLASS=a>one  &amp;\n<b>two<!-- note --><br><script>x<y</script><p>3 < 4")
    assert cleaned == (
        '<html><head></head><body><p class="a">one &amp; <b>two<br/></b></p><p><b>3 &lt; 4</b></p></body></html>'
    )


def test_the_result_is_xml():
    cleaned = clean_html('<o:p @click=a x="<\x01">t\x02<table><td>c<img src=a></table><style>a>b{}</style>')
    assert "".join(etree.fromstring(cleaned).itertext()) == "t c"
