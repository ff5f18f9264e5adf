from datetime import timedelta

import pytest

from kodama.aws.keys import Folder
from kodama_cli.standins.model import error

TRIO = {"Gonroku", "Lenora", "Nimbo"}


def speaker(request):
    return next(
        name for name in ("Gonroku", "Lenora", "Nimbo", "Past self") if f"as {name}," in request.text.replace('"', "")
    )


def chats(model):
    return [
        request for request in model.requests if request.schema_name not in ("Notes", "Findings", "Filing", "Entries")
    ]


def test_a_solo_reply_is_one_model_call_and_a_trio_three(aki, model):
    model.respond = lambda request: {"reply": f"This is what {speaker(request)} thinks."}
    aki.say("/cast lenora")
    aki.say("Good evening.")
    assert len(model.requests) == 1
    aki.say("/cast lenora nimbo gonroku")
    heard = aki.say("What shall I cook?")
    assert len(model.requests) == 4
    assert {name for name, _ in heard.bubbles} == TRIO
    assert all(text == f"This is what {name} thinks." for name, text in heard.bubbles)
    assert all(f'{name}: "{text}"' in model.requests[-1].text for name, text in heard.bubbles[:2])
    assert not heard.pushed


def test_in_a_room_each_has_its_own_name_and_avatar(aki, platform, model, environ):
    room = platform.room()
    aki.say("/cast lenora nimbo gonroku", room)
    heard = aki.say("Hello all", room)
    assert {message.name for message in heard.messages} == TRIO


def test_the_opener_varies_and_a_name_goes_first(english, on_line, model):
    aki = on_line.person()
    aki.say("/cast lenora nimbo gonroku")
    openers = [aki.say(f"Round {number}").bubbles[0].name for number in range(3)]
    assert openers[0] != openers[1] != openers[2]
    assert aki.say(f"What do you say, {openers[2]}?").bubbles[0].name == openers[2]
    assert aki.say("ニンボはどう思う？").bubbles[0].name == "Nimbo"


def test_when_one_fails_the_others_still_speak(aki, model):
    aki.say("/cast lenora nimbo gonroku")
    model.respond = lambda request: error(500) if speaker(request) == "Nimbo" else None
    assert {name for name, _ in aki.say("Hello").bubbles} == TRIO - {"Nimbo"}


def test_when_time_runs_short_the_reply_token_is_still_used(english, on_line, model, clock):
    aki = on_line.person()
    aki.say("/cast lenora nimbo gonroku")
    model.respond = lambda _: clock.advance(timedelta(seconds=26))
    heard = aki.say("Hello")
    assert (len(heard.bubbles), heard.pushed) == (2, False)


def test_with_no_model_a_companion_says_what_to_set(aki):
    aki.say("/cast lenora")
    assert "OPENAI_API_KEY" in aki.say("Hello").text


def test_markdown_is_stripped_for_line_only(aki, platform, model):
    aki.say("/cast lenora")
    model.script({"reply": "That is **not** a word."})
    assert aki.say("Hi").text == ("That is not a word." if platform.name == "line" else "That is **not** a word.")


def test_an_edit_in_s3_applies_within_a_minute_and_a_long_prompt_works(aki, app, model, clock):
    aki.say("/cast lenora")
    core = "---\nname: Lenora\n---\n" + "She hoards commas. " * 1100 + "THE END"
    app.bucket.put(Folder.PERSONAS.path("lenora", "en", "core.md"), core.encode())
    clock.advance(timedelta(minutes=1))
    aki.say("Hello")
    assert "THE END" in model.requests[-1].text
    assert len(model.requests[-1].text) > 20_000


def test_the_journal_reaches_a_companion_only_while_it_is_shared(aki, model):
    def parrot(request):
        leak = "LEAK heron" if "heron" in request.text else "nothing"
        return {field: leak for field in ("reply", "summary", "impression") if field in request.schema["properties"]}

    def lenora_knows():
        aki.say("Which bird did I see?")
        return "heron" in next(request for request in reversed(chats(model)) if speaker(request) == "Lenora").text

    model.respond = parrot
    aki.say("I saw a rare bird, a heron.")
    aki.say("/cast echo lenora")
    assert not any(lenora_knows() for _ in range(5))
    aki.say("/settings journal on")
    assert all(lenora_knows() for _ in range(5))
    aki.say("/settings journal off")
    assert not any(lenora_knows() for _ in range(5))


def test_a_character_that_left_is_no_longer_heard(english, on_line, model):
    aki = on_line.person()
    aki.say("/cast nimbo")
    model.script({"reply": "BEEP beep"})
    aki.say("I have a new kettle.")
    aki.say("/cast lenora")
    aki.say("Hello")
    assert "new kettle" in model.requests[-1].text
    assert "BEEP" not in model.requests[-1].text


def test_a_character_notices_an_absence(aki, model, clock):
    aki.say("/cast lenora")
    aki.say("Back soon.")
    clock.advance(timedelta(days=7, hours=14))
    aki.say("I'm back.")
    assert "2026-06-18 (Thu) 02:05\nThe last exchange was 7 days ago." in model.requests[-1].text


def test_each_character_writes_its_first_summary_after_five_turns_with_the_stronger_model(aki, model, environ, inside):
    model.respond = lambda r: (
        {"summary": f"Notes by {r.text.split('Your task')[1].split()[2]}"} if r.schema_name == "Notes" else None
    )
    aki.say("/cast lenora nimbo")
    for number in range(4):
        aki.say(f"Turn {number} is here.")
    assert not inside.summaries(aki.place, ["lenora", "nimbo"])
    aki.say("The fifth is here.")
    assert {request.model for request in model.requests if request.schema_name == "Notes"} == {"gpt-6.1-terra"}
    aki.say("Lenora, hello")
    assert "Notes by Lenora" in model.requests[-1].text
    assert "Notes by Nimbo" not in model.requests[-1].text


@pytest.mark.sqlite(reason="forty turns")
def test_the_chat_model_adds_to_a_summary_until_it_is_full_and_the_stronger_one_rewrites_it(aki, model, inside):
    written = iter(["F" * 1500, "", "Line\none.", *["x" * 300] * 3, "Afresh.", "Line two."])
    model.respond = lambda request: {"summary": next(written)} if request.schema_name == "Notes" else None

    def five_turns_later():
        for number in range(5):
            aki.say(f"Turn {number} is here.")
        asked = [request for request in model.requests if request.schema_name == "Notes"][-1]
        return asked, inside.summaries(aki.place, ["lenora"])["lenora"].text

    aki.say("/cast lenora")
    first = five_turns_later()[1]
    assert five_turns_later()[1] == first, "small talk adds nothing"
    asked, text = five_turns_later()
    assert (asked.model, text) == ("gpt-6-luna", f"{first}\nLine one.")
    *_, full = (five_turns_later()[1] for _ in range(3))
    assert len(full) == len(text) + 3 * 200
    asked, text = five_turns_later()
    assert (asked.model, full in asked.text, text) == ("gpt-6.1-terra", True, "Afresh.")
    assert five_turns_later()[1] == "Afresh.\nLine two."


def test_characters_who_answer_together_share_the_start_of_their_prompts(aki, model):
    aki.say("/cast lenora nimbo")
    aki.say("Hello, both of you.")
    first, second = (request.text.partition("- help:")[0] for request in chats(model)[-2:])
    assert "## Requests" in first
    assert first == second


def test_no_turn_leaves_the_prompt_before_a_summary_covers_it(english, on_line, model, stack):
    aki = on_line.person()
    model.respond = lambda request: error(500) if request.schema_name == "Notes" else None
    for number in range(17):
        aki.say(f"w{number}x")
    assert "w0x" in chats(model)[-1].text
    model.respond = lambda request: {"summary": "Caught up."} if request.schema_name == "Notes" else None
    stack.advance(timedelta(hours=1))
    aki.say("Hello")
    assert [number for number in range(17) if f"w{number}x" in model.requests[-1].text] == list(range(7, 17))
    assert "Caught up." in model.requests[-1].text


def test_an_impression_follows_a_person_to_another_open_channel_and_no_further(english, on_discord, model):
    aki, first, second = on_discord.person(), on_discord.room(), on_discord.room()
    secret, elsewhere = on_discord.room(denied_to_everyone=1 << 10), on_discord.room(server="other")
    for room in (first, second, secret, elsewhere, None):
        aki.say("/cast lenora", room)
    model.script({"impression": "Keen, if sloppy.", "topic": "moving house"}, {"topic": "STAFF ONLY"})
    aki.say("I'm packing boxes.", first)
    aki.say("Between us...", secret)

    def prompt(room):
        aki.say("私最近何してたっけ？", room)
        return model.requests[-1].text

    seen = prompt(second)
    assert "moving house" in seen
    assert "Keen, if sloppy." in seen
    assert "packing boxes" not in seen
    assert "STAFF ONLY" not in seen
    assert "moving house" not in prompt(elsewhere) + prompt(None)


def test_the_friend_book_holds_the_profile_and_bounded_feelings(aki, model, clock):
    aki.say("/cast lenora nimbo")
    aki.say("/profile name Captain")
    aki.say("/profile I keep bees.")
    others = [{"name": "Nimbo", "impression": "Loud."}]
    model.respond = lambda _: {"impression": "Promising.", "affinity": 500, "mood": -500, "others": others}
    aki.say("Hello")
    aki.say("Lenora?")
    prompt = model.requests[-1].text
    assert 'Captain describes themselves: "I keep bees."' in prompt
    assert 'Your impression of Nimbo: "Loud."' in prompt
    assert "liking for them: 2 (-100 to 100). Your mood: -2" in prompt
    assert "Lenora (liking +4)\nPromising." in aki.say("/profile").text
    clock.advance(timedelta(days=2))
    aki.say("Lenora?")
    assert "Your mood: 0" in model.requests[-1].text


@pytest.mark.sqlite(reason="a long simulation: moto copies the growing table for every transaction")
def test_after_200_turns_an_early_fact_is_at_hand_and_the_newer_of_two_is_current(
    english, environ, line, model, request
):
    def respond(request):
        if request.schema_name == "Notes":
            return {"summary": "We chat."}
        if request.schema_name != "Findings":
            return None
        known, new = (part.splitlines()[1:] for part in request.messages[-1]["content"].split("## New lines"))
        number = lambda line: int(line[1 : line.index("]")])  # noqa: E731
        homes = [number(line) for line in known if "live in" in line]
        quotes = ("allergic to walnuts", "I live in Sendai", "I live in Osaka", "I own a yacht")
        return {
            "facts": [
                {"line": number(line), "quote": quote, "replaces": homes if "live" in quote else []}
                for line in new
                for quote in quotes
                if quote in line or "yacht" in quote
            ]
        }

    model.respond = respond
    environ["KODAMA_PERSON_DAILY_TOKENS"] = "2000000"
    on_line = request.getfixturevalue("on_line")
    aki, inside = on_line.person(), request.getfixturevalue("inside")
    aki.say("/cast lenora")
    news = {3: "I am allergic to walnuts.", 20: "I live in Sendai.", 120: "We moved, and I live in Osaka now."}
    for turn in range(1, 201):
        aki.say(news.get(turn, f"Chatter number {turn}."))
    aki.say("What am I allergic to, and where do I live?")
    prompt = model.requests[-1].text
    assert "I am allergic to walnuts." in prompt
    assert '"I live in Osaka"' in prompt.partition("## Their life now")[2].partition("## ")[0]
    assert '"I live in Sendai" (no longer true since' in prompt
    assert "yacht" not in prompt
    assert len(prompt) < len(chats(model)[20].text) + 1500
    assert len(inside.memories(aki.scope)) == 201


def test_a_characters_words_in_a_group_never_become_a_members_memory_or_fact(aki, platform, model, inside):
    room, invention = platform.room(), "Aki owns a yacht"
    found = {"facts": [{"line": line, "quote": invention, "replaces": []} for line in range(1, 11)]}
    answers = {"Findings": found, "Notes": {"summary": "Boats."}}
    model.respond = lambda request: answers.get(request.schema_name, {"reply": invention})
    aki.say("/privacy full", room)
    for number in range(5):
        aki.say(f"I walked {number} miles today.", room)
    (drawing,) = (request for request in model.requests if request.schema_name == "Findings")
    assert "yacht" not in drawing.text + "".join(memory.text for memory in inside.memories(room.scope))
    assert not inside.facts([room.scope], [aki.person_id])


def test_a_message_that_is_handled_days_late_keeps_the_day_it_was_said(
    english, on_line, line, model, clock, stack, inside
):
    aki, said = on_line.person(), clock.now()
    on_line.post(line.say(aki.id, "I moved house last week."))
    clock.advance(timedelta(days=3))
    stack.drain()
    for number in range(4):
        aki.say(f"Unpacked box {number} today.")
    assert inside.memories(aki.scope)[0].time == said
    summarising = next(request for request in model.requests if request.schema_name == "Notes")
    assert '[2026-06-10 (Wed) 12:05] Aki: "I moved house last week."' in summarising.text


def test_a_placeholder_does_not_replace_an_impression(english, on_line, model):
    aki = on_line.person()
    aki.say("/cast lenora")
    model.script({"impression": "Promising."}, {"impression": "None.", "topic": "特になし"})
    aki.say("Hello")
    aki.say("Hello again")
    assert "Promising." in aki.say("/profile").text


def test_a_new_topic_alone_leaves_the_impression_as_it_was(aki, model):
    aki.say("/cast nimbo")
    model.script({"reply": "Hi", "impression": "Promising."}, {"reply": "Oh", "topic": "bees"})
    for text in ("Hello", "I keep bees", "Well?"):
        aki.say(text)
    assert 'Your impression of Aki: "Promising."' in model.requests[-1].text
