import json

import pytest
from pydantic import BaseModel

from kodama.features.imports.files import uploaded
from kodama.features.imports.json_items import items, records
from kodama.texts import Problem


def found(content, path="item", **given):
    return list(items(uploaded("a.json", content.encode()), path, **given))


def test_items_come_from_under_a_key_or_after_a_scripts_opening():
    assert found('{"a": [1], "entries": [{"b": "="}, 2]}', "entries.item") == [{"b": "="}, 2]
    assert found('window.all = ["a=b"]', after="=") == ["a=b"]


def test_half_an_emoji_is_replaced_and_a_whole_one_survives_the_end_of_a_chunk():
    assert found(r'["a\ud83d b\ude00", "\\ude00"]') == ["a\ufffd b\ufffd", r"\ude00"]
    texts = ["😀" * 999] * 200
    assert found(json.dumps(texts)) == texts


@pytest.mark.parametrize("content", ['[{"a": 1}, {"a"', "[1] x", "", "[" * 300 + "]" * 300], ids=len)
def test_damage_is_refused_in_words(content):
    with pytest.raises(Problem, match=r"a\.json is damaged"):
        found(content)


def test_a_record_of_another_shape_is_refused_with_its_number_and_field():
    class Note(BaseModel):
        text: str

    with pytest.raises(Problem, match='item 2: "text"'):
        list(records(uploaded("a.json", b'[{"text": "a"}, {"text": []}]'), "item", Note))
