from datetime import timedelta

import pytest


def test_a_stranger_gets_one_notice_a_day_and_costs_nothing(english, platform, model, clock, stored):
    stranger = platform.person("Nobody", paired=False)
    assert "private Kodama" in stranger.say("my secret plan").text
    assert not stranger.say("hello?")
    assert not stranger.say("/memories")
    clock.advance(timedelta(hours=25))
    assert "private Kodama" in stranger.say("hello again").text
    assert not model.requests
    assert "secret plan" not in stored()


def test_no_deferral_is_left_spinning_for_a_stranger(on_discord):
    stranger = on_discord.person("Nobody", paired=False)
    stranger.say("one")
    stranger.say("two")
    assert not on_discord.standin.thinking


def test_pairing_ends_in_an_introduction_of_a_few_taps(platform, inside):
    aki = platform.person(paired=False)
    aki.say(f"／pair {inside.invite().lower()}")
    assert "Where would you like to begin?" in aki.press("English").text
    aki.press("Write a first note")
    assert aki.say("I start the new job on Monday.").text == "Noted (work)."


def test_a_code_works_once_and_expires(english, platform, clock, inside):
    used, old = inside.invite(), inside.invite()
    assert "You're paired" in platform.person("First", paired=False).say(f"/pair {used}").text
    late = platform.person("Second", paired=False)
    assert "wrong, used or expired" in late.say(f"/pair {used}").text
    clock.advance(timedelta(hours=25))
    assert "wrong, used or expired" in late.say(f"/pair {old}").text
    assert inside.person(late.person_id) is None


def test_guessing_stops_after_five_tries_even_with_the_right_code(english, on_line, inside):
    guesser = on_line.person(paired=False)
    for number in range(5):
        guesser.say(f"/pair AAAAA-2222{number}")
    assert "Too many" in guesser.say(f"/pair {inside.invite()}").text


@pytest.mark.parametrize("listed", ["person", "room", "server"])
def test_the_allow_list_serves_without_pairing(english, environ, discord, request, listed):
    user, place = discord.add_user("Aki"), discord.add_room("lounge")
    environ["KODAMA_ALLOW"] = f"line:U1, discord:{ {'person': user, 'room': place.id, 'server': place.server}[listed] }"
    platform = request.getfixturevalue("on_discord")
    aki, room = platform.person("Aki", paired=False), platform.room("lounge", admitted=False)
    assert ("Noted" in aki.say("I like rain.").text) == (listed == "person")
    assert ("Noted" in aki.say("I like snow.", room).text) == (listed != "person")


def test_only_a_paired_person_can_admit_a_room(aki, platform):
    room, guest = platform.room(admitted=False), platform.person("Guest", paired=False)
    assert "Only someone who is paired" in guest.say("/admit", room).text
    aki.say("hello everyone", room)
    assert "I'm in" in aki.press("Let Kodama in", room).text
    assert "Noted" in guest.say("I bring the cake.", room).text
    assert "private Kodama" in guest.say("and in private?").text
    aki.say("/admit off", room)
    assert "don't talk in this room" in aki.say("still there?", room).text


def test_a_blocked_person_is_not_served_anywhere(aki, platform, inside):
    room = platform.room()
    inside.change_person(aki.person_id, blocked=True)
    assert not aki.say("hello")
    assert not aki.say("hello", room)
    assert not aki.say(f"/pair {inside.invite()}")


def test_in_a_line_group_it_answers_only_when_mentioned_named_or_quoted(english, on_line, line):
    aki, room = on_line.person(), on_line.room()

    def write(text, **more):
        return aki.send(line.message(aki.id, {"type": "text", "text": text, **more}, room.place), room)

    assert not write("The barbecue is on Saturday.")
    assert not write("/someotherbot hello")
    assert not write("a reply to a friend", quotedMessageId="12345")
    answer = write("Kodama, when is the barbecue?")
    assert "The barbecue is on Saturday." in answer.text
    assert write("thanks", quotedMessageId=answer.messages[0].id)
    assert aki.say("and by mention", room)


def test_it_greets_on_follow_and_join(english, on_line, line):
    aki, stranger, room = on_line.person(), on_line.person("New", paired=False), on_line.room(admitted=False)
    assert "your past self will answer" in aki.send(line.signed(line.event("follow", aki.id))).text
    assert "a code, send it here" in stranger.send(line.signed(line.event("follow", stranger.id))).text
    assert "/admit" in aki.send(line.signed(line.event("join", room=room.place)), room).text


def test_linked_accounts_recall_each_other_until_they_are_unlinked(english, on_line, on_discord, stored, app):
    phone, desk = on_line.person(), on_discord.person(paired=False)
    phone.say("My bike lock code is in the blue notebook.")
    command = next(line for line in phone.say("/link").text.splitlines() if line.startswith("/link"))
    assert "linked" in desk.say(command).text
    assert "blue notebook" in desk.say("Where is my bike lock code?").text
    desk.say("/link off")
    assert "blue notebook" not in desk.say("Where is my bike lock code?").text
    assert stored().count("blue notebook") == 2  # The memory and its turn, both where they were said.


def test_sharing_more_works_after_a_linked_account_has_removed_a_shared_category(english, on_line, on_discord):
    phone, desk, guest = on_line.person(), on_discord.person(paired=False), on_line.person("Ben")
    desk.say(next(line for line in phone.say("/link").text.splitlines() if line.startswith("/link")))
    phone.say(f"/share {guest.scope} work")
    desk.say("/categories remove work")
    assert "work, money" in phone.say(f"/share {guest.scope} + money").text.lower()
