import base64
import io
import json
import struct
import zipfile
import zlib
from random import Random

import pytest
from PIL import Image

from kodama.personas.cards.containers import PART_BYTES, open_card
from kodama.personas.cards.converter import convert
from kodama.personas.mistakes import mistakes_in
from kodama.personas.parsing import parse_core, parse_facet
from kodama.texts import Problem

V1 = {
    "name": "Mio",
    "description": "{{Char}} keeps bees for <USER>.",
    "personality": "Patient.",
    "scenario": "A hillside.",
    "first_mes": "Hello, {{user}}.",
    "mes_example": "<START>\n{{user}}: Hi\n<BOT>: Hush.\n<start>\n<char>: Honey?",
}
ENTRY = {"keys": ["bee"], "content": "Bees dance."}


def card(version=2, **fields):
    spec = {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0"}
    return json.dumps(spec | {"data": V1 | fields}).encode()


def picture(size=(40, 60), kind="PNG"):
    Image.new("RGB", size, "teal").save(written := io.BytesIO(), kind)
    return written.getvalue()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def text_chunk(keyword, data):
    return chunk(b"tEXt", keyword + b"\0" + base64.b64encode(data))


def png(*chunks, image=None):
    image = image or picture()
    return image[:-12] + b"".join(chunks) + image[-12:]


def charx(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(written := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return written.getvalue()


def icon(uri):
    return [{"type": "icon", "name": "other", "uri": "ccdefault:"}, {"type": "icon", "name": "main", "uri": uri}]


def converted(data, file="card.json"):
    result = convert(open_card(data, file), file)
    assert mistakes_in("mio", result.files, "mio") == []
    return result


def persona(data):
    result = converted(data)
    return parse_core(result.files[f"{result.language}/core.md"], "core.md", "mio", result.language)


def facets(*entries):
    files = converted(card(character_book={"entries": list(entries)})).files
    return [parse_facet(data, name) for name, data in files.items() if "/facets/" in name]


FORMS = {
    "v1": json.dumps(V1).encode(),
    "v1 in UTF-16": json.dumps(V1).encode("utf-16"),
    "v2 with a null lorebook": card(character_book=None, alternate_greetings=None),
    "a newer version": card(4, unknown={"a": 1}),
    "v1 fields repeated": json.dumps({"name": "Old", "description": "old", **json.loads(card())}).encode(),
    "png": png(text_chunk(b"chara", card())),
    "ccv3 wins": png(text_chunk(b"CCV3", card(3)), text_chunk(b"chara", card(name="Old"))),
    "v3 under chara": png(text_chunk(b"Chara", card(3))),
    "a large png": png(text_chunk(b"chara", card(extensions={"x": "y" * 1_500_000}))),
    "iTXt": png(chunk(b"iTXt", b"chara\0\0\0\0\0" + base64.b64encode(card()))),
    "packed iTXt": png(chunk(b"iTXt", b"chara\0\1\0en\0\0" + zlib.compress(base64.b64encode(card())))),
    "zTXt": png(chunk(b"zTXt", b"chara\0\0" + zlib.compress(base64.b64encode(card())))),
    "charx": charx({"card.json": card(3)}),
    "charx behind a jpeg": picture(kind="JPEG") + charx({"card.json": card(3)}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_card_gives_the_same_character(form):
    mio = persona(FORMS[form])
    assert mio == persona(FORMS["v1"])
    assert (mio.name, mio.greeting, mio.tagline) == ("Mio", "Hello, the user.", "Patient.")
    assert "Mio keeps bees for the user." in mio.core
    assert mio.core.endswith("Do not reuse them.)\nthe user: Hi\nMio: Hush.\n\nMio: Honey?")


def test_notes_for_people_are_kept_but_never_prompted():
    data = card(3, creator_notes="NOTE", creator_notes_multilingual={"ja": "NOTE"}, extensions={"x": "NOTE"})
    files = converted(data).files
    assert files.pop("card.json") == data
    assert not any(b"NOTE" in body for body in files.values())


@pytest.mark.parametrize(
    ("written", "readings"),
    [
        ("{{original}}x{{// a}}{{hidden_key:b}}{{comment: {{char}}}}", {"x"}),
        ("{{CHAR}}", {"Mi"}),
        ("{{random:a\\,b,c}}", {"a,b", "c"}),
        ("{{pick::{{char}}::b}}", {"Mi", "b"}),
        ("{{roll:2}}{{roll:d1}}", {"11", "21"}),
        ("{{reverse:abc}}", {"cba"}),
    ],
)
def test_macros_are_resolved(written, readings):
    core = persona(card(3, nickname="Mi", system_prompt=f"[{written}]", post_history_instructions="Last.")).core
    assert core[core.index("[") + 1 : core.index("]")] in readings
    assert "Last." in core


def test_a_japanese_card_is_japanese_and_an_unnamed_one_takes_its_files_name():
    result = converted(json.dumps({"name": "", "description": "{{char}}は{{user}}の友だち。"}).encode(), "澪.json")
    assert (result.name, result.language) == ("澪", "ja")
    assert "澪は相手の友だち。" in result.files["ja/core.md"].decode()


def test_a_lorebooks_entries_become_facets():
    full = {"selective": True, "secondary_keys": ["hive"], "insertion_order": 0, "priority": 7, "case_sensitive": True}
    selective, plain, constant, off, pattern = facets(
        ENTRY | full | {"position": "before_char", "comment": "spoiler"},
        {"keys": "bee, wasp", "secondary_keys": ["x"], "content": "@@depth 4\n@@@role user\n{{char}} hums."},
        {"constant": True, "content": "Always."},
        ENTRY | {"enabled": False},
        {"keys": ["be+s{1,2}", "hive"], "use_regex": True, "content": "x"},
        {"keys": ["no content"]},
        None,
    )
    assert (selective.secondary_keys, selective.order, selective.priority) == (("hive",), 0, 7)
    assert (selective.title, selective.first, selective.case_sensitive) == ("bee", True, True)
    assert (plain.keys, plain.secondary_keys, plain.text, plain.enabled) == (("bee", "wasp"), (), "Mio hums.", True)
    assert (constant.constant, off.enabled, pattern.keys) == (True, False, ("/be+s{1,2}/", "hive"))


def test_a_lorebooks_own_settings_are_kept():
    mio = persona(card(character_book={"scan_depth": 3, "token_budget": 100, "recursive_scanning": True}))
    assert (mio.scan_depth, mio.facet_budget, mio.recursive_facets) == (3, 400, True)


def test_a_long_entry_is_split_and_loses_nothing():
    text = " ".join(f"Fact {n}." for n in range(600))
    assert " ".join(facet.text for facet in facets(ENTRY | {"content": text})) == text


def test_examples_that_do_not_fit_are_left_out_with_a_note():
    result = converted(card(mes_example=("<START>" + "x" * 10_000) * 3))
    assert [str(note) for note in result.notes] == [
        "Example dialogues left out for length: 1. They are still in card.json."
    ]


@pytest.mark.parametrize(
    "make",
    [
        lambda noise: png(text_chunk(b"chara", card()), image=noise),
        lambda noise: card(3, assets=icon("data:image/png;base64," + base64.b64encode(noise).decode())),
        lambda noise: charx({"card.json": card(3, assets=icon("embeded://assets/a.png")), "assets/a.png": noise}),
    ],
)
def test_the_avatar_fits_lines_limits_and_does_not_publish_the_card(make):
    Image.frombytes("RGBA", (500, 600), Random(0).randbytes(1_200_000)).save(noise := io.BytesIO(), "PNG")
    avatar = converted(make(noise.getvalue())).files["avatar.png"]
    assert (Image.open(io.BytesIO(avatar)).size, len(avatar) <= 1_000_000) == ((480, 480), True)
    assert b"chara\0" not in avatar


def test_a_square_card_is_stripped_too():
    square = picture((50, 50))
    assert converted(png(text_chunk(b"chara", card()), image=square)).files["avatar.png"] == square


def huge_png():
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    return png(text_chunk(b"chara", card()), image=picture()[:8] + header + picture()[33:])


@pytest.mark.parametrize(
    ("make", "key"),
    [
        (lambda: b"", "card_bad_json"),
        (lambda: b'{"name": "a",\n}', "card_bad_json"),
        (lambda: b"[]", "not_a_card"),
        (lambda: b'{"spec": "lorebook_v3", "data": {"description": "x"}}', "not_a_card"),
        (lambda: b"[" * 200_000, "card_too_deep"),
        (picture, "card_plain_picture"),
        (lambda: picture(kind="JPEG"), "card_plain_picture"),
        (lambda: png(chunk(b"tEXt", b"chara\0a")), "card_bad_chunk"),
        (lambda: png(chunk(b"zTXt", b"chara\0\0" + zlib.compress(bytes(PART_BYTES + 1)))), "card_part_too_large"),
        (huge_png, "picture_too_large"),
        (lambda: charx({"card.json": bytes(PART_BYTES + 1)}), "card_part_too_large"),
        (lambda: charx({"card.json": card()}, zipfile.ZIP_BZIP2), "card_bad_zip"),
        (lambda: charx({"card.json": card()})[:-30], "card_bad_zip"),
        (lambda: charx({"a/card.json": card()}), "card_no_json"),
        (lambda: charx({"card.json": card(), "../a.png": b""}), "card_bad_path"),
        (lambda: charx({"card.json": card(3, assets=icon("embeded:///a.png"))}), "card_bad_path"),
        (lambda: card(description="x" * 30_000), "card_too_wordy"),
        (lambda: card(character_book={"entries": [ENTRY] * 501}), "too_many_facets"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(make, key):
    with pytest.raises(Problem) as raised:
        converted(make())
    assert raised.value.key == f"personas.{key}"
    assert all("card.json" in raised.value.say(language) for language in ("ja", "en"))


def outcome(data):
    try:
        converted(data)
    except Problem:
        return "refused"
    return "imported"


def test_damaged_files_import_or_are_refused_but_never_crash():
    random, outcomes = Random(1), set()
    originals = [data for data in FORMS.values() if len(data) < 10_000]
    originals += [charx({"card.json": card(3, assets=icon("embeded://a")), "a": picture(kind="WEBP")}, 0)]
    for _ in range(600):
        data = bytearray(random.choice(originals))
        at = random.randrange(len(data))
        data[at : at + random.choice((1, 1, 4, 50))] = random.randbytes(random.choice((0, 1, 1, 4)))
        outcomes.add(outcome(bytes(data)))
    assert outcomes == {"imported", "refused"}


def test_fields_of_any_type_give_a_valid_persona():
    random = Random(2)
    odd = [None, True, -1, 1e400, 10**40, "", " ", "a\n---\nb", "\ud800\0\x85", "{{", "/(/", "、", "no", "é" * 600, {}]
    odd += [[value] for value in odd] + [{"entries": 1}, [{"type": "icon", "uri": "data:,é"}], "\u0958" * 1500]
    fields = [*V1, "nickname", "assets", "system_prompt"]
    lore = [*ENTRY, "secondary_keys", "selective", "constant", "enabled", "priority", "use_regex", "extensions"]
    for _ in range(250):
        entry = ENTRY | {name: random.choice(odd) for name in random.sample(lore, 3)}
        book = {"entries": [entry], "scan_depth": random.choice(odd), "token_budget": random.choice(odd)}
        changed = {name: random.choice(odd) for name in random.sample(fields, 3)}
        assert outcome(card(3, character_book=book, **changed)) == "imported"
