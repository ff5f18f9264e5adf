def test_a_photo_is_described_and_remembered_as_the_models_words(aki, model, inside):
    model.script({"reply": "A red bicycle by a canal."}, {"reply": "Nice ride."})
    assert aki.send_photo(b"\x89PNG picture").text == "Nice ride."
    assert model.requests[0].images[0].startswith("data:image/png;base64,")
    (memory,) = inside.memories(aki.scope)
    assert (memory.text, memory.described) == ("(a photo: A red bicycle by a canal.)", True)


def test_a_voice_message_is_transcribed_as_the_persons_own_words(aki, model, inside):
    model.transcript = "I fixed the roof today."
    aki.send_voice(b"sound")
    (memory,) = inside.memories(aki.scope)
    assert (memory.text, memory.described) == ("I fixed the roof today.", False)


def test_a_sticker_is_answered_and_a_location_is_kept(english, on_line, line, model, inside):
    aki = on_line.person()
    assert aki.send(line.message(aki.id, {"type": "sticker", "keywords": ["sleepy"]}))
    assert "a sticker: sleepy" in model.requests[-1].text
    aki.send(line.message(aki.id, {"type": "location", "address": "Nara Park", "latitude": 34.7, "longitude": 135.8}))
    (memory,) = inside.memories(aki.scope)
    assert "Nara Park" in memory.text


def test_what_is_too_large_or_unsupported_gets_a_clear_line(aki, model):
    assert "up to 10 MB" in aki.send_photo(b"x" * (10 * 2**20 + 1)).text
    assert "but not that" in aki.send_photo(b"film", media_type="video/mp4").text
    assert not model.requests


def test_with_no_model_a_photo_gets_a_clear_line(aki):
    assert "need a model" in aki.send_photo(b"\x89PNG").text
