"""Yes and no. Words like "in stock" are left alone: whether they mean true depends on what the slot is called."""

from learner.dataset.datatypes.readings import NotConvertible
from learner.dataset.datatypes.typesetting import without_footnotes

_TRUE = "true yes y on 1 ✓ ✔ ☑ ✅ ja oui sí si sì sim tak ano igen da kyllä evet ναι да так はい 是 예 نعم"
_FALSE = "false no n off 0 ✗ ✘ ✕ × ☐ ❌ nein nee nej nei non não nie ne nem nu ei hayır όχι нет ні いいえ 否 아니요 لا"
_WORDS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)


def read(text: str) -> bool:
    word = without_footnotes(text).strip().rstrip(" .!\ufe0f").lower()
    if word not in _WORDS:
        raise NotConvertible("it is not a yes or a no")
    return _WORDS[word]
