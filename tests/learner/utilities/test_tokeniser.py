import re2
from hypothesis import given, settings
from hypothesis import strategies as st

from learner.utilities.tokeniser import markup_tokeniser, text_tokeniser


def test_tokens_generalise_and_classes_specialise():
    tokeniser = markup_tokeniser()
    kinds = [token.kind for token in tokeniser.tokenise('<b class="x">Tea $1.50</b>')]
    assert kinds == ["start tag", "capitalised", "space", "currency", "number", "end tag"]
    assert tokeniser.generalise("capitalised") == "word"
    assert tokeniser.specialise("tag") == ["end tag", "start tag"]


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="<")))
def test_tokens_cover_the_text_and_mean_the_same_to_re2(text):
    tokeniser = markup_tokeniser()
    tokens = tokeniser.tokenise(text)
    assert "".join(token.text for token in tokens) == text
    for token in tokens:
        assert all(
            re2.fullmatch(tokeniser.patterns[kind].pattern, token.text) for kind in tokeniser.lineage(token.kind)
        )


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8")) | st.text("aZ9 .,$€-\n"))
def test_text_tokens_leave_only_white_space_and_belong_to_each_class_above(text):
    tokeniser = text_tokeniser()
    tokens = tokeniser.tokenise(text)
    assert "".join("".join(token.text for token in tokens).split()) == "".join(text.split())
    for token in tokens:
        assert text[token.start : token.end] == token.text
        assert all(tokeniser.patterns[kind].fullmatch(token.text) for kind in tokeniser.lineage(token.kind))
