import json

import pytest

from learner import RollerError, learn, load_examples
from learner.dataset.examples.json_lines import decode_lines, encode_examples
from learner.dataset.pinning import pinned
from learner.rules.rule_file import encode_rule
from tests.labelled_pages import dataset, detail_page, list_page

LINES = [
    {"page": "a.html", "records": [{"name": ["Crème"], "price": ["9.90"], "offer": [{"by": ["Ann"]}]}]},
    {"page": "b.html", "records": [], "complete": False},
    {"page": "c.html"},
]
CLEAN = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in LINES)


def read(body):
    return [(line.page, annotation) for _, line, annotation in decode_lines(body, "examples.jsonl")]


@pytest.mark.parametrize(
    "body",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        json.dumps(LINES, indent=2).encode(),
        CLEAN.replace('["Crème"]', '" Crème "')
        .replace('["9.90"]', "9.90")
        .replace('[{"by": ["Ann"]}]', '{"by": "Ann"}')
        .encode(),
        CLEAN.replace('"price"', '"none": null, "blank": [""], "price"').encode(),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(body):
    assert read(body) == read(CLEAN.encode())


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "has no examples"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (b'{"page": "a"}\n{"page": "b"', "line 2: this is not JSON"),
        (b'{"page": "a"}\n\n{"page": "b", "record": []}', "line 3: unknown key 'record'"),
        (b'{"records": []}', "line 1: .*missing required field `page`"),
        (b'{"page": "a", "records": [{"new": true}]}', "slot 'new' holds true"),
        (b'{"page": "a", "records": [{"a": "\\ud800"}]}', "line 1: .*half a character"),
        (b"[" * 100_000, "nested too deeply"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(body, cause):
    with pytest.raises(RollerError, match=cause):
        read(body)


def test_written_examples_give_the_same_rule_and_a_lost_page_does_not_stop_them(tmp_path):
    examples = pinned(dataset(list_page(0), detail_page(0), list_page(3)[0]))
    for example in examples.examples:
        (tmp_path / example.page.name).write_text(example.page.html)
    (tmp_path / "examples.jsonl").write_bytes(encode_examples(examples.examples) + b'{"page": "gone.html"}')
    warnings = []
    loaded = load_examples(tmp_path / "examples.jsonl", warn=warnings.append)
    assert [example.annotation for example in loaded.examples] == [example.annotation for example in examples.examples]
    assert encode_rule(learn(loaded)) == encode_rule(learn(examples))
    [warning] = warnings
    assert "gone.html could not be read: no such file" in warning
