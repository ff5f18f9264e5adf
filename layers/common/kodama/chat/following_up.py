"""Asking how something went. Code decides when and sees that it is once; the model only words the question."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from kodama.actions import Effects, Response, cite
from kodama.chat import screening
from kodama.chat.answers import Said
from kodama.chat.context import ChatContext
from kodama.chat.event_words import is_about, names_it, naming_words
from kodama.chat.lines import Alarming, say_a_line
from kodama.chat.names import name_of
from kodama.chat.noticing import Noticed, closing, put_off_follow_up
from kodama.chat.polish import polished, promises_a_reminder
from kodama.chat.recording import is_journal
from kodama.chat.scene import Scene
from kodama.chat.scene_loader import gather
from kodama.clipping import quoted
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.guard.screen import Verdict
from kodama.life.outside import without_addresses
from kodama.llm.errors import ModelError
from kodama.llm.meter import Meter
from kodama.messages.outgoing import Bubble, Button
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill
from kodama.requests.cues import claims_a_change, looks_like_an_order
from kodama.schedules.follow_ups import FollowUp

_LONGEST = 160
_MOST_PUT_OFF = 2
_PUT_OFF_BY = timedelta(hours=12)
_QUESTION = re.compile(
    r"[^.!?。！？\n]+[?？]|[^.!?。！？\n]*どう(?:だった|でした|じゃった|なった|なりました)[^!。！\n]*[!。！]?"
    r"|[^.!?。！？\n]+(?:[すた]か|かい|ったい|だい)。"
)
_HOW_IT_WENT = re.compile(
    r"(?i)\bhow(?:['’]d| did| was| were)\b|\bdid\b(?=.*\bgo (?:well|ok))"
    r"|どう(?:だった|でした|じゃった|なった|なりました)|うまくい(?:った|きました)"
)
_ASIDES = naming_words("by the way, anyway, go well, day, time, feel ところで そういえば それで 結局 一日")


def due_in(ctx: ChatContext, scene: Scene) -> FollowUp | None:
    """None at a hard time, and none for someone who only wants something done."""
    text = ctx.incoming.text
    if scene.gentle or scene.links or looks_like_an_order(text):
        return None
    due = (it for it in scene.follow_ups if it.due <= ctx.time and it.character == scene.persona.id)
    return next((it for it in due if not names_it(text, it)), None)


def with_the_question(ctx: ChatContext, scene: Scene, said: Said, noticed: Noticed) -> Said:
    """The reply, ending with the question that is due. A character that asks of its own accord has had its once."""
    answer, due = said.answer, scene.to_ask
    questions = " ".join(_QUESTION.findall("\n".join((*(it.text for it in scene.said), answer.reply))))
    asked = [it.id for it in scene.follow_ups if it.has_begun(ctx.time) and is_about(questions, it)]
    if asked or due is None or due.id in noticed.closed:
        return _adding(said, closing(*asked))
    if answer.follow_up.strip(' ."').casefold() == "later" and len(due.put_off) < _MOST_PUT_OFF:
        return _adding(said, put_off_follow_up.later(follow_up=due.id, until=(ctx.time + _PUT_OFF_BY).isoformat()))
    reply = f"{answer.reply}\n{_question(ctx, due, answer.follow_up)}".strip()
    return _adding(_replying(said, reply), closing(due.id))


def after_an_entry(ctx: ChatContext, known: Sequence[FollowUp], noticed: Noticed) -> Response:
    """No character answers a journal entry, so the past self's question follows it, in plain words."""
    due = (it for it in known if it.character == PAST_SELF and it.due <= ctx.time and it.id not in noticed.closed)
    is_a_hard_time = screening.needs_gentleness(ctx) or screening.judge(ctx, ctx.incoming.text) is not Verdict.OK
    if is_a_hard_time or (follow_up := next(due, None)) is None:
        return Response()
    question = Bubble(text=_question(ctx, follow_up, ""), speaker=PAST_SELF, name=name_of(ctx, PAST_SELF))
    return Response(bubbles=(question,), buttons=answer_buttons(ctx)) + cite(follow_up) + closing(follow_up.id)


def answer_buttons(ctx: ChatContext) -> tuple[Button, ...]:
    """For a question of the past self's. With a companion in the cast, a plain answer would go to them."""
    return () if is_journal(ctx) else (ctx.button("rituals.answer_button", "/rituals answer"),)


def without_untimely_questions(ctx: ChatContext, scene: Scene, said: Said, noticed: Noticed) -> Said:
    """Less any "how did it go?" about what isn't over, or was asked lately, unless that is all that it says."""
    reply, known = said.answer.reply, (*scene.follow_ups, *noticed.opened)
    before = [it for turn in scene.turns for it in turn.replies]
    to_come = naming_words(" ".join(it.words for it in known if ctx.time < it.over))
    due = naming_words(" ".join(it.words for it in scene.follow_ups if it.over <= ctx.time))
    begun = naming_words(" ".join(it.words for it in scene.follow_ups if it.has_begun(ctx.time)))
    # Once it has begun, someone who brings it up may be asked anything about it.
    raised = naming_words(ctx.incoming.text) - (to_come - begun)
    untimely = (to_come | (_asked_in(before) - due) | _asked_in(scene.said)) - raised

    by_others = " ".join(_QUESTION.findall("\n".join(it.text for it in scene.said)))
    just_asked = [it for it in scene.follow_ups if it.due <= ctx.time and is_about(by_others, it)]
    # With no hour to go by it may be over already, and then a question in any form would be the first of two.
    today = ctx.time.astimezone(ctx.zone).date()
    unsure = (it for it in scene.follow_ups if not it.starts and ctx.time < it.over and it.day(ctx.zone) == today)
    left_alone = [*just_asked, *(it for it in unsure if not is_about(ctx.incoming.text, it))]

    def kept(question: re.Match[str]) -> str:
        if any(is_about(question[0], it) for it in left_alone):
            return ""
        subject = naming_words(_HOW_IT_WENT.sub(" ", question[0])) - _ASIDES
        return "" if _HOW_IT_WENT.search(question[0]) and subject & untimely else question[0]

    return _replying(said, _QUESTION.sub(kept, reply).strip() or reply)


def _asked_in(replies: Iterable[Reply]) -> frozenset[str]:
    # Code's own plain question names the thing in the sentence before.
    questions = (it for reply in replies for it in _QUESTION.findall(reply.text.replace("”. ", "” ")))
    return naming_words(" ".join(filter(_HOW_IT_WENT.search, questions)))


def unprompted(ctx: ChatContext, follow_up: FollowUp, character: str) -> Reply:
    """The question as a message of its own. With no model it is a plain one."""
    cue = fill(
        ctx.app.shared(PersonaLibrary).template("follow_up_cue", ctx.language),
        words=quoted(follow_up.words),
        day=follow_up.day(ctx.zone).isoformat(),
    )
    plain = Reply(speaker=character, name=name_of(ctx, character), text=_question(ctx, follow_up, ""))
    stage = gather(replace(ctx, talk=ctx.talk.but(cast=(character,))), "", follow_up.words)
    scene = replace(stage.scenes[0], follow_ups=(), heard=follow_up)
    with suppress(Alarming, ModelError), Meter(ctx.app, ctx.payer, "voice", allowance=stage.allowance) as meter:
        written = say_a_line(ctx, meter, scene, "follow_up", cue)
        if _question(ctx, follow_up, written.text) == written.text:
            return written
    return plain.but(sources=follow_up.sources, journal=follow_up.journal)


def _question(ctx: ChatContext, follow_up: FollowUp, written: str) -> str:
    """The model's, if it is a question, names the thing and is fit to send."""
    line = polished(written, speaker=name_of(ctx, follow_up.character), max_chars=_LONGEST, markdown=False)
    is_false = promises_a_reminder(line) or claims_a_change(line, was_told=False) or without_addresses(line) != line
    asks = _QUESTION.search(line) and is_about(line, follow_up)
    if asks and not is_false and screening.judge(ctx, line) is Verdict.OK:
        return line
    return ctx.say("follow_ups.how_did_it_go", words=follow_up.words)


def _replying(said: Said, reply: str) -> Said:
    return replace(said, answer=said.answer.model_copy(update={"reply": reply}))


def _adding(said: Said, effects: Effects) -> Said:
    return replace(said, effects=said.effects + effects)
