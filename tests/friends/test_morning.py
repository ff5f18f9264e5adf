from datetime import timedelta

from kodama.life.vault.changes import Change
from kodama.life.vault.writing import write_notes
from kodama.texts import say

DAY = timedelta(days=1)


def test_it_gives_the_days_reminders_and_threads(platform, words, model, stack, no_jobs):
    aki = platform.person()
    model.script({"reply": "(reply)", "upcoming": [{"words": words.what, "when": words.when}]})
    aki.say(words.telling)
    aki.say("/remind tomorrow 18:00 milk")
    aki.say("/remind in 5 days at 18:00 rent")
    aki.say("/rituals morning on")
    model.requests.clear()
    stack.advance(timedelta(hours=20))
    assert aki.heard().text == f"{say(words.language, 'rituals.good_morning')}\n⏰ 18:00 milk\n・10:00 {words.what}"
    assert not model.requests
    stack.advance(timedelta(hours=12))
    aki.say("/rituals")
    aki.heard()
    stack.advance(DAY)
    assert not aki.heard()


def test_it_brings_one_finding_and_never_the_same_one_again(on_line, model, stack, app, no_jobs):
    aki = on_line.person()
    aki.say("/cast nimbo")
    aki.say("/research on")
    for title in ("Moss", "Hail"):
        stack.advance(timedelta(minutes=5))
        note = Change(
            kind="add",
            scope=aki.scope,
            event=title,
            section="research",
            title=title,
            text=f"{title} is odd.",
            time=app.now(),
            id=title.lower(),
        )
        write_notes(app, aki.scope, "nimbo", [note], None)
    aki.say("/rituals morning 8am")
    mornings = []
    for _ in range(3):
        stack.advance(DAY)
        text = aki.heard().text
        mornings.append([title for title in ("Moss", "Hail") if title in text])
    assert mornings == [["Hail"], ["Moss"], []]
