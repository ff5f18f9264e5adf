from datetime import timedelta
from random import Random

import pytest

NEWS = "I am adopting a tortoise."


def test_a_room_keeps_the_words_for_less_than_a_day_and_the_summary_for_good(aki, platform, model, stack, stored):
    room = platform.room()
    model.respond = lambda request: {"summary": "Aki has a new pet."} if request.schema_name == "Notes" else None
    aki.say(NEWS, room)
    assert NEWS in stored()
    stack.advance(timedelta(hours=23, minutes=30))
    assert "tortoise" not in stored()
    assert "Aki has a new pet." in aki.say("/privacy summaries", room).text


def test_with_privacy_off_nothing_is_kept(aki, model, stored):
    aki.say("/cast lenora")
    aki.say("/privacy")
    assert "Nothing new is kept" in aki.press("Off").text
    model.script({"reply": "A tortoise!", "impression": "A tortoise person."})
    assert aki.say(NEWS).text == "A tortoise!"
    assert "wasn't kept" in aki.say(f"/note {NEWS}").text
    assert "tortoise" not in stored()


def test_anyone_in_a_room_can_see_erase_and_opt_out(english, platform, stored):
    room, guest, other = platform.room(), platform.person("Guest", paired=False), platform.person("Other")
    guest.say(NEWS, room)
    other.say("I am adopting a parrot.", room)
    assert "Only someone who is paired" in guest.say("/privacy full", room).text
    mine = guest.say("/memories", room).text
    assert NEWS in mine
    assert "parrot" not in mine
    guest.say("/privacy erase", room)
    guest.press("Yes, erase", room)
    guest.press("Opt out", room)
    guest.say("The tortoise arrives on Friday.", room)
    assert "tortoise" not in stored()
    assert "parrot" in stored()


def test_a_discord_reply_sees_the_channel_without_storing_it_or_those_who_opted_out(on_discord, discord, model, stored):
    aki, shy, room = on_discord.person(), on_discord.person("Shy"), on_discord.room()
    shy.say("/privacy out", room)
    shy.say("SHY asks the bot", room)
    discord.write(shy.id, "SHY writes", room.place)
    discord.write(aki.id, NEWS, room.place)
    aki.say("Any thoughts?", room)
    assert NEWS in model.requests[-1].text
    assert "SHY" not in model.requests[-1].text
    assert "tortoise" not in stored()


def test_a_personal_command_in_a_room_answers_only_the_asker_or_not_at_all(aki, platform):
    room = platform.room()
    aki.say("/mission mission Keep bees")
    heard = aki.say("/mission", room)
    assert heard.ephemeral if platform.name == "discord" else "private chat" in heard.text
    assert "bees" not in "".join(message.text for message in room.onlooker.visible(room.id))


def test_a_note_made_in_a_discord_channel_goes_to_the_private_journal(on_discord, inside):
    aki, room = on_discord.person(), on_discord.room()
    assert aki.say(f"/note {NEWS}", room).ephemeral
    assert [len(inside.memories(scope)) for scope in (aki.scope, room.scope)] == [1, 0]


COMMANDS = (
    "/memories", "/memories pets", "/why", "/profile", "/mission", "/past 2026-06-10 pets?", "/privacy summaries",
    "/cast echo", "/cast lenora", "/cast echo nimbo", "/settings journal on", "/settings journal off",
    "/privacy full", "/privacy light", "/mode journal", "/mode reply", "/forget pets", "/reminders", "/notes",
    "/note {}", "/profile {}", "/mission values {}", "/remind in 2 hours {}",
)  # fmt: skip


@pytest.mark.parametrize("seed", range(2))
def test_no_private_or_other_room_text_reaches_any_prompt_or_reply(english, platform, model, seed):
    """Each text carries its home's mark, and the model repeats every mark that it sees into all that it writes."""
    random = Random(f"{platform.name}{seed}")
    people = {f"P{number}": platform.person(f"Name{number}") for number in range(3)}
    rooms = {f"R{n}": platform.room(**({"server": f"s{n}"} if platform.name == "discord" else {})) for n in range(2)}
    every_mark = [*people, *rooms, *(f"S{name}" for name in people)]

    def marks(text):
        return {mark for mark in every_mark if f"<{mark}>" in text}

    def parrot(request):
        echo = " ".join(f"<{mark}>" for mark in sorted(marks(request.text))) or "none"
        return {f: echo for f in ("reply", "summary", "impression", "topic") if f in request.schema["properties"]}

    model.respond = parrot
    for name, person in people.items():
        person.say(f"/note #hobbies I love pets <S{name}>")
    recalled = 0
    for _ in range(45):
        name, where = random.choice(list(people)), random.choice([None, None, *rooms])
        person, room, other = people[name], rooms.get(where), random.choice(list(people))
        text = random.choice([
            "My pets are well {}", "How are my pets? {}", random.choice(COMMANDS), random.choice(COMMANDS),
            f"/share {people[other].person_id} hobbies", f"/ask {people[other].person_id} pets?",
        ])  # fmt: skip
        personal = text.startswith(("/note ", "/mission", "/past", "/ask", "/share", "/notes", "/settings", "/mode"))
        at_home = not room or (personal and platform.name == "discord")
        model.requests.clear()
        heard = person.say(text.format(f"<{name if at_home else where}>"), room)
        allowed = {name, f"S{name}"} if at_home else {where}
        allowed |= {f"S{other}"} if at_home and text.startswith("/ask") else set()
        seen = marks(heard.text + "".join(request.text for request in model.requests))
        assert seen <= allowed, (text, name, where)
        recalled += bool(seen)
    for where, room in rooms.items():
        assert marks("".join(message.text for message in room.onlooker.visible(room.id))) <= {where}
    assert recalled > 10


@pytest.mark.parametrize("command", ["/forget {}", "/privacy erase yes", "/privacy out"])
def test_what_was_taken_back_does_not_return_through_discords_history(english, on_discord, model, command, inside):
    aki, other, room = on_discord.person(), on_discord.person("Other"), on_discord.room()
    model.script({"reply": "A tortoise, how slow."})
    aki.say(NEWS, room)
    aki.say(command.format(inside.memories(room.scope)[0].id), room)
    other.say("Is anyone adopting anything?", room)
    assert "tortoise" not in model.requests[-1].text


def test_erasing_reaches_replies_that_outlived_the_words(english, on_line, model, clock, stored, stack):
    aki, other, room = on_line.person(), on_line.person("Other"), on_line.room()
    aki.say("/cast lenora", room)
    aki.say(NEWS, room)
    clock.advance(timedelta(hours=20))
    model.script({"reply": "Aki has a tortoise.", "impression": "Asks about the tortoise."})
    other.say("Any news?", room)
    stack.advance(timedelta(hours=4))
    aki.say("/privacy erase yes", room)
    assert "tortoise" not in stored()


def test_a_line_group_sees_a_persons_page_only_if_they_insist(english, on_line):
    aki, room = on_line.person(), on_line.room()
    assert aki.say("/profile I keep bees.", room).text == "Saved."
    assert "bees" not in aki.say("/profile", room).text
    assert "bees" in aki.press("Show it anyway", room).text


def test_a_note_outlasts_light_privacy(english, on_line, stack, inside):
    aki = on_line.person()
    aki.say("/privacy light")
    aki.say("/note My daughter was born today.")
    aki.say(NEWS)
    stack.advance(timedelta(hours=24))
    assert [memory.text for memory in inside.memories(aki.scope)] == ["My daughter was born today."]


def test_a_reminder_told_to_the_past_self_is_not_brought_by_a_companion(english, on_line, model, stack):
    aki = on_line.person()
    aki.say("remind me in 10 minutes to call the clinic")
    aki.say("/cast lenora")
    stack.advance(timedelta(minutes=11))
    assert aki.heard().bubbles[0].name == "Past self"
