"""What goes with a forgotten message and what stays, with a model that never repeats a word of it."""

from datetime import timedelta

import pytest

SECRET = "I hid the zebrafish money in the attic."
RETOLD = "cash under the roof"


def reworder(request):
    knows = "zebrafish" in request.text or RETOLD in request.text
    said = f"Ah, the {RETOLD}." if knows else "Nice weather."
    return {name: said for name in ("reply", "summary", "impression") if name in request.schema["properties"]}


@pytest.fixture
def aki(english, on_line, model):
    model.respond = reworder
    aki = on_line.person()
    aki.say("/cast lenora")
    return aki


def unsend(line, user, request, room=None):
    event = line.event("unsend", user.id, room and room.place, unsend={"messageId": request.message_id})
    return user.send(line.signed(event), room)


def test_earlier_replies_stay_and_later_ones_leave_a_mark(aki, line, clock, inside, stored, model):
    aki.say("Good morning.")
    clock.advance(timedelta(minutes=5))
    aki.say(SECRET)
    secret = aki.last_request
    aki.say("Anyway.")
    unsend(line, aki, secret)
    assert [(turn.text, len(turn.replies), turn.removed) for turn in inside.turns(aki)] == [
        ("Good morning.", 1, None),
        ("Anyway.", 0, "forgotten"),
    ]
    assert RETOLD not in stored()
    aki.say("Still there?")
    assert "no longer kept" in model.requests[-1].text


def test_a_correction_leaves_the_replies_that_no_model_wrote(english, on_line, line, inside):
    aki = on_line.person()
    aki.say("I bought a red bicycel.")
    first = aki.last_request
    for topic in ("Tea", "Rain", "Chess"):
        aki.say(f"{topic} again.")
    aki.say("What about my red bicycel?")
    edit(line, aki, first, "I bought a red bicycle.")
    turns = inside.turns(aki)
    assert turns[0].text == "I bought a red bicycle."
    assert [turn.removed for turn in turns] == [None, None, None, None, "edited"], "only the last one quoted it"


def test_a_summary_is_written_again_without_waiting_for_more_talk(aki, line, inside):
    aki.say(SECRET)
    secret = aki.last_request
    for number in range(4):
        aki.say(f"Mild, take {number}.")
    assert RETOLD in inside.summaries(aki.place, ["lenora"])["lenora"].text
    unsend(line, aki, secret)
    assert inside.summaries(aki.place, ["lenora"])["lenora"].text == "Nice weather."


def test_a_message_that_was_unsent_on_its_way_reaches_no_model(aki, line, model, stored):
    late = line.say(aki.id, SECRET)
    unsend(line, aki, late)
    assert "taken back" in aki.send(late).text
    assert not model.requests
    assert "zebrafish" not in stored()


def test_an_answer_that_a_forgetting_overtakes_is_written_afresh(aki, model, inside, stored):
    aki.say(SECRET)
    [memory] = inside.memories(aki.scope)

    def overtaken(request):
        model.respond = reworder
        inside.forget(aki.scope, [memory.id])
        return reworder(request)

    model.respond = overtaken
    assert aki.say("Guess what?").text == "Nice weather."
    assert RETOLD not in stored()
    assert [reply.text for turn in inside.turns(aki) for reply in turn.replies] == ["Nice weather."]


def held_answer_to(text, user, on_line, line, stack):
    late, line.quota = line.say(user.id, text), 0
    on_line.post(late)
    stack.clock.sleep(120)
    stack.drain()
    line.quota = None


def test_a_held_answer_that_is_withdrawn_is_written_again(aki, on_line, line, stack, inside, stored):
    aki.say(SECRET)
    secret = aki.last_request
    held_answer_to("Guess what?", aki, on_line, line, stack)
    unsend(line, aki, secret)
    assert RETOLD not in stored()
    assert aki.say("/usage").messages[0].text == "Nice weather."
    assert [(turn.text, turn.replies[0].text) for turn in inside.turns(aki)] == [("Guess what?", "Nice weather.")]


def test_a_held_confirmation_outlasts_the_forgetting_of_what_it_carried(aki, on_line, line, stack):
    aki.say(SECRET)
    secret = aki.last_request
    held_answer_to("Guess what?", aki, on_line, line, stack)
    held_answer_to("/remind every day at 12:58 feed the cat", aki, on_line, line, stack)
    unsend(line, aki, secret)
    heard = aki.say("/usage").text
    assert "Reminder set" in heard
    assert "zebra" not in heard


def test_a_held_answer_to_a_command_is_replaced_by_a_notice(aki, on_line, line, stack):
    aki.say(SECRET)
    secret = aki.last_request
    held_answer_to("/memories", aki, on_line, line, stack)
    unsend(line, aki, secret)
    heard = aki.say("Hello?").text
    assert "ask again" in heard
    assert "zebra" not in heard


def test_an_unsend_in_a_light_room_keeps_the_other_days_in_the_summary(aki, on_line, line, stack, model, inside):
    plans = ("picnic", "karaoke", "hike")

    def noting(request):
        kept = " ".join(word for word in (*plans, "oops") if word in request.text) or "nothing"
        return {name: kept for name in ("reply", "summary") if name in request.schema["properties"]}

    model.respond, room = noting, on_line.room(by=aki)
    aki.say("/cast lenora", room)
    requests = []
    for text in (plans[0], "oops wrong chat", *plans[1:]):
        aki.say(f"Listen: {text}.", room)
        requests.append(aki.last_request)
        stack.advance(timedelta(hours=25))
    assert set(inside.summaries(room.place, ["lenora"])["lenora"].text.split()) == {*plans, "oops"}
    unsend(line, aki, requests[1], room)
    assert inside.summaries(room.place, ["lenora"])["lenora"].text == "picnic karaoke hike"


def test_a_reply_goes_with_what_it_read_in_discords_own_history(english, on_discord, model, inside, stored):
    model.respond = reworder
    dan = on_discord.person()
    room = on_discord.room(by=dan)
    dan.say("/privacy full", room)
    inside.add_old_memory(room.scope, dan.person_id, "old-secret", SECRET)
    dan.say("What money is in the attic?", room)
    dan.say("/cast lenora", room)  # The past self's answers leave her turns, but Discord still shows them.
    assert RETOLD in dan.say("Hm?", room).text
    inside.forget(room.scope, ["old-secret"])
    assert RETOLD not in stored()


def test_a_journal_entry_is_answered_again_by_the_past_self_whoever_has_joined(aki, on_line, line, stack, model):
    aki.say("/cast echo")
    aki.say("Oops, wrong chat.")
    oops = aki.last_request
    held_answer_to("I am afraid of my quokka boss.", aki, on_line, line, stack)
    unsend(line, aki, oops)
    model.requests.clear()
    assert aki.say("/cast lenora").messages[0].text == "Nice weather."
    assert ["Lenora" in request.text for request in model.requests if "quokka" in request.text] == [False]


def test_a_former_guest_does_not_get_the_answer_that_was_held_for_them(aki, on_line, line, stack, inside, stored):
    ben = on_line.person("Ben")
    ben.say("/usage")
    aki.say(f"/note #money {SECRET}")
    aki.say(f"/share {ben.person_id} money")
    held_answer_to(f"/ask {aki.person_id} What money is in the attic?", ben, on_line, line, stack)
    assert RETOLD in stored()
    aki.say(f"/share {ben.person_id} off")
    assert RETOLD not in stored()


def edit(line, user, request, text):
    message = {"id": request.message_id, "type": "text", "text": text}
    user.send(line.signed(line.event("messageEdited", user.id, message=message)))


def test_a_held_reminder_is_corrected_with_its_message(aki, line, stack):
    aki.say("remind me in 10 minutes to take my blod pills")
    asked, line.quota = aki.last_request, 0
    stack.advance(timedelta(minutes=15))
    line.quota = None
    edit(line, aki, asked, "remind me in 10 minutes to take my blood pills")
    assert "take my blood pills" in aki.say("/usage").messages[0].text


def test_a_note_that_is_edited_on_line_is_kept_without_its_command(aki, line, inside):
    aki.say("/note #work I like tae")
    edit(line, aki, aki.last_request, "/note #work I like tea")
    assert [memory.text for memory in inside.memories(aki.scope)] == ["I like tea"]


def test_an_edit_reaches_what_came_from_a_message_that_has_expired(aki, line, clock, stack, stored):
    aki.say("/privacy light")
    aki.say(SECRET)
    secret = aki.last_request
    clock.advance(timedelta(hours=23))
    stack.advance(timedelta(hours=1))
    assert RETOLD in stored()
    edit(line, aki, secret, "Never mind.")
    assert RETOLD not in stored()


@pytest.mark.sqlite(reason="fifty turns")
def test_a_summary_that_has_no_checkpoint_is_written_again_from_more_than_the_latest_turns(aki, line, model, inside):
    def noting(request):
        kept = "picnic" if "picnic" in request.text else "nothing"
        return {"summary": kept} if request.schema_name == "Notes" else None

    model.respond = noting
    for text in ("The picnic is on Sunday.", *(f"Take {number}." for number in range(44))):
        aki.say(text)
    unsend(line, aki, aki.last_request)
    assert set(inside.summaries(aki.place, ["lenora"])["lenora"].text.split()) == {"picnic"}


def test_erasing_waits_for_an_export_that_is_being_packed(aki, on_line, line, stack, inside):
    aki.say(SECRET)
    aki.say("/erase")
    for text in ("/export", "/export link", "/erase confirm"):
        on_line.post(line.say(aki.id, text))
        stack.drain(jobs=False)
    stack.drain()
    heard = aki.heard().text
    assert ("erased nothing yet" in heard, heard.count("The link works for")) == (True, 1)
    assert inside.memories(aki.scope)
    aki.say("/erase confirm")
    assert not inside.memories(aki.scope)


def test_a_reminder_follows_an_edit_of_a_request_that_has_expired(aki, line, clock, inside):
    aki.say("/privacy light")
    aki.say("remind me every day at 9pm to take my blod pills")
    clock.advance(timedelta(hours=23))
    edit(line, aki, aki.last_request, "remind me every day at 9pm to take my blood pills")
    assert [reminder.words for reminder in inside.coming_reminders([aki.scope])] == ["take my blood pills"]


def test_a_notice_in_an_outage_does_not_quote_what_may_have_been_forgotten(
    english, on_discord, discord, stack, outage, inside
):
    aki = on_discord.person()
    aki.say("Hello there.")
    [earlier] = inside.memories(aki.scope)
    on_discord.post(discord.say(aki.id, SECRET))
    inside.forget(aki.scope, [earlier.id])
    with outage("dynamodb"):
        stack.drain()
    assert aki.heard()
    assert SECRET not in discord.messages[-1].body["content"]
