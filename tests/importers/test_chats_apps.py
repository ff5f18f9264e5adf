"""LINE in other languages, Discord, X, ChatGPT and Claude. Every sample here is fiction."""

import json

import pytest

from kodama.features.imports.questions import Unclear
from kodama.texts import Problem
from tests.importers.helpers import entries, own_rows, read, summary, texts, upload, zipped

TALK = [("2025-03-14 09:05", "I moved.", False), ("2025-03-14 21:07", "Where to?", True)]
RULE = "=" * 62


def talk(name, content):
    return [(f"{it.time:%F %R}", it.text, it.own) for it in read(name, content, me=("Yui",))]


@pytest.mark.parametrize(
    "day",
    [
        "[LINE] 與Ken的聊天記錄\n儲存日期： 2025/03/16 08:10\n\n2025/03/14（五）",
        "2025/3/14週五",
        "[LINE] ประวัติการแชทกับ Ken\nบันทึกเมื่อ: 16/03/2568 08:10\n\nศ., 14/03/2568",
        "ศ. 14/3/2568 BE",
        "ศุกร์ 14/03/2025",
        "2025/03/14 (ศ.)",
        "Fri, 14/03/2568 BE",
    ],
    ids=ascii,
)
def test_line_on_a_phone_in_chinese_and_thai(day):
    left_out = ["Ken\t[貼圖]", "Ken\t[สติกเกอร์]", "Yui\t☎ 通話時間 1:02", "\tKen已收回訊息", "Ken\t[ตำแหน่ง] a"]
    chat = f"{day}\n上午09:05\tKen\tI moved.\n下午09:07\tYui\tWhere to?\n" + "\n".join(
        f"22:00\t{it}" for it in left_out
    )
    assert talk("a.txt", chat) == TALK
    with pytest.raises(Unclear):
        read("a.txt", f"{day}\n09:05\tAki\tAlone")


@pytest.mark.parametrize("day", ["2025.03.14 星期五", "2025.03.14 วันศุกร์", "2568.03.14 วันศุกร์"], ids=ascii)
def test_line_for_pc_in_chinese_and_thai(day):
    left_out = ["Ken 貼圖", "Ken รูป", "Ken已收回訊息", "Yui 已收回訊息", "Aki已加入群組。", "Ken ยกเลิกข้อความ"]
    chat = f"{day}\n09:05 Ken I moved.\n21:07 Yui Where to?\n" + "\n".join(f"22:00 {it}" for it in left_out)
    assert talk("a.txt", chat) == TALK
    with pytest.raises(Unclear):
        read("a.txt", f"{day}\n09:05 Aki Alone")


def test_a_thai_date_has_its_day_first():
    (entry,) = read("a.txt", "จ., 03/02/2568\n09:05\tYui\ta", me=("Yui",))
    assert f"{entry.time:%F}" == "2025-02-03"


def discord_message(name, time, content, **more):
    author = {"id": "1", "name": name, "discriminator": "0000", "nickname": "A nickname"}
    return {"id": "9", "type": "Default", "timestamp": f"2025-03-14T{time}:00+09:00", "content": content} | {
        "author": author,
        **more,
    }


DISCORD = {
    "a.txt": f"{RULE}\nGuild: Club\nChannel: chat\nTopic: [3/1/2025 9:00 AM] x\n{RULE}\n\n"
    "[3/14/2025 9:05 AM] Ken (pinned)\nI moved.\n\n{Attachments}\nhttps://example.com/a.png\n\n\n"
    "[3/14/2025 9:06 AM] Yui\nPinned a message.\n\n\n"
    "[3/14/2025 9:06 AM] Yui\n\n\n{Forwarded Message}\nNot mine\n\n\n"
    "[3/14/2025 9:07 PM] Yui\nWhere to?\n\n{Embed}\nA page\n\n{Reactions}\n👍\n\n"
    f"{RULE}\nExported 4 message(s)\n{RULE}\n",
    "a.csv": "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    '"1","Ken","2025-03-14T09:05:00.0000000+09:00","I moved.","https://example.com/a.png",""\n'
    '"2","Yui","2025-03-14T09:06:00.0000000+09:00","Started a call that lasted 3 minutes.","",""\n'
    '"2","Yui","2025-03-14T12:07:00.0000000+00:00","Where to?","","👍 (1)"\n',
    "a.json": json.dumps(
        {
            "guild": {"id": "0"},
            "channel": {"id": "0"},
            "messages": [
                discord_message("Ken", "09:05", "I moved.", embeds=[{"title": "A page"}]),
                discord_message("Yui", "09:06", "A new name", type="ChannelNameChange"),
                discord_message("Yui", "21:07", "Where to?", type="Reply"),
            ],
        }
    ),
}


@pytest.mark.parametrize("name", DISCORD)
def test_discord_gives_the_same_talk_in_each_layout_and_no_attachment(name):
    assert talk(name, DISCORD[name]) == TALK
    assert talk("all.zip", zipped({name: DISCORD[name], f"{name}_Files/2025-03-01.txt": "Ken's diary"})) == TALK
    with pytest.raises(Unclear):
        read(name, DISCORD[name].replace("Yui", "Ken"))


def test_discords_csv_may_have_been_through_a_spreadsheet():
    assert talk("a.csv", "sep=;\nOur club\n" + DISCORD["a.csv"].replace(",", "; ")) == TALK


def test_discords_markup_is_made_readable():
    message = discord_message("Yui", "09:05", "<@!7> <@8> <#5> <a:wave:12> <t:1741956000:f>")
    export = {"guild": {}, "channel": {}, "messages": [message | {"mentions": [{"id": "7", "name": "ken"}]}]}
    assert texts("a.json", json.dumps(export), me=("Yui",)) == ["@ken @someone #channel :wave: 2025-03-14 12:40 UTC"]


def script(name, items):
    return f"window.YTD.{name} = {json.dumps(items)}"


def post(text, **more):
    return {"tweet": {"id_str": "1", "created_at": "Fri Mar 14 12:40:00 +0000 2025", "full_text": text, **more}}


def test_an_x_archive_gives_each_of_ones_own_posts_once_and_nothing_else():
    long = "A long story about my week. " * 20
    links = {
        "urls": [{"url": "https://t.co/a", "expanded_url": "https://example.com"}],
        "media": [{"url": "https://t.co/ab"}],
    }
    edited = {"initial": {"editTweetIds": ["1", "2"]}}
    posts = [
        post("Tea &amp; toast https://t.co/a https://t.co/ab", entities=links),
        post("RT @ken: I moved", retweeted=False),
        post("Good luck! RT @ken: I moved"),
        post(f"@ken {long[:270]}… https://t.co/c"),
        post("Tpyo", edit_info=edited),
    ]
    note = {"noteTweet": {"noteTweetId": "3", "createdAt": "2025-03-14T12:40:00.000Z", "core": {"text": long}}}
    files = {
        "data/tweets.js": script("tweets.part0", posts),
        "data/tweets-part1.js": script("tweets.part1", [post("Typo", id_str="2", edit_info=edited)]),
        "data/note-tweet.js": script("note_tweet.part0", [note]),
        "data/deleted-tweets.js": script("deleted_tweets.part0", [post("Deleted")]),
        "data/README.txt": "About this archive",
        "assets/2025-01-01.md": "Machinery",
    }
    archive = upload("twitter.zip", zipped(files))
    kept = ["Tea & toast https://example.com", "Good luck!", "Typo", long.strip()]
    assert own_rows(entries(archive)) == [("2025-03-14T21:40:00+09:00", text) for text in kept]
    assert summary(archive).skipped == 1


def node(parent, role, *parts, **more):
    return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": parts}, **more}}


CONVERSATION = {
    "create_time": 1741956000.5,
    "current_node": "e",
    "mapping": {
        "root": {"parent": None, "message": None},
        "a": node("root", "user", "Instructions", metadata={"is_visually_hidden_from_conversation": True}),
        "b": node("a", "user", {"content_type": "image_asset_pointer"}, "I want a new job.", create_time=None),
        "c": node("b", "assistant", "Why now?"),
        "d": node("c", "tool", "A page"),
        "e": node("d", "user", {"content_type": "audio_transcription", "text": "Money."}, create_time=1741956060),
        "edited away": node("a", "user", "I want a new jbo."),
    },
}


@pytest.mark.parametrize(
    "export",
    [[CONVERSATION, CONVERSATION | {"is_do_not_remember": True}], {"conversations": [CONVERSATION]}, CONVERSATION],
    ids=["array", "wrapped", "single"],
)
def test_chatgpt_gives_the_persons_side_of_the_last_branch(export):
    files = {"conversations-000.json": json.dumps(export), "user.json": '{"id": "1"}', "files/2025-01-01.md": "A draft"}
    assert own_rows(read("export.zip", zipped(files))) == [
        ("2025-03-14T21:40:00+09:00", "I want a new job."),
        ("2025-03-14T21:41:00+09:00", "Money."),
    ]


def test_a_chatgpt_tree_with_a_loop_ends():
    looped = {"create_time": 1741956000, "mapping": {"a": node("b", "user", "a"), "b": node("a", "user", "b")}}
    assert texts("a.json", json.dumps([looped])) == ["a", "b"]


def test_claude_gives_only_what_the_person_typed():
    blocks = [{"type": "text", "text": "Money."}, {"type": "tool_result", "text": "A page"}]
    messages = [
        {"sender": "human", "text": "I want a new job.", "attachments": [{"extracted_content": "An offer"}]},
        {"sender": "assistant", "text": "Why now?"},
        {"sender": "human", "created_at": "2025-03-14T12:41:00Z", "text": "Money. A page", "content": blocks},
    ]
    export = json.dumps([{"created_at": "2025-03-14T12:40:00.000000Z", "chat_messages": messages}])
    assert own_rows(read("data.zip", zipped({"conversations.json": export, "projects/2025-01-01.md": "A draft"}))) == [
        ("2025-03-14T21:40:00+09:00", "I want a new job."),
        ("2025-03-14T21:41:00+09:00", "Money."),
    ]
    with pytest.raises(Problem, match="cut short"):
        read("conversations.json", export[:-20])
