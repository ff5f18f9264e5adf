import pytest


def with_emoji(text, *written):
    """A LINE text message in which each of these is an emoji."""

    def units(part):
        return len(part.encode("utf-16-le")) // 2

    emojis, at = [], 0
    for one in written:
        at = text.index(one, at)
        emojis.append({"index": units(text[:at]), "length": units(one), "productId": "p", "emojiId": "1"})
        at += len(one)
    return {"type": "text", "text": text, "emojis": emojis}


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        (with_emoji("今日は楽しかった()()", "()", "()"), "今日は楽しかった"),
        (with_emoji("🍣食べた(絵文字)また行こう", "(絵文字)"), "🍣食べた また行こう"),
        (with_emoji("Good () morning (love)", "()", "(love)"), "Good morning (love)"),
        (with_emoji("() call main() today", "()"), "call main() today"),
        (with_emoji("offsets that miss", "that"), "offsets that miss"),
    ],
)
def test_a_line_emoji_is_remembered_by_its_name_or_not_at_all(on_line, line, inside, message, kept):
    aki = on_line.person()
    aki.send(line.message(aki.id, message))
    assert [memory.text for memory in inside.memories(aki.scope)] == [kept]


def test_line_emoji_alone_are_answered_like_a_sticker(english, on_line, line, model, inside):
    aki = on_line.person()
    assert aki.send(line.message(aki.id, with_emoji("()(love)", "()", "(love)")))
    assert "a sticker: love" in model.requests[-1].text
    assert not inside.memories(aki.scope)


def test_an_emoji_after_a_mention_is_found(on_line, line, inside):
    aki, room = on_line.person(), on_line.room()
    mention = {"mention": {"mentionees": [{"index": 0, "length": 7, "isSelf": True}]}}
    assert aki.send(line.message(aki.id, with_emoji("@Kodama おはよう()", "()") | mention, room.place), room)
    assert [memory.text for memory in inside.memories(room.scope)] == ["おはよう"]


def test_a_discord_emoji_is_remembered_by_its_name(on_discord, inside):
    aki = on_discord.person()
    aki.say("I passed <a:party_cat:123456789012345678>")
    assert [memory.text for memory in inside.memories(aki.scope)] == ["I passed :party_cat:"]


@pytest.mark.parametrize("question", ["How do I tie a bowline?", "もやい結びってどう結ぶの？"])
def test_an_answer_in_a_line_group_quotes_its_question_once(on_line, model, question):
    aki, room = on_line.person(), on_line.room()
    aki.say("/cast lenora nimbo", room)
    assert [message.quote for message in aki.say(question, room).messages] == [f"@Kodama {question}", ""]
    assert [message.quote for message in aki.say(question).messages] == [""]


def test_held_text_doesnt_take_the_next_questions_quote(on_line, line, model):
    aki, room = on_line.person(), on_line.room()
    model.script({"reply": "First answer."}, {"reply": "Second answer."})
    line.quota = 0
    line.fail("message/reply", 400, {"message": "Invalid reply token"})
    assert not aki.say("First?", room)
    shown = [(message.text, message.quote) for message in aki.say("Second?", room).messages]
    assert shown == [("First answer.", ""), ("Second answer.", "@Kodama Second?")]


def test_a_quote_that_line_refuses_costs_only_the_quote(on_line, line, model):
    aki, room = on_line.person(), on_line.room()
    line.fail("message/reply", 400, {"message": "Quote token is invalid"})
    [message] = aki.say("Anyone there?", room).messages
    assert (bool(message.name), message.quote, message.pushed) == (True, "", False)
