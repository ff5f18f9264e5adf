"""Photos that are sent together, and the picture staying in view."""

from base64 import b64decode
from datetime import timedelta
from io import BytesIO

import pytest
from PIL import Image

from kodama.people.model import Privacy
from kodama_cli.standins.model import error
from tests.fixtures.photos import PLACE, colours_in, looking, photo

pytestmark = pytest.mark.usefixtures("english", "eyes")
COLOURS = ["red", "blue", "lime"]


@pytest.fixture
def phone(on_line, inside):
    aki = on_line.person()
    inside.change_person(aki.scope, knows_of_kept_photos=True)
    return aki


@pytest.fixture
def three(phone, line):
    return line.attach_together(phone.id, [photo(colour) for colour in COLOURS])


@pytest.fixture
def one_by_one(on_line, stack):
    """Each request is taken from the queue before the next arrives."""

    def deliver(*requests):
        for request in requests:
            on_line.post(request)
            stack.step()
        stack.drain()

    return deliver


def unsending(line, user, request):
    return line.signed(line.event("unsend", user.id, unsend={"messageId": request.message_id}))


def texts(inside, user):
    return [memory.text for memory in sorted(inside.memories(user.scope), key=lambda memory: memory.time)]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_photos_sent_together_get_one_answer_from_two_calls(platform, stack, model, inside, language):
    aki = platform.person()
    inside.change_person(aki.scope, knows_of_kept_photos=True, language=language, language_chosen=True)
    for request in platform.standin.attach_together(aki.id, [photo(colour) for colour in COLOURS]):
        platform.post(request)
    stack.drain()
    assert aki.heard().text == "Lovely."
    assert [colours_in(request) for request in model.requests] == [COLOURS, COLOURS]
    assert inside.text(language, "prompt.picture_new", number=3) in model.requests[-1].text
    assert [(it.described, it.text.count("A ")) for it in inside.memories(aki.scope)] == [(True, 1)] * 3
    assert not inside.talk(aki.place).photos


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 1, 2, 0, 1)])
def test_a_set_may_come_in_any_order_and_in_separate_batches(phone, three, one_by_one, model, inside, order):
    one_by_one(*(three[position] for position in order))
    heard = phone.heard()
    assert (heard.text, heard.pushed) == ("Lovely.", False)
    assert [colours_in(request) for request in model.requests] == [COLOURS, COLOURS]
    assert [colour in text for colour, text in zip(COLOURS, texts(inside, phone), strict=True)] == [True] * 3


def test_a_set_that_lacks_a_photo_is_answered_without_a_push_and_so_is_the_straggler(phone, three, one_by_one, model):
    one_by_one(three[0], three[2])
    heard = phone.heard()
    assert (heard.text, heard.pushed, colours_in(model.requests[-1])) == ("Lovely.", False, ["red", "lime"])
    assert phone.send(three[1]).text == "Lovely."
    assert len(model.requests) == 4


@pytest.mark.parametrize("position", [0, 1, 3])
def test_a_caption_shares_the_answer_wherever_it_falls(phone, three, on_line, line, stack, model, inside, position):
    three.insert(position, line.say(phone.id, "Which is best?"))
    for request in three:
        on_line.post(request)
    stack.drain()
    assert (phone.heard().text, len(model.requests)) == ("Lovely.", 2)
    assert ("Which is best?" in model.requests[-1].text, colours_in(model.requests[-1])) == (True, COLOURS)
    assert len(inside.memories(phone.scope)) == 4


def test_a_caption_that_overtakes_a_photo_that_never_comes_is_answered(phone, three, line, one_by_one, model):
    one_by_one(three[0], line.say(phone.id, "Which is best?"), three[1])
    assert (phone.heard().text, len(model.requests)) == ("Lovely.", 2)
    assert "Which is best?" in model.requests[-1].text


def test_in_journal_mode_a_set_is_noted_once(phone, three, one_by_one, inside):
    phone.say("/mode journal")
    one_by_one(*three)
    assert (len(phone.heard().bubbles), len(inside.memories(phone.scope))) == (1, 3)
    assert [turn.outside for turn in inside.turns(phone)] == [True]


def test_a_photo_that_is_unsent_while_it_waits_is_never_looked_at(phone, three, line, one_by_one, model, stored):
    one_by_one(three[0], unsending(line, phone, three[0]), three[1], three[2])
    assert [colours_in(request) for request in model.requests] == [COLOURS[1:]] * 2
    assert "bicycle" not in stored()


def test_one_photo_of_a_set_is_unsent_alone(phone, three, line, one_by_one, model, inside, stored):
    one_by_one(*three, unsending(line, phone, three[1]))
    phone.say("And now?")
    assert colours_in(model.requests[-1]) == ["red", "lime"]
    assert ("river" in stored(), len(inside.memories(phone.scope))) == (False, 3)


def test_a_photo_that_cannot_be_fetched_costs_only_itself(phone, three, line, one_by_one, inside):
    del line.contents[three[1].message_id]
    one_by_one(*three)
    assert phone.heard().text.startswith("Lovely.\nI missed 1 of the 3 photos.")
    assert len(inside.memories(phone.scope)) == 2


@pytest.mark.parametrize("slip", [{"photos": ["Only one."]}, error(400, message="At most 1 image(s) may be provided")])
def test_if_the_model_cannot_take_them_together_each_is_described_alone(phone, three, one_by_one, model, inside, slip):
    model.script(slip)
    one_by_one(*three)
    assert [colour in text for colour, text in zip(COLOURS, texts(inside, phone), strict=True)] == [True] * 3


def test_a_companion_who_is_called_in_while_they_wait_does_not_get_them(phone, three, line, one_by_one, model, inside):
    one_by_one(three[0], line.say(phone.id, "/cast lenora"), line.say(phone.id, "Hello there"))
    assert [colours_in(it) for it in model.requests if it.schema_name == "CompanionAnswer"] == [[]]
    assert [it.journal for it in inside.memories(phone.scope) if it.described] == [True]


def test_with_privacy_off_a_set_gets_one_answer_and_leaves_nothing(phone, three, one_by_one, model, inside, stored):
    inside.change_person(phone.scope, privacy=Privacy.OFF, keeps_photos=True)
    one_by_one(*three)
    assert (phone.heard().text, colours_in(model.requests[-1])) == ("Lovely.", COLOURS)
    phone.say("What was that?")
    assert not model.requests[-1].images
    assert not any(trace in stored() for trace in ("bicycle", "JFIF", '"ref'))


def test_the_picture_stays_in_view_for_three_turns_after_the_cached_prefix(aki, model):
    aki.send_photo(photo("red", (3000, 2000)), media_type="image/jpeg")
    for number in range(4):
        aki.say(f"What about part {number}?")
    answers = [it for it in model.requests if it.schema_name == "PastSelfAnswer"]
    assert [colours_in(it) for it in answers] == [["red"]] * 4 + [[]]
    assert answers[3].messages[:-1] == answers[4].messages[: len(answers[3].messages) - 1]
    sent = b64decode(answers[1].images[0].partition(",")[2])
    assert (Image.open(BytesIO(sent)).size, PLACE.encode() in sent) == ((1024, 683), False)


def test_it_leaves_after_a_quarter_of_an_hour_and_comes_back_when_quoted(phone, line, stack, model):
    phone.send_photo(photo("red"))
    quote = {"type": "text", "text": "And this?", "quotedMessageId": phone.last_request.message_id}
    stack.advance(timedelta(minutes=16))
    phone.say("Hello again")
    assert not model.requests[-1].images
    phone.send(line.message(phone.id, quote))
    assert colours_in(model.requests[-1]) == ["red"]


def test_at_most_four_are_in_view_and_all_are_described(phone, line, one_by_one, model, inside):
    one_by_one(*line.attach_together(phone.id, [photo("red")] * 6))
    assert ([len(it.images) for it in model.requests], len(inside.memories(phone.scope))) == ([6, 4], 6)


def test_another_try_at_the_answer_sees_it_too(aki, model):
    aki.send_photo(photo("red"))
    aki.say("/retry")
    assert [colours_in(it) for it in model.requests] == [["red"]] * 3


def test_a_forgotten_photo_leaves_the_view(aki, model, inside):
    aki.send_photo(photo("red"))
    aki.say(f"/forget {inside.memories(aki.scope)[0].id}")
    aki.say("What was that?")
    assert not model.requests[-1].images


@pytest.mark.parametrize("shared", [False, True])
def test_a_companion_sees_a_journal_photo_only_with_permission(aki, model, inside, shared):
    inside.change_person(aki.scope, journal_shared=shared)
    aki.send_photo(photo("red"))
    aki.say("/cast lenora")
    aki.say("What do you think?")
    assert colours_in(model.requests[-1]) == ["red"] * shared


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, message="image_url is only supported by certain models"),
        error(404, message="No endpoints found that support image input"),
        error(500, message="image input is not supported"),
        error(400, message="messages[1].content must be a string"),
    ],
)
def test_a_model_that_takes_no_pictures_answers_from_the_description(phone, model, refusal):
    model.respond = lambda it: refusal if it.images and it.schema_name != "Description" else looking(it)
    assert [phone.send_photo(photo("red")).text, phone.say("What is it?").text] == ["Lovely."] * 2
    assert [len(it.images) for it in model.requests] == [1, 1, 0, 0]
    assert "A red bicycle" in model.requests[-1].text
    assert model.requests[-1].schema


def test_a_picture_that_the_platform_has_dropped_costs_only_the_picture(phone, line, model):
    phone.send_photo(photo("red"))
    line.contents.clear()
    assert (phone.say("What is it?").text, model.requests[-1].images) == ("Lovely.", [])


def test_near_the_days_limit_the_pictures_go_before_the_answer_does(phone, three, one_by_one, model, inside, limits):
    one_by_one(*three)
    inside.spend_tokens(phone.scope, limits.person_daily_tokens - 40_000)
    assert (phone.say("Which is best?").text, model.requests[-1].images) == ("Lovely.", [])


def test_a_request_that_is_read_with_a_picture_in_view_waits_for_a_button(phone, model, inside):
    phone.say("/mode journal")
    phone.send_photo(photo("red"))
    phone.say("/mode reply")
    model.script({"reply": "", "requests": [{"do": "keep_photos", "said": "nice one", "text": "on"}]})
    assert phone.say("nice one").buttons
    assert not inside.person(phone.scope).keeps_photos


def test_if_waiting_photos_cannot_be_answered_they_are_told_and_the_talk_goes_on(phone, three, stack, monkeypatch):
    monkeypatch.setattr("kodama.chat.jpeg.as_jpeg", lambda *_: 1 / 0)
    assert "Sorry" in phone.send(three[0]).text
    stack.advance(timedelta(minutes=5))
    assert phone.say("Never mind.").text == "Lovely."
