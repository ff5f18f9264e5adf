"""The journal's photos: kept if the person wants that, shown again, exported and forgotten."""

from datetime import timedelta
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest

from kodama.people.model import Privacy
from tests.fixtures.photos import PLACE, colour_of, photo

pytestmark = pytest.mark.usefixtures("english", "eyes")


@pytest.fixture
def files(app):
    """Every version of every kept photo."""
    return lambda: [app.bucket.get(it.path, version=it.version).body for it in app.bucket.versions("album/")]


@pytest.fixture
def colours(shown):
    return lambda heard: [colour_of(jpeg) for jpeg in shown(heard)]


@pytest.fixture
def keeper(aki):
    aki.say("/photos on")
    return aki


@pytest.fixture
def on_the_phone(on_line):
    aki = on_line.person()
    aki.say("/photos on")
    aki.send_photo(photo("blue"))
    return aki


def river(inside, user):
    return next(memory.id for memory in inside.memories(user.scope) if "river" in memory.text)


def test_it_is_off_and_offered_once_and_accepting_keeps_the_photo_in_hand(aki, files):
    assert "Keep my photos" in aki.send_photo(photo("red")).buttons
    assert not files()
    aki.press("Keep my photos")
    assert [(colour_of(it), PLACE.encode() in it) for it in files()] == [("red", False)]


def test_whoever_passes_over_the_offer_is_not_asked_again(aki, files):
    aki.send_photo(photo("red"))
    assert (aki.send_photo(photo("blue")).text, files()) == ("Lovely.", [])
    assert "Keep my photos" in aki.say("show me the photo of the river").buttons


@pytest.mark.parametrize(
    ("on", "off"), [("Keep my photos", "stop keeping my photos"), ("写真も残して", "もう写真は残さないで")]
)
def test_it_is_switched_in_words_and_off_says_what_becomes_of_the_kept(aki, files, inside, on, off):
    aki.say(on)
    aki.send_photo(photo("red"))
    heard = aki.say(off)
    language = inside.person(aki.scope).language
    assert inside.text(language, "photos.still_kept", count=1) in heard.text
    aki.press(inside.text(language, "photos.delete_button"))
    assert len(files()) == 1
    aki.press(inside.text(language, "photos.really_button"))
    aki.send_photo(photo("blue"))
    assert (files(), len(inside.memories(aki.scope))) == ([], 2)


def test_they_are_found_by_what_is_in_them_their_caption_or_their_day(keeper, stack, model, colours, no_jobs):
    keeper.send_photo(photo("red"))
    keeper.say("That was our trip to Nara.")
    stack.advance(timedelta(days=7))
    keeper.send_photo(photo("blue"))
    keeper.send_photo(photo("lime"))
    calls = len(model.requests)
    asked = {
        "show me the photo of the river": ["blue"],
        "Can you show me the bicycle picture?": ["red"],
        "show me the photos from Nara": ["red"],
        "show me last week's photos": ["red"],
        "show me the photos I took today": ["blue", "lime"],
        "show me my photos": ["red", "blue", "lime"],
        "show me the photo of the giraffe": [],
        "show me the photo of the river from last week": [],
        "/photos tree": ["lime"],
        "先週の写真見せて": ["red"],
        "川の写真を見せて": ["blue"],
        "今日撮った川の写真見せて": ["blue"],
        "最近の写真が見たい": ["red", "blue", "lime"],
    }
    assert {words: colours(keeper.say(words)) for words in asked} == asked
    assert len(model.requests) == calls


@pytest.mark.parametrize("talk", ["show me a picture of a cat", "あなたの写真見せて", "友達に写真を見せてもらった"])
def test_talk_about_pictures_is_no_request(keeper, talk):
    assert keeper.say(talk).text == "Lovely."


def test_the_latest_four_are_shown_and_the_rest_counted(keeper, colours):
    for colour in ("red", "blue", "blue", "lime", "lime"):
        keeper.send_photo(photo(colour))
    heard = keeper.say("/photos recent")
    assert (colours(heard), len(heard.buttons)) == (["blue", "blue", "lime", "lime"], 4)
    assert "latest 4 of 5" in heard.text


def test_a_room_never_sees_them(keeper, platform):
    keeper.send_photo(photo("blue"))
    room = platform.room()
    for words in ("show me the photo of the river", "/photos river"):
        heard = keeper.say(words, room)
        assert heard.ephemeral or not heard.pictures
    assert not room.heard().pictures


def test_only_what_the_journal_keeps_for_good_has_its_picture_kept(keeper, inside, files):
    keeper.say("/cast lenora")
    keeper.send_photo(photo("red"))
    keeper.say("/cast echo")
    inside.change_person(keeper.scope, privacy=Privacy.LIGHT)
    keeper.send_photo(photo("lime"))
    keeper.say("/mode journal")
    keeper.send_photo(photo("blue"))
    assert list(map(colour_of, files())) == ["blue"]


@pytest.mark.parametrize("entry", ["", "We walked along the bank all afternoon."])
def test_on_this_day_brings_the_days_photo(keeper, stack, inside, colours, no_jobs, entry):
    keeper.send_photo(photo("blue"))
    if entry:
        keeper.say(entry)
    stack.clock.advance(timedelta(days=365))
    keeper.say("/rituals memory 12:30")
    stack.advance(timedelta(hours=1))
    heard = keeper.heard()
    assert ((entry or "A photo from a year ago today") in heard.text, colours(heard)) == (True, ["blue"])


def test_forgetting_takes_the_picture_and_undo_brings_it_back(keeper, inside, files, colours, stored):
    keeper.send_photo(photo("red"))
    keeper.send_photo(photo("blue"))
    keeper.say(f"/forget {river(inside, keeper)}")
    assert (list(map(colour_of, files())), stored().count("JFIF")) == (["red"], 1)
    keeper.press("Undo")
    assert colours(keeper.say("/photos river")) == ["blue"]


def test_a_corrected_description_keeps_its_picture_until_it_is_forgotten(keeper, inside, files, colours):
    keeper.send_photo(photo("blue"))
    keeper.say(f"/edit {(memory := river(inside, keeper))} The Kamo at dusk")
    assert colours(keeper.say("/photos Kamo")) == ["blue"]
    keeper.say(f"/forget {memory}")
    assert not files()


def test_the_hourly_job_removes_links_and_sealed_copies(on_the_phone, stack, app, inside):
    on_the_phone.say("/photos river")
    on_the_phone.say(f"/forget {river(inside, on_the_phone)}")
    assert len(app.bucket.versions("shown/")) == 2
    stack.clock.advance(timedelta(hours=22))
    stack.advance(timedelta(hours=1))
    assert not app.bucket.versions("shown/")


def test_a_link_works_only_at_its_own_address_and_for_less_than_a_day(on_the_phone, stack, app, shown):
    heard = on_the_phone.say("/photos river")
    path, [kept] = urlsplit(heard.pictures[0].url).path, app.bucket.listing("album/")
    for other in (path[:-12] + "00000000.jpg", f"/{kept.path}", f"/{kept.path.replace('photos', 'pictures')}"):
        assert stack.request("GET", other, {}, b"").status == 404
    assert shown(heard)
    stack.clock.advance(timedelta(hours=22))
    assert not shown(heard)


def test_unsending_takes_the_picture_and_ends_its_link(on_the_phone, line, files, shown):
    message = on_the_phone.last_request.message_id
    heard = on_the_phone.say("/photos river")
    assert shown(heard)
    on_the_phone.send(line.signed(line.event("unsend", on_the_phone.id, unsend={"messageId": message})))
    assert (files(), shown(heard)) == ([], [])


def test_erasing_leaves_no_picture(keeper, app, inside):
    keeper.send_photo(photo("blue"))
    assert keeper.say("/photos river").pictures
    inside.erase_person(inside.person(keeper.scope))
    assert app.bucket.versions("album/") + app.bucket.versions("shown/") == []


def test_a_failing_bucket_costs_only_the_picture(keeper, outage, inside, files):
    keeper.send_photo(photo("blue"))
    with outage("s3", lambda call: call.params.get("Key", "").startswith(("album/", "shown/"))):
        assert keeper.send_photo(photo("red")).text == "Lovely."
        heard = keeper.say("/photos river")
    assert ("A blue river" in heard.text, heard.pictures) == (True, [])
    assert (len(inside.memories(keeper.scope)), len(files())) == (2, 1)


def test_an_export_holds_them_as_files_and_restores_them(keeper, stack, new_stack, environ, owner_runs, files):
    keeper.send_photo(photo("blue"))
    Path("mine.zip").write_bytes(stack.follow(keeper.say("/export").text.split()[-1]))
    with ZipFile(BytesIO(Path("mine.zip").read_bytes())) as packed:
        assert [packed.read(name) for name in packed.namelist() if name.endswith(".jpg")] == files()
        assert b'"ref"' not in packed.read("items.jsonl")
    empty = new_stack(environ)
    assert owner_runs("restore", "mine.zip", on=empty).status == 0
    assert [empty.app.bucket.get(it.path).body for it in empty.app.bucket.listing("album/")] == files()


@pytest.mark.parametrize("removal", ["/forget {memory}", "/photos remove yes"])
def test_restoring_an_older_export_does_not_bring_one_back(keeper, owner_runs, inside, files, removal):
    keeper.send_photo(photo("blue"))
    owner_runs("export", "before")
    assert len(list(Path("before").rglob("*.jpg"))) == 1
    keeper.say(removal.format(memory=river(inside, keeper)))
    assert owner_runs("restore", "before").status == 0
    assert not files()


def test_the_switch_works_while_the_bucket_is_down(keeper, outage, inside):
    with outage("s3", lambda call: call.params.get("Prefix", "").startswith("album/")):
        assert keeper.say("/photos off").text == inside.text("en", "photos.is_off")
        assert keeper.say("/photos remove").text == inside.text("en", "photos.unavailable")
