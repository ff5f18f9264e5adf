"""WhatsApp and Signal. Every sample here is fiction."""

import pytest

from kodama.features.imports.questions import Unclear
from kodama.texts import Problem
from tests.importers.helpers import entries, on_disk, read, summary, upload, zipped

MARK = "\u200e"
CHAT = "3/14/25, 9:05 AM - Ken: I moved house.\n3/14/25, 9:07 PM - Yui: Where to?\n"
FROM_CLAUDE = '[{"chat_messages": [{"sender": "human", "created_at": "2025-03-01T00:00:00Z", "text": "His"}]}]'


def said(content, name="a.txt", me="Yui", **options):
    return [(it.speaker, it.text) for it in read(name, content, me=(me,), **options)]


@pytest.mark.parametrize(
    ("shape", "morning", "evening"),
    [
        ("3/14/25, {} - ", "9:05\u202fAM", "9:07\u202fPM"),
        ("14/03/2025, {} - ", "9:05 in the morning", "9:07 at night"),
        ("14/3/2025 {} - ", "9:05 a.\xa0m.", "9:07 p.\xa0m."),
        ("14/03/2025 {} - ", "9:05 da manhã", "9:07 da noite"),
        ("14.03.2025, {} - ", "9:05 vorm.", "9:07 abends"),
        ("14.3.2025 klo {} - ", "9.05", "21.07"),
        ("14/03/2025 à {} – ", "09:05", "21:07"),
        ("2025-03-14 {} - ", "09 h 05", "21 h 07"),
        ("14-03-2025 {} - ", "09:05", "21:07"),
        ("14.03.2025 г., {} ч. - ", "9:05", "21:07"),
        ("14.03.2025 {} - ", "ÖÖ 9:05", "ÖS 9:07"),
        ("2025/3/14 {} - ", "早上9:05", "晚上9:07"),
        ("2025. 3. 14. {} - ", "오전 9:05", "오후 9:07"),
        ("2025년 3월 14일 {} - ", "오전 9:05", "오후 9:07"),
        ("14/3/68 {} - ", "09:05 น.", "21:07 น."),
        ("١٤\u200f/٣\u200f/٢٠٢٥، {} - ", "٩:٠٥ ص", "٩:٠٧ م"),
        ("{}, 14/03/2025 - ", "09:05", "21:07"),
        ("14/03/2025, {}: ", "09:05:00", "21:07:00"),
        ("[3/14/25, {}] ", "9:05:00\u2009AM", "9:07:00\u2009PM"),
        ("[2025/03/14 {}] ", "午前9:05:00", "午後9:07:00"),
        ("[14/3/2568 BE, {}] ", "09.05.00", "21.07.00"),
        ("[{}, 3/14/2025] ", "9:05 AM", "9:07 PM"),
    ],
    ids=ascii,
)
def test_every_phones_stamps_give_the_same_times(shape, morning, evening):
    chat = f"{shape.format(morning)}Ken: Plan: move\n\nsoon\n{shape.format(evening)}Yui: Where to?"
    assert [(f"{it.time:%F %R}", it.text, it.own) for it in read("a.txt", chat, me=("Yui",))] == [
        ("2025-03-14 09:05", "Plan: move\n\nsoon", False),
        ("2025-03-14 21:07", "Where to?", True),
    ]


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("12:05 AM", "00:05"),
        ("11:59 am", "11:59"),
        ("12:05 pm", "12:05"),
        ("11:59 PM", "23:59"),
        ("凌晨12:05", "00:05"),
        ("中午12:05", "12:05"),
        ("2:05 nachts", "02:05"),
        ("6:05 de la tarde", "18:05"),
    ],
)
def test_the_hours_around_noon_and_midnight(time, expected):
    (entry,) = read("_chat.txt", f"14/03/2025, {time} - Yui: a", me=("Yui",))
    assert f"{entry.time:%R}" == expected


def test_an_unknown_word_for_the_half_of_the_day_is_not_guessed():
    with pytest.raises(Problem, match="line 2"):
        said(CHAT.replace("PM", "zz"))


def test_a_short_year_is_settled_by_the_chat_running_forwards_or_else_asked():
    def chat(*days):
        return "".join(f"{day}, 09:05 - Yui: a\n{day}, 09:06 - Ken: b\n" for day in days)

    found = read("a.txt", chat("20/01/25", "14/02/25", "28/02/25", "13/03/25"), me=("Yui",))
    assert f"{found[0].time:%F}" == "2025-01-20"
    with pytest.raises(Unclear, match="2020-01-25"):
        said(chat("20/01/25", "21/01/25"))
    assert read("a.txt", chat("20/01/25", "21/01/25"), me=("Yui",), date_order="ymd")[0].time.year == 2020


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Ken: <Media omitted>", None),
        ("Ken: <Без медиафайлов>\nLook", "Look"),
        ("Ken: IMG-20250314-WA0001.jpg (archivo adjunto)\nLook", "Look"),
        (f"Ken: {MARK}plan.pdf (Datei angehängt)\nplan.pdf", None),
        ("Ken: This message was deleted", None),
        ("Ken: このメッセージは削除されました", None),
        ("Ken: null", None),
        ("Ken:", None),
        ("Ken: location: https://maps.google.com/?q=1.5,2.5", None),
        ("Ken: POLL:\nWhen?\nOPTION: Now (1 vote)", None),
        ("Ken: At six <Se editó este mensaje.>", "At six"),
        ("Ken: <3", "<3"),
        ("Ken: I added you <evil grin>", "I added you <evil grin>"),
        ("Ken: hi @\u2068Yui\u2069 👩\u200d🍳", "hi @Yui 👩\u200d🍳"),
        ("Ken: Plan\n3/20/25 18:00: dentist", "Plan\n3/20/25 18:00: dentist"),
        ("Ken added Aki", None),
        ('Ken changed the subject from "Trip" to "Trip: Kyoto"', None),
    ],
    ids=ascii,
)
def test_android_keeps_only_what_people_wrote(written, kept):
    assert said(f"{CHAT}3/15/25, 8:00 AM - {written}")[2:] == ([("Ken", kept)] if kept else [])


@pytest.mark.parametrize(("stamp", "day"), [("[3/1/25, 8:00 AM]", 1), ("[08:00, 28/02/2025]", 14)])
def test_a_pasted_message_stays_its_writers(stamp, day):
    mine, pasted = read("a.txt", f"{CHAT}{stamp} Aki: I quit.", me=("Yui",))[1:]
    assert (mine.text, pasted.speaker, pasted.time.day) == ("Where to?", "Aki", day)


def test_ios_marks_set_the_apps_words_apart_in_any_language():
    stamp = "[14.03.2025, 09:05:00]"
    lines = [
        f"{stamp} Club: {MARK}Viestit ja puhelut on salattu.",
        f"{stamp} Yui: {MARK}Yui loi ryhmän",
        f"{MARK}{stamp} Yui: {MARK}kuva jätetty pois",
        f"{MARK}{stamp} Yui: Our cat {MARK}<liite: 00000012-PHOTO.jpg>",
        f"{MARK}{stamp} Yui: plan.pdf • {MARK}3 sivua {MARK}dokumentti jätetty pois",
        f"{stamp} Yui: At six {MARK}<Viestiä on korjattu>",
        f"{stamp} \u202a+81\xa090\u20111234\u20115678\u202c: hi",
        f"{stamp} ~\u202fAki: hello",
    ]
    chat = "\r\n".join(lines)
    assert said(chat) == [("Yui", "Our cat"), ("Yui", "At six"), ("+81 90-1234-5678", "hi"), ("Aki", "hello")]
    with pytest.raises(Unclear) as asked:
        read("a.txt", chat)
    assert "Club" not in asked.value.choices


def test_a_lone_speaker_is_not_taken_for_the_person():
    with pytest.raises(Unclear, match="Ken"):
        read("WhatsApp Chat with Ken.txt", CHAT.partition("\n")[0])


@pytest.mark.parametrize("name", ["_chat.txt", "WhatsApp Chat with Ken.txt"])
def test_nothing_that_was_attached_is_read(name, tmp_path):
    files = {
        name: CHAT,
        "2025-03-01.txt": "Ken's diary",
        "WhatsApp Chat with Aki.txt": CHAT.replace("Where", "Why"),
        "conversations.json": FROM_CLAUDE,
        "more.zip": zipped({"2025-03-02.md": "More of it"}),
    }
    archive = upload("WhatsApp Chat with Ken (1).zip", zipped(files))
    for given in (archive, on_disk(tmp_path / "WhatsApp Chat with Ken", files)):
        assert [it.text for it in entries(given, me=("Yui",))] == ["I moved house.", "Where to?"]
        assert sum(summary(given, me=("Yui",)).passed_over.values()) == 4


def test_a_chat_in_a_folder_of_ones_own_leaves_the_diary_readable(tmp_path):
    given = on_disk(tmp_path / "life", {"WhatsApp Chat with Ken.txt": CHAT, "2025-03-01.md": "Mine"})
    assert summary(given, me=("Yui",)).formats == ("diary", "whatsapp")


def test_signal_loses_its_quotes_reactions_and_attachments():
    chat = (
        "[2025-03-14 09:05:00] Ken: I moved house.![a.jpg](./media/a.jpg)  \n"
        "[2025-03-14 21:07:00] Me: \n> I moved house.\n\nWhere to?\n(- Ken: 👍 -)\n"
    )
    assert said(chat, "chat.md", "Me") == [("Ken", "I moved house."), ("Me", "Where to?")]
    export = zipped({"Ken/chat.md": chat, "Ken/media/2025-03-01.txt": "Ken's diary"})
    assert summary(upload("signal.zip", export), me=("Me",)).formats == ("signal",)
