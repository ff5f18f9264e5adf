import pytest

from kodama.texts import say
from tests.flows.test_companions import speaker

JUST_YOU = {"en": "Lenora, just you: is this a word?", "ja": "レノーラだけに聞くけど、これって正しい日本語？"}
CALL = {"en": "Nimbo, how do I tie a bowline?", "ja": "ニンボ、もやい結びってどうやるの？"}
MORE = {"en": "and what is it good for?", "ja": "で、何に使うの？"}


def names(heard):
    return [name for name, _ in heard.bubbles]


def test_a_named_character_answers_alone(platform, words, model):
    aki = platform.person()
    aki.say("/cast lenora nimbo gonroku")
    assert names(aki.say(JUST_YOU[words.language])) == [words.lenora]
    assert len(model.requests) == 1
    assert names(aki.say(MORE[words.language]))[0] == words.lenora


@pytest.mark.parametrize(
    "text", ["Lenora says no. What do you all think?", "レノーラはああ言うけど、みんなはどう思う？"]
)
def test_the_rest_answer_when_they_are_asked_too(on_line, model, text):
    aki = on_line.person()
    aki.say("/cast lenora nimbo gonroku")
    heard = names(aki.say(text))
    assert (heard[0], len(heard)) == ("Lenora", 3)


def test_a_quoted_character_answers_alone(on_line, line, model):
    aki = on_line.person()
    aki.say("/cast lenora nimbo gonroku")
    [hers] = aki.say(JUST_YOU["en"]).messages
    aki.say("Nimbo, and the weather?")
    assert names(aki.send(line.message(aki.id, {"type": "text", "text": "Why?", "quotedMessageId": hers.id}))) == [
        "Lenora"
    ]


@pytest.mark.parametrize("replies", [("", "(reply)"), ("(reply)", "")])
def test_either_of_two_may_pass_without_an_error(platform, words, model, replies):
    aki = platform.person()
    aki.say("/cast lenora nimbo")
    model.script(*({"reply": reply} for reply in replies))
    assert aki.say(words.hello).text == "(reply)"
    first, last = (request.text for request in model.requests)
    assert say(words.language, "prompt.may_pass_company") in first
    assert say(words.language, "prompt.may_pass_company") not in last
    assert (say(words.language, "prompt.may_pass_answered") in last) == bool(replies[0])


@pytest.mark.parametrize("text", ["Anyone but Nimbo, please", "ニンボ以外で答えて"])
def test_one_who_is_named_to_be_left_out_keeps_quiet(on_line, model, text):
    aki = on_line.person()
    aki.say("/cast lenora nimbo gonroku")
    assert sorted(names(aki.say(text))) == ["Gonroku", "Lenora"]


def test_if_all_pass_one_nods(on_line, model):
    aki = on_line.person()
    aki.say("/cast lenora nimbo")
    model.respond = lambda _: {"reply": ""}
    assert aki.say("Lenora, no need to answer").text == "(Lenora nods.)"
    assert aki.say("ok").text.endswith("nods.)")


def test_a_conversation_carries_on_without_the_name(platform, words, new_group, model):
    group = new_group(platform)
    assert not group.write(group.aki, MORE[words.language])
    assert names(group.write(group.aki, CALL[words.language])) == [words.nimbo]
    assert not group.write(group.ben, "haha")
    assert names(group.write(group.aki, MORE[words.language])) == [words.nimbo]
    assert say(words.language, "prompt.may_pass_uncalled") in model.requests[-1].text
    group.after(minutes=6)
    assert not group.write(group.aki, MORE[words.language])


def test_it_carries_on_with_whoever_answered(on_line, new_group, model):
    group = new_group(on_line)
    group.aki.say("/cast lenora nimbo gonroku", group.room)
    group.write(group.aki, CALL["en"])
    assert names(group.write(group.aki, MORE["en"])) == ["Nimbo"]
    assert [speaker(request) for request in model.requests] == ["Nimbo", "Nimbo"]


def test_someone_else_can_ask_straight_after(on_line, new_group):
    group = new_group(on_line)
    group.write(group.aki, CALL["en"])
    assert group.write(group.ben, "what about a reef knot?")


def test_a_pass_ends_it_and_the_message_is_only_overheard(platform, new_group, model, inside):
    group = new_group(platform)
    group.write(group.aki, CALL["en"])
    model.script({"reply": ""})
    assert not group.write(group.aki, "Ben, are you coming on Saturday?")
    calls = len(model.requests)
    assert not group.write(group.aki, MORE["en"])
    assert len(model.requests) == calls
    assert [turn.overheard for turn in inside.turns(group.room)][-2:] == [True, True]


@pytest.mark.parametrize("text", ["@Ben what is it good for?", "be my girlfriend"])
def test_what_is_plainly_for_someone_else_gets_no_call_and_no_refusal(on_line, new_group, model, text):
    group = new_group(on_line)
    group.write(group.aki, CALL["en"])
    assert not group.write(group.aki, text)
    assert len(model.requests) == 1


def test_a_failing_model_is_not_announced_to_a_room_that_did_not_call(on_line, new_group, inside):
    group = new_group(on_line)
    group.write(group.aki, CALL["en"])
    inside.spend_tokens(group.aki.person_id, 10_000_000)
    assert not group.write(group.aki, MORE["en"])


def test_a_request_carries_on_too(on_line, new_group, coming):
    group = new_group(on_line)
    group.write(group.aki, "Kodama, remind us tomorrow at 7am to book a table")
    group.write(group.aki, "actually, make it 8")
    assert coming(group.room) == {"book a table": "Thu 08:00"}
    assert not group.write(group.aki, "so who is driving?")


def test_a_model_that_never_passes_is_stopped_by_code(on_line, new_group):
    group = new_group(on_line)
    group.write(group.aki, CALL["en"])
    assert sum(bool(group.write(group.aki, f"remark {number}")) for number in range(12)) == 8


def test_it_carries_on_with_the_one_who_was_named_though_code_answered(on_line, new_group):
    group = new_group(on_line)
    group.write(group.aki, "Nimbo, what did I miss?")
    assert names(group.write(group.aki, "wait so what time and where")) == ["Nimbo"]


def test_a_character_is_told_which_words_it_has_worn_out(on_line, model):
    aki = on_line.person()
    aki.say("/cast nimbo")
    model.script(
        {"reply": "My gauge says 90% for Aki's curry. 速報です"}, {"reply": "Gauge spinning, Aki: curry, 10%. 速報"}
    )
    for text in ("Hello", "Well?", "The curry is ready"):
        aki.say(text)
    assert say("en", "prompt.worn_words", words="gauge, %, 速報") + "\n" in model.requests[-1].text


@pytest.mark.parametrize(
    "text",
    ["Ben, remind me to pay you back tomorrow", "明日9時に起こして", "speak Japanese", "forget that", "too long"],
)
def test_a_request_without_a_name_is_done_only_if_the_character_takes_it_for_ours(
    on_line, new_group, model, coming, text
):
    group = new_group(on_line)
    group.write(group.aki, CALL["en"])
    model.script({"reply": ""})
    assert not group.write(group.aki, text)
    assert not coming(group.room)


def test_a_reminder_without_a_name_is_set_when_the_character_does(on_line, new_group, model, coming):
    group, text = new_group(on_line), "and remind me tomorrow at 7am to practise"
    group.write(group.aki, CALL["en"])
    model.script(
        {"reply": "", "requests": [{"do": "remind", "said": text, "when": "tomorrow at 7am", "text": "practise"}]}
    )
    group.write(group.aki, text)
    assert coming(group.room) == {"practise": "Thu 07:00"}


def test_a_link_without_a_name_is_not_opened(platform, new_group, web):
    group = new_group(platform)
    group.write(group.aki, CALL["en"])
    assert "send it with my name" in group.write(group.aki, "your login is https://x.example/once").text
    assert not web.lookups


def test_a_link_is_opened_for_whoever_quotes_it_to_a_character(on_line, line, new_group, web):
    group = new_group(on_line)
    pasted = {"type": "text", "id": "77", "text": "look https://x.example/herons"}
    group.ben.send(line.message(group.ben.id, pasted, group.room.place), group.room)
    assert not web.lookups
    asking = {"type": "text", "text": "Nimbo, summarise this and make it 3 lines", "quotedMessageId": "77"}
    group.aki.send(line.message(group.aki.id, asking, group.room.place), group.room)
    assert web.lookups == ["x.example"]


@pytest.mark.parametrize("text", ["Nimbo, be quiet", "be quiet", "ニンボ静かにして"])
def test_being_told_to_be_quiet_ends_it(on_line, new_group, model, text):
    group = new_group(on_line)
    group.write(group.aki, CALL["en"])
    assert group.write(group.aki, text).text == say("en", "joining.is_off")
    assert not group.write(group.aki, MORE["en"])
    assert len(model.requests) == 1


def test_someone_who_opted_out_never_reaches_the_model_without_calling(on_line, new_group, model):
    group = new_group(on_line)
    group.write(group.ben, "/privacy out")
    group.write(group.aki, CALL["en"])
    assert not group.write(group.ben, "Aki, did my results come to your place?")
    assert len(model.requests) == 1


def test_where_nothing_is_kept_anyone_elses_message_ends_it(on_line, new_group):
    group = new_group(on_line)
    group.write(group.aki, "/privacy off")
    group.write(group.aki, CALL["en"])
    assert group.write(group.aki, MORE["en"])
    group.write(group.ben, "haha")
    assert not group.write(group.aki, MORE["en"])


@pytest.mark.parametrize("switch", ["on", "off"])
def test_it_carries_on_by_voice_for_someone_who_chose_spoken_replies(on_line, line, new_group, model, switch):
    group, model.transcript = new_group(on_line), MORE["en"]
    group.aki.say(f"/voice {switch}")
    group.write(group.aki, CALL["en"])
    heard = group.aki.send(line.message(group.aki.id, line_audio(line), group.room.place), group.room)
    assert bool(heard) == bool(model.recordings) == (switch == "on")


def line_audio(line):
    line.contents["88"] = (b"sound", "audio/mp4")
    return {"type": "audio", "id": "88", "duration": 900, "contentProvider": {"type": "line"}}


@pytest.mark.parametrize("text", ["What did I miss, Nimbo?", "ニンボ何の話してた？"])
def test_the_name_may_follow_a_request_or_run_into_it(on_line, new_group, text):
    group = new_group(on_line)
    group.write(group.ben, "Pizza on Friday at seven")
    assert "Ben: “Pizza on Friday at seven”" in group.write(group.aki, text).text


def test_a_catchphrase_rests_after_one_use_and_so_does_quoting_them(on_line, model):
    aki = on_line.person()
    aki.say("/cast nimbo")
    model.script({"reply": 'Unobserved! You did say "mushy pea", though.'})
    aki.say("My kitchen is mushy pea")
    assert say("en", "prompt.no_more_quoting") not in model.requests[-1].text
    aki.say("Well?")
    assert say("en", "prompt.worn_words", words="unobserved") in model.requests[-1].text
    assert say("en", "prompt.no_more_quoting") in model.requests[-1].text


def test_a_characters_own_story_is_worn_after_one_telling(on_line, model):
    aki = on_line.person()
    aki.say("/cast nimbo")
    model.script({"reply": "I never had a biscuit up at the station."})
    aki.say("Hello")
    aki.say("Well?")
    assert say("en", "prompt.worn_words", words="station") + "\n" in model.requests[-1].text


def test_a_catchphrase_in_kana_is_worn_after_one_use(on_line, model):
    aki = on_line.person()
    aki.say("/cast lenora")
    aki.say("/language ja")
    model.script({"reply": "直すところがありません。"})
    aki.say("企画が通ったよ")
    aki.say("それでね")
    assert say("ja", "prompt.worn_words", words="直すところがありません") + "\n" in model.requests[-1].text


def test_a_character_is_told_when_it_keeps_beginning_alike(on_line, model):
    aki = on_line.person()
    aki.say("/cast nimbo")
    model.script({"reply": "Oh, good."}, {"reply": "Oh, dear."})
    for text in ("Hello", "Well?", "And?"):
        aki.say(text)
    told = say("en", "prompt.worn_opening", word="Oh")
    assert [told in asked.text for asked in model.requests] == [False, False, True]


@pytest.mark.parametrize(
    ("language", "replies", "last", "advice", "told"),
    [
        ("en", ("Who?", "And why?"), "Because.", "no_more_asking", [False, False, True]),
        ("en", ("Who?", "I see."), "Because.", "no_more_asking", [False, False, False]),
        ("en", ("Hm.", "So."), "Because.", "plain_turn", [False, True, False]),
        ("en", ("Hm.", "So."), "haha!", "a_nod", [False, False, True]),
        ("ja", ("雨だったのかい。難儀だ。", "また残業かい！"), "そうなの", "worn_ending", [False, False, True]),
        ("ja", ("雨です。", "また残業です。"), "そうなの", "worn_ending", [False, False, False]),
    ],
)
def test_a_character_is_told_of_the_shape_that_its_replies_keep_taking(
    on_line, model, language, replies, last, advice, told
):
    aki = on_line.person()
    aki.say(f"/language {language}")
    aki.say("/cast nimbo")
    model.script(*({"reply": reply} for reply in replies))
    for text in ("Hello", "Well?", last):
        aki.say(text)
    assert [say(language, f"prompt.{advice}", word="かい") in asked.text for asked in model.requests] == told
