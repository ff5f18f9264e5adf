"""/remind and /reminders."""

import re
import unicodedata

from kodama.actions import Context, Response, expect, invoke
from kodama.chat.context import ChatContext, Handlers, NotAnAnswer
from kodama.features.reminders import actions, questions, wording
from kodama.features.reminders.model_form import with_the_models_help
from kodama.schedules.reminder import Reminder
from kodama.texts import Problem
from kodama.when.grammar.answers import is_never_mind
from kodama.when.grammar.fields import Unclear
from kodama.when.grammar.request import commanded_request, overheard_request
from kodama.when.spans import read_wait

_ID = re.compile("r[a-z2-7]{10}")
_ANSWER = re.compile(rf"answer ({_ID.pattern})\s+(.+)", re.DOTALL)
_NUMBERS = re.compile(r"\d+(?:番?(?:[ ,、と・]|and)+\d+)*番?")
_VERBS = {
    "show": ("表示",),
    "cancel": ("delete", "remove", "stop", "取消", "取り消し", "削除", "キャンセル", "やめる"),
    "done": ("完了",),
    "snooze": ("スヌーズ",),
    "skip": ("スキップ",),
    "change": ("move", "edit", "変更"),
    "words": ("内容",),
}
_TAKE_SEVERAL = ("cancel", "skip", "done")


def remind(ctx: ChatContext, text: str) -> Response:
    if not text:
        return ctx.tell("reminders.usage")
    if answered := _ANSWER.fullmatch(text):
        return questions.answer(ctx, answered[1], answered[2])
    return questions.begin(ctx, with_the_models_help(ctx, commanded_request(text), text), text)


def reminders(ctx: ChatContext, text: str) -> Response:
    first, second, rest = (*text.split(maxsplit=2), "", "", "")[:3]
    word, name = (unicodedata.normalize("NFKC", word).lower().strip("#.番") for word in (first, second))
    if word in ("", "list", "一覧"):
        return wording.listing(ctx, invoke(actions.coming, ctx))
    if word.isdecimal():
        word, name = name or "show", word
    verb = next((verb for verb, others in _VERBS.items() if word in (verb, *others)), None)
    if verb is None or not (name or verb in ("done", "snooze")):
        raise Problem("reminders.how")
    listed = unicodedata.normalize("NFKC", f"{name} {rest}").strip()
    if verb in _TAKE_SEVERAL and _NUMBERS.fullmatch(listed):
        return on_several(ctx, verb, list(dict.fromkeys(re.findall(r"\d+", listed))))
    if (name and not (name.isdecimal() or _ID.fullmatch(name))) or (rest and verb in _TAKE_SEVERAL):
        return wording.listing(ctx, invoke(actions.coming, ctx), ctx.say("reminders.as_they_stand"))
    return on_several(ctx, verb, [name] if name else []) if verb in _TAKE_SEVERAL else on_one(ctx, verb, name, rest)


def on_several(ctx: Context, verb: str, names: list[str]) -> Response:
    def coming(key: str, reminder: Reminder) -> Response:
        return ctx.tell(key, time=wording.next_text(ctx, reminder.but(snoozed=None))) + actions.showing(ctx, reminder)

    if verb == "cancel":
        said = [wording.cancelled(ctx, it) for it in invoke(actions.cancel, ctx, names)]
    elif verb == "done":
        left = invoke(actions.done, ctx, names)
        said = [coming("reminders.done_next", it) if it else ctx.tell("reminders.done") for it in left]
    else:
        skipped = invoke(actions.skip, ctx, names)
        said = [coming("reminders.skipped", it) if it.due else ctx.tell("reminders.skipped_last") for it in skipped]
    return sum(said, Response())


def on_one(ctx: ChatContext, verb: str, name: str, text: str) -> Response:
    if verb == "snooze":
        try:
            snoozed = invoke(actions.snooze, ctx, name, read_wait(text) if text else None)
        except Unclear:
            raise Problem("reminders.how_long") from None
        return wording.snoozed(ctx, snoozed)
    reminder = invoke(actions.get, ctx, name, own=verb != "show")
    if verb == "show":
        return wording.details(ctx, reminder) if reminder.next else ctx.tell("reminders.gone")
    if verb == "change":
        return questions.begin_change(ctx, reminder, text)
    if not text:
        return ctx.tell("when.what") + expect(f"/reminders words {reminder.id}")
    if ctx.answering and is_never_mind(text):
        return ctx.tell("reminders.never_mind")
    if ctx.answering and overheard_request(text):
        raise NotAnAnswer
    return wording.confirmation(ctx, invoke(actions.reword, ctx, reminder.id, text), "reminders.changed")


HANDLERS: Handlers = {"remind": remind, "reminders": reminders}
