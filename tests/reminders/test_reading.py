from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

import pytest

from kodama.when.cues import might_be_a_request
from kodama.when.grammar.answers import read_answer
from kodama.when.grammar.fields import Fields, Unclear
from kodama.when.grammar.request import commanded_request, overheard_request
from kodama.when.grammar.when import read_fields, resolve
from kodama.when.wording import problem_text, rule_text

TOKYO = ZoneInfo("Asia/Tokyo")
NOW = datetime(2026, 6, 10, 14, 20, tzinfo=TOKYO)


def rows(name):
    now = NOW
    for line in (Path(__file__).parent / "phrasings" / name).read_text("utf-8").splitlines():
        if line.startswith("@ "):
            _, time, zone = line.split()
            now = datetime.fromisoformat(time).replace(tzinfo=ZoneInfo(zone))
        elif line and not line.startswith("#"):
            yield (*line.split(" => "), now)


def check_wording(unclear):
    for language in ("ja", "en"):
        assert all(problem_text(it, language) for it in (unclear, *(choice.label for choice in unclear.choices)))


def outcome(read, now=NOW, count=3):
    try:
        when = resolve(read(), now, now.tzinfo)
    except Unclear as unclear:
        check_wording(unclear)
        return f"?{unclear.name}"
    times = (f"{moment:%Y-%m-%d %H:%M:%S}" for moment in when.coming(now.tzinfo, count))
    return ", ".join(time.removeprefix("2026-").removesuffix(":00") for time in times)


def summary(request):
    if request is None:
        return "talk"
    time = f"?{request.doubt.name}" if request.doubt else outcome(lambda: request.fields, count=1)
    return f"{time} | {request.words}".strip()


@pytest.mark.parametrize(("text", "expected", "now"), list(rows("times.txt")), ids=lambda it: "")
def test_a_time_is_read_whole_or_gets_a_question(text, expected, now):
    assert outcome(lambda: read_fields(text), now) == expected, text


@pytest.mark.parametrize(("text", "expected", "now"), list(rows("requests.txt")), ids=lambda it: "")
def test_a_request_is_told_from_talk_and_keeps_the_persons_words(text, expected, now):
    assert summary(overheard_request(text)) == expected, text
    assert expected == "talk" or might_be_a_request(text)


def test_a_time_reads_the_same_inside_a_request():
    for text, expected, now in rows("times.txt"):
        if expected.startswith("?") or text.endswith("まで"):  # までに would be a deadline.
            continue
        english = text.isascii()
        asked = [f"remind me {text} to feed Tama", f"remind me to feed Tama {text}"]
        for message in (
            asked if english else [f"{text}にタマのごはんって言って", f"タマのごはんを{text}にリマインドして"]
        ):
            request = overheard_request(message)
            assert (request.words, request.doubt) == ("feed Tama" if english else "タマのごはん", None), message
            assert outcome(lambda request=request: request.fields, now) == expected, message


def test_an_unclear_time_is_never_half_read_inside_a_request():
    for text, expected, now in rows("times.txt"):
        if expected.startswith("?"):
            english = text.isascii()
            for message in (
                (f"{text} feed Tama", f"feed Tama {text}") if english else (f"{text}にごはん", f"{text} ごはん")
            ):
                request = commanded_request(message)
                assert request.doubt or outcome(lambda request=request: request.fields, now).startswith("?"), message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("明日7時 ゴミ出し", "06-11 07:00 | ゴミ出し"),
        ("ゴミ出し 明日7時", "06-11 07:00 | ゴミ出し"),
        ("30分後　お風呂を止めて", "06-10 14:50 | お風呂を止めて"),
        ("明日9時 母に写真を送って", "06-11 09:00 | 母に写真を送って"),
        ("明日の朝7時にゴミ出しって言って", "06-11 07:00 | ゴミ出し"),
        ("tomorrow 7am take out the bins", "06-11 07:00 | take out the bins"),
        ("me in 5 minutes to stir", "06-10 14:25 | stir"),
        ("stir the soup in 5 minutes", "06-10 14:25 | stir the soup"),
        ("at 5pm ask Bob to tell me the price", "06-10 17:00 | ask Bob to tell me the price"),
        ("in a year: dear me,\n  tomorrow is day 1", "2027-06-10 14:20 | dear me,\n  tomorrow is day 1"),
        ("morning run", "?when | morning run"),
        ("", "?when |"),
    ],
)
def test_the_command_needs_no_words_of_asking(text, expected):
    assert summary(commanded_request(text)) == expected


@pytest.mark.parametrize(
    ("first", "answer", "expected"),
    [
        ("明日", "7時", "06-11 07:00"),
        ("明日の夜", "じゃあ8時でお願いします", "06-11 20:00"),
        ("明日の朝", "15時", "06-11 15:00"),
        ("明日の3時", "午後です", "06-11 15:00"),
        ("tomorrow at 3", "pm", "06-11 15:00"),
        ("tomorrow", "9", "06-11 09:00"),
        ("今日の朝8時", "明日", "06-11 08:00"),
        ("今日の朝8時", "10分後", "06-10 14:30"),
        ("2月30日の9時", "28日", "2027-02-28 09:00"),
        ("来週の9時", "火曜", "06-16 09:00"),
        ("next Friday at 9am", "2026-06-19", "06-19 09:00"),
        ("毎週9時", "月曜", "06-15 09:00, 06-22 09:00, 06-29 09:00"),
        ("第3火曜の9時", "monthly", "06-16 09:00, 07-21 09:00, 08-18 09:00"),
        ("第3火曜の9時", "2026-06-16", "06-16 09:00"),
        ("明日の深夜2時", "2026-06-11 02:00", "06-11 02:00"),
        ("in 3 working days", "9am", "06-15 09:00"),
        ("3営業日後の9時", "金曜", "06-12 09:00"),
        ("every minute", "make it every 10 minutes", "06-10 14:30, 06-10 14:40, 06-10 14:50"),
    ],
)
def test_an_answer_completes_the_time(first, answer, expected):
    fields = read_fields(first)
    question = outcome(lambda: fields).removeprefix("?")
    assert outcome(lambda: fields.completed_by(read_answer(answer, question))) == expected


def test_tomorrow_is_taken_at_its_word_once_it_has_been_asked_about():
    night = NOW.replace(hour=1)
    fields = read_fields("明日の朝7時")
    assert outcome(lambda: fields.completed_by(read_answer("明日", "which_tomorrow")), night) == "06-11 07:00"
    assert outcome(lambda: fields.completed_by(read_answer("今日", "which_tomorrow")), night) == "06-10 07:00"


@pytest.mark.parametrize("text", ["ところで今日は暑いね", "what did I do yesterday?", "。", "ありがとう"])
def test_talk_is_not_an_answer(text):
    assert read_answer(text, "what_time") is None


def test_any_jumble_of_phrases_gives_a_future_time_or_a_question():
    random = Random(7)
    texts = [text for name in ("times.txt", "requests.txt") for text, *_ in rows(name)]
    noise = ["0", "00", "9999", "٣", "½", "㍻", "\n", "\x00", "İ", ":", "十十", "半", "まで", "until ", "every "]
    for _ in range(700):
        pieces = [random.choice(texts if random.random() < 0.8 else noise) for _ in range(random.randint(1, 3))]
        cuts = [sorted(random.choices(range(len(piece) + 1), k=2)) for piece in pieces]
        text = random.choice(["", " "]).join(
            random.choice([piece, piece[:end], piece[start:]]) for piece, (start, end) in zip(pieces, cuts, strict=True)
        )
        zone = ZoneInfo(random.choice(["Asia/Tokyo", "America/New_York", "Australia/Lord_Howe"]))
        now = NOW + timedelta(minutes=random.randrange(600_000))
        overheard_request(text)
        request = commanded_request(text)
        assert Fields.model_validate_json(request.fields.model_dump_json()) == request.fields
        assert all(word in text for word in request.words.split()), text
        try:
            when = resolve(request.fields, now, zone)
        except Unclear as unclear:
            check_wording(unclear)
        else:
            times = [moment.astimezone(UTC) for moment in (now, *when.coming(zone, 3))]
            assert times == sorted(set(times)), text
            assert when.rule is None or rule_text(when.rule, "en")
