import pytest
from botocore.loaders import Loader

from kodama.channels.line.layout import ways_to_send
from kodama.features.voice import mp3
from kodama.features.voice.script import speakable
from kodama.messages.incoming import Place
from kodama.messages.outgoing import Audio, Bubble, Button, Outgoing
from kodama.personas.parsing import parse_core
from kodama.personas.voices import VOICES, voice_of
from kodama.texts import Problem

AUDIO = Audio(mp3=b"", milliseconds=900, url="https://example.invalid/a.mp3")
PRIVATE = Place("line", "U1", private=True)


def frame(third_byte, size, content=b""):
    return (b"\xff\xf3" + bytes([third_byte]) + b"\xc0" + content).ljust(size, b"\0")


def core(voice, language):
    return parse_core(f"---\nname: Mio\nvoice: {voice}\n---\nTea.".encode(), "core.md", "mio", language)


def test_files_are_joined_without_tags_summaries_or_a_cut_frame():
    tag, summary = b"ID3\4\0\0\0\0\1\2" + b"\xff" * 130, frame(0x64, 144, b"\0" * 9 + b"Info")
    slow, padded = frame(0x44, 96), frame(0x66, 145)
    audio = mp3.joined([tag + summary + slow + padded, slow + slow[:50]])
    assert (audio.mp3, audio.milliseconds) == (slow + padded + slow, 72)


@pytest.mark.parametrize("file", [b"", b"ID3", b"<html>", frame(0xF4, 144), frame(0x6C, 144)])
def test_what_is_not_an_mp3_is_refused(file):
    with pytest.raises(mp3.NotAnMp3):
        mp3.joined([file])


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("**Well** done 👍🏽", "Well done"),
        ("See [the map](https://example.com/a).", "See the map."),
        ("ここ https://example.com/aを見て☀️", "ここ を見て"),
        ("🎉……！", ""),
        ("Room 5 is at 3. The rest is too long to say.", "Room 5 is at 3."),
    ],
)
def test_only_words_are_read_aloud(written, spoken):
    assert speakable(written, 25) == spoken


def test_every_voice_is_one_of_pollys():
    known = Loader().load_service_model("polly", "service-2")["shapes"]["VoiceId"]["enum"]
    assert {voice for voices in VOICES.values() for voice in voices} <= set(known)


def test_a_persona_speaks_another_language_in_the_default_voice():
    mio = core("takumi", "ja")
    assert [voice_of(mio, "ja"), voice_of(mio, "en"), voice_of(core("", "ja"), "ja")] == ["Takumi", "Joanna", "Tomoko"]


@pytest.mark.parametrize("language", ["ja", "en"])
@pytest.mark.parametrize("voice", ["Takumy", "Joanna"])
def test_an_unknown_voice_is_named_with_its_line_and_the_choices(voice, language):
    with pytest.raises(Problem) as mistake:
        core(voice, "ja")
    assert all(part in mistake.value.say(language) for part in ("core.md", "3", voice, "Takumi"))


def test_on_line_text_is_joined_to_make_room_for_audio_which_takes_the_buttons():
    bubbles = tuple(Bubble(text=f"line {n}", speaker=f"c{n}", name=f"C{n}") for n in range(5))
    outgoing = Outgoing(bubbles=bubbles, buttons=(Button(label="Go", command="/help"),), audio=AUDIO)
    *texts, audio = ways_to_send(outgoing, PRIVATE, "")[0].messages
    assert (len(texts), audio["type"], "quickReply" in audio) == (4, "audio", True)
    assert all(bubble.text in str(texts) for bubble in bubbles)


def test_on_line_audio_never_displaces_text():
    outgoing = Outgoing(bubbles=(Bubble(text="x" * 4000),) * 5, audio=AUDIO)
    [way] = ways_to_send(outgoing, PRIVATE, "")
    assert ([message["type"] for message in way.messages], way.left_over) == (["text"] * 5, ())
