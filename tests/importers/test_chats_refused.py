"""No chat passes for a diary, and no diary for a chat. Every sample here is fiction."""

import json

import pytest

from kodama.texts import LANGUAGES, Problem
from tests.importers.helpers import read, summary, upload, zipped

TURNS = [
    ("Ken", "09:05", "I sold my motorbike."),
    ("Yui", "09:07", "Good riddance!"),
    ("Ken", "12:30", "Lunch on Friday?"),
    ("Yui", "21:07", "Yes, at the usual place"),
]
LAYOUTS = [
    "[{name}] [{time}] {text}",
    "2025년 3월 14일 오전 {time}, {name} : {text}",
    "[{time}] <{name}> {text}",
    "{time} <@{name}> {text}",
    "2025-03-14T{time}:00Z <{name}> {text}",
    "2025-03-14 {time}:00\t{name}\t{text}",
    "2025-03-14 {time},{name},{text}",
    "2025-03-14 {time} | {name} | {text}",
    "2025/03/14 {time} {name}：{text}",
    "({time}:00) {name}: {text}",
    "- {time} **{name}**: {text}",
    "{time} {name} {text}",
    "{name} ({time}): {text}",
    "{name} [2025-03-14 {time}]: {text}",
    "{name}, [14.03.2025 {time}]\n{text}\n",
    "{name} 2025-03-14 {time}:00\n{text}\n",
    "2025-03-14 {time}:00 {name}(12345678)\n{text}\n",
    "{name} — Today at {time}\n{text}",
    "{name}  [{time}]\n{text}\n",
    "### {name} (2025-03-14 {time})\n{text}\n",
    "[2025-03-14 {time}] {name}\n{text}\n",
    "Mar 14, 2025  {time}:00\n{name}\n{text}\n",
    "{name}\n{text}\nMar 14, 2025, {time}\n",
    "{name}\n{time}\n{text}\n",
    "2025-03-14 {name}: {text}",
    "{name}: {text}",
    "- {name}: {text}",
    "**{name}:** {text}\n",
    "{name}:\n{text}\n",
    "{name}「{text}」",
    "【{name}】{text}",
    "<{name}> {text}",
]
ROW = {"time": "2025-03-14 09:05", "text": "I sold my motorbike."}


def refusal(name, content):
    with pytest.raises(Problem) as refused:
        read(name, content, skip_undated=True, me=("Yui",))
    assert refused.value.key.startswith("chat_exports.")
    assert all(name in refused.value.say(it) and "--" not in refused.value.say(it) for it in LANGUAGES)
    return str(refused.value)


@pytest.mark.parametrize("layout", LAYOUTS, ids=ascii)
@pytest.mark.parametrize("names", [{}, {"Ken": "田中 健", "Yui": "ゆい"}], ids=["latin", "japanese"])
def test_a_chat_in_any_layout_is_refused(layout, names):
    if names and layout == "{time} {name} {text}":
        names = {"Ken": "健"}
    lines = [layout.format(name=names.get(name, name), time=time, text=text) for name, time, text in TURNS]
    refusal("2025-03-14.txt", "\n".join(lines))
    refusal("log.md", "\n".join(["# Our trip", "## 2025-03-14", *lines, "## 2025-03-15", *lines[:3]]))


@pytest.mark.parametrize(
    "content",
    [
        "## 2025-03-14\nKen: I sold my motorbike.\nYui: Good riddance!",
        "2025-03-14\n09:05 Ken: I sold my motorbike.\n21:07 Yui: Good riddance!",
        "Ken 2025-03-14 09:05:00\nI sold my motorbike.\n\nYui 2025-03-14 21:07:00\nGood riddance!",
        "Mar 14, 2025  9:05:00 AM\n+15550100100\nI sold it.\n\nMar 14, 2025  9:07:00 PM\nMe\nGood riddance!",
        "09:05 Sunny: I sold it\n09:30 Yui: good\n10:05 Sunny: lunch\n11:00 Yui: yes",
        "# Jobs\n## User\nShould I leave?\n## Assistant\n" + "Think it over.\n" * 40,
        "You said:\nShould I leave?\nChatGPT said:\n" + "Think it over.\n" * 40,
        "<html><body>" + "".join(f"<p><b>{name}</b>: {text}</p>" for name, _, text in TURNS),
        json.dumps(ROW | {"role": "assistant"}),
        json.dumps(ROW | {"is_user": False, "name": "Mio"}),
        json.dumps(ROW | {"fromMe": False}),
        json.dumps(ROW | {"sender_id": 7}),
        json.dumps([ROW | {"nickname": "Ken"}, ROW | {"nickname": "Yui"}]),
        "Date,Type,Text\n2025-03-14,Incoming,I sold it\n2025-03-14,Outgoing,Good",
        "Date;Sender Name;Text\n2025-03-14;Ken;I sold it\n2025-03-14;;Good",
    ],
    ids=lambda it: ascii(it)[:60],
)
def test_so_is_a_short_one_a_talk_with_an_assistant_and_rows_that_hide_their_speakers(content):
    assert "looks like a conversation" in refusal("2025-03-14.txt", content)


@pytest.mark.parametrize(
    ("app", "name", "content"),
    [
        ("KakaoTalk", "a.txt", "Ken 님과 카카오톡 대화\n저장한 날짜 : 2025-03-16\n\n[Ken] [오전 9:05] 안녕"),
        ("WeChat", "a.csv", "localId,IsSender,StrContent,StrTime\n1,0,你好,2025-03-14 09:05:00"),
        ("Telegram", "result.json", json.dumps({"messages": [{"from": "Ken", "from_id": "user1", "text": "a"}]})),
        ("Telegram", "messages.html", '<html><div class="message default"><div class="from_name">Ken'),
        ("Instagram", "message_1.json", json.dumps({"participants": [], "messages": [{"sender_name": "Ken"}]})),
        ("Slack", "2025-03-14.json", json.dumps([{"type": "message", "user": "U1", "text": "a", "ts": "17.1"}])),
        ("iMessage", "a.csv", "Chat Session,Message Date,Type,Text\nKen,2025-03-14,Incoming,a"),
        ("IRC", "a.log", "--- Log opened Fri Mar 14 09:00:00 2025\n09:05 <ken> a"),
        ("SillyTavern", "a.jsonl", json.dumps({"name": "Mio", "is_user": False, "mes": "a"})),
        ("DiscordChatExporter", "a.html", '<!DOCTYPE html><div class="chatlog__message">a</div>'),
        ("conversations.json", "chat.html", "<html><head><title>ChatGPT Data Export</title>"),
        ("tweets.js", "like.js", "window.YTD.like.part0 = []"),
    ],
    ids=lambda it: ascii(it)[:16],
)
def test_a_known_app_is_named(app, name, content):
    assert app in refusal(name, content)


def test_an_attachment_beside_a_refused_chat_is_not_imported_instead():
    chat = json.dumps({"messages": [{"from_id": "user1"}]})
    files = {"ChatExport/result.json": chat, "ChatExport/files/2025-03-01.txt": "Ken's diary"}
    assert "Telegram" in refusal("export.zip", zipped(files))


def days(*pages):
    return "\n".join(f"## 2025-03-{day}\n{page}\n" for day, page in enumerate(pages, 10))


STORY = "We met at the station and walked along the river until it got dark, talking about the year ahead."
QUOTED = "Ken: I sold it.\nMe: Why?\nKen: Money."


@pytest.mark.parametrize(
    "diary",
    [
        days(*["Mood: good\nSleep: 7h\nWeather: rain"] * 4),
        days("Mood: I was tired.\nGarden: I watered it.\nPiano: I played.", "Piano: None.\nGarden: Rain.\nMood: Fine."),
        days(*["天気：晴れ\n気分：よかった\n一言：よく歩いた。"] * 3),
        days(*["Sää: pilvinen\nMieli: hyvä\nUni: 7 h"] * 3),
        days(f"{STORY}\n{QUOTED}", STORY),
        days(f"{STORY}\n{QUOTED}\nI laughed."),
        days("駅で健に会って、川沿いを暗くなるまで歩いた。\n健「売ったよ」\n私「なんで？」\n健「お金」\n少し笑った。"),
        days(f"{STORY}\n{STORY}\n09:05 Ken: I sold it.\n09:06 Me: Why?", *[STORY] * 6),
        days(*["07:00 Woke up late\n09:00 Went to work\n12:00 Had noodles\n18:00 Went home\n20:00 Had a bath"] * 3),
        days(*["07:00 起床\n08:00 ジム\n12:00 カフェ\n19:00 帰宅"] * 3),
        days(*["- 09:00 Meeting: the budget\n- 12:00 Lunch: noodles\n- 15:00 Meeting: hiring"] * 3),
        days(*[f"### 07:00\n{STORY}\n### 21:40\nTired."] * 3),
        days(*[f"Q: What went well?\nA: {STORY}\nQ: And badly?\nA: Nothing."] * 2),
        days(*["- [x] Run\n- [ ] Read\n- [x] Stretch\n[[Ken]] came by\n[[Aki]] too\n[[Ken]] left"] * 2),
        "---\ncreated: 2025-03-14\nlayout: post\nkey: a\nlayout: wide\n---\nTired.",
        days("- Walked\n  id:: 1\n  collapsed:: true\n  id:: 2\n  collapsed:: true"),
        days("09:00 Started the report\n09:40 Finished it\n09:42 Started on mail\n10:05 Finished that"),
        days(f"{STORY}\nMe: Should I go?\nChatGPT: Perhaps.\n{STORY}"),
        days("Asked ChatGPT about KakaoTalk and Slack.\nhttps://example.com/a\nhttps://example.com/b"),
        "\n".join(f"2025-03-1{day} 21:40 {town}\n{STORY}" for day, town in enumerate(["Kyoto", "Nara"] * 3)),
        "\n".join(f"2025-03-1{day} 21:40 - Mood: good" for day in range(4)),
        f"[2025-03-14 07:05] Kyoto: the first day.\n{STORY}\n\n[2025-03-14 21:40] Tired.\n{STORY}",
        "Date,Mood,Type,Text\n2025-03-14 09:05,good,walk,a\n2025-03-14 09:06,bad,run,b\n2025-03-14 09:07,good,walk,c",
        json.dumps([ROW | {"user_id": 7, "type": "note"}, ROW | {"user_id": 7, "text": 'I typed {"role": "bot"}'}]),
    ],
    ids=lambda it: ascii(it)[14:70],
)
def test_a_diary_with_times_labels_or_some_dialogue_is_still_ones_own(diary):
    found = summary(upload("diary.txt", diary))
    assert found.own == found.rows > 0


def test_rows_that_name_their_speakers_are_read_as_before():
    rows = [ROW | {"sender": "Ken", "role": "assistant"}, ROW | {"sender": "Yui", "role": "user"}]
    assert [it.own for it in read("a.json", json.dumps(rows), me=("Yui",))] == [False, True]
