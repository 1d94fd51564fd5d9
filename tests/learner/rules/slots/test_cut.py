import pytest

from learner.learners.roller.values.cutting import CutExample, learn_cut


def sample(marked):
    """A text with its values in «»."""
    text, values = "", []
    for at, part in enumerate(marked.replace("»", "«").split("«")):
        if at % 2:
            values.append(((len(text), len(text) + len(part)),))
        text += part
    return CutExample(text, tuple(values))


@pytest.mark.parametrize(
    ("examples", "text", "values"),
    [
        (
            ["Of «Ely» - Elected 1993", "Of «New Haven» - Elected 2001"],
            "Of Winston-Salem - Elected 1987",
            ["Winston-Salem"],
        ),
        (["«Kettle» | The shop", "«Oak Lamp» | The shop"], "Pots | Pans | The shop", ["Pots | Pans"]),
        (["«12» votes", "«340» votes"], "1 vote", ["1"]),
        (["«1.00» Polish Zlotys", "«20» Yen"], "1,250.75 New Taiwan Dollars", ["1,250.75"]),
        (["价格：«439»元", "价格：«12»元"], "价格：7.5元", ["7.5"]),
        (["Tags: «oak», «gift»", "Tags: «steel»"], "Tags: a, b c, d", ["a", "b c", "d"]),
        (["«Ely» (7011)", "«Bury»", "«Rye» (2)"], "St Ives", ["St Ives"]),
        (["3 / «Japan» / drama", "19 / «New Zealand» / war"], "7 / Peru / comedy", ["Peru"]),
        (["Rate: «0.41» today", "Rate: «3» today", "Rate: «17.2» today"], "Closed for the day", []),
    ],
)
def test_a_cut_generalises(examples, text, values):
    cut, _ = learn_cut([sample(marked) for marked in examples], pages=len(examples))
    found = cut.apply(text)
    assert [value for _, value in found] == values
    assert all(text[start:].lstrip().startswith(value) for start, value in found)
