"""A message in ordinary words: talk, which characters answer, or requests, which code does."""

from collections.abc import Sequence
from dataclasses import replace

from kodama.actions import Effects, Response, respond
from kodama.chat import noticing, screening
from kodama.chat.attachments import Heard, perceive
from kodama.chat.consulting import back_then
from kodama.chat.context import ChatContext
from kodama.chat.names import without_call
from kodama.chat.recording import is_journal, keep, keep_turn, own_memory_id
from kodama.chat.speaking import Spoken, speak
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.guard.screen import Verdict
from kodama.llm.config import ModelConfig
from kodama.memory.categories import guess_category
from kodama.messages.incoming import ANSWER_LATER, Incoming, PhotoSet
from kodama.people.model import Privacy
from kodama.requests.cues import looks_like_a_request, looks_like_an_order
from kodama.requests.phrases import has_an_unread_clause, may_hold_more, read_reminder, sentences
from kodama.requests.proposals import talk_beside
from kodama.requests.table import Asked
from kodama.runtime import bursts, photo_sets, requests
from kodama.runtime.loading import is_spoken_to
from kodama.runtime.refusals import explain
from kodama.runtime.requests import Outcome
from kodama.texts import Problem

_ASIDES_ARE_ABOUT_THEM = ("erase", "privacy", "forget", "mode", "redo", "undo", "help", "why", "today")


class NotForUs(Exception):
    """A message that followed an answer of ours has turned out to need none."""


def overhear(ctx: ChatContext) -> Response:
    heard = perceive(ctx, attentive=False)
    if not heard.memories:
        return Response()
    turn = keep_turn(ctx, text=heard.text, memories=(own_memory_id(ctx),), overheard=True)
    return Response() + keep(ctx, (memory.but(addressed=()) for memory in heard.memories)) + turn


def converse(ctx: ChatContext) -> Response:
    if photo_sets.must_wait(ctx):
        return photo_sets.hold(ctx)
    if photo_sets.more_are_coming(ctx) and bursts.is_plain(ctx.incoming) and ctx.privacy is not Privacy.OFF:
        # A caption has overtaken its photos. It waits for them, and their answer covers it.
        caption = replace(ctx.incoming, arguments={**ctx.incoming.arguments, **ANSWER_LATER})
        return _respond_to(replace(ctx, incoming=caption), ())
    waiting, taken = photo_sets.take(ctx)
    return _respond_to(ctx, waiting) + taken


def answer_waiting_photos(ctx: ChatContext) -> Response:
    """The task that answers photos when the rest of their set doesn't come."""
    if (then := photo_sets.when_overdue(ctx)) is None:
        # This leaves a receipt. Delivered again, it would be overdue, and answer what the message behind it has.
        return Response(no_push=True)
    waiting, taken = photo_sets.take(then, however_old=True)
    if not ctx.served:
        return Response() + taken
    return (_respond_to(then, waiting) if waiting else bursts.answer_the_rest(then)) + taken


def _respond_to(ctx: ChatContext, waiting: Sequence[Incoming]) -> Response:
    if day := ctx.talk.visiting(ctx.time):
        ctx = back_then(ctx, day)
    heard = perceive(ctx, waiting=waiting)
    if not heard.text and heard.trouble:
        return bursts.answer_the_rest(ctx) + respond(heard.trouble)
    if not heard.text:
        return ctx.tell("chat.empty", ctx.button("help.button", "/help"))
    try:
        response = _answer(ctx, heard)
    except Problem as problem:
        response = explain(ctx, problem)
    # A photo is kept whatever its caption asks for.
    worth_keeping = (memory for memory in heard.memories if memory.described or not response.is_request)
    kept = {memory.id for memory in response.memories}
    unfiled = (memory for memory in worth_keeping if memory.id not in kept and (memory.described or not kept))
    response += keep(ctx, (m.but(category=guess_category(m.text, ctx.person.categories)) for m in unfiled))
    if heard.photos and ctx.place.private:
        from kodama.features.photos.keeping import keep_or_offer

        response += keep_or_offer(ctx, heard.photos, response)
    return response + respond(heard.trouble)


def _answer(ctx: ChatContext, heard: Heard) -> Response:
    verdict = screening.judge(ctx, heard.text)
    if verdict is Verdict.CRISIS:
        return _conclude(ctx, heard, Spoken(verdict))
    # Only the person's own words are read for a request, never a photo's description.
    text = without_call(ctx, ctx.incoming.text)
    if outcomes := requests.read_by_code(ctx, text):
        return _about_requests(ctx, heard, outcomes)
    # "Remind me to pay you" may be said to a friend, so without a call only a model can take it for ours.
    reminder = read_reminder(text) if ctx.person.id and not ctx.uncalled else None
    if reminder and not (verdict is Verdict.OK and _is_for_a_model(ctx, text)):
        return _about_requests(ctx, heard, requests.carry_out(ctx, [reminder]))
    if ctx.talk.mode == "journal" and ctx.place.private:
        return _in_journal_mode(ctx, heard, reminder, verdict)
    if ctx.uncalled and not (verdict is Verdict.OK and ctx.talk.floor.speakers and _has_a_model(ctx)):
        raise NotForUs
    screening.check_not_paused(ctx)
    if refusal := screening.overrule(ctx, verdict):
        return _for_the_others(ctx) + refusal
    may_wait = not (ctx.offline or ctx.privacy is Privacy.OFF or reminder or looks_like_a_request(text))
    if ctx.incoming.is_answered_later and may_wait:
        return Response() + _turn(ctx, heard, (), burst=True)
    spoken = bursts.speak_to_all(ctx, heard)
    if answer := _as_the_model_reads_it(ctx, heard, spoken, reminder):
        return answer
    if ctx.uncalled and not spoken.replies and spoken.verdict is not Verdict.CRISIS:
        raise NotForUs
    return spoken.response + _conclude(ctx, heard, spoken) + noticing.keep(ctx, spoken.noticed)


def _is_for_a_model(ctx: ChatContext, text: str) -> bool:
    """Whether a request for a reminder may hold something more, which the grammar would take for its words."""
    return (may_hold_more(text) or has_an_unread_clause(text)) and _has_a_model(ctx)


def _has_a_model(ctx: ChatContext) -> bool:
    return ModelConfig.of(ctx.app.settings).has_chat and not screening.is_paused(ctx)


def _in_journal_mode(ctx: ChatContext, heard: Heard, reminder: Asked | None, verdict: Verdict) -> Response:
    """No character answers, but one reads whatever looks like a request."""
    from kodama.features.journal.actions import filing_of
    from kodama.features.journal.commands import acknowledge

    is_likely = bool(reminder) or looks_like_a_request(ctx.incoming.text)
    filing = None if is_likely or ctx.privacy is Privacy.OFF or not heard.memories else filing_of(ctx, heard.text)
    if verdict is Verdict.OK and (filing is None or filing.is_request) and _has_a_model(ctx) and ctx.incoming.text:
        # Only the past self may see an entry.
        spoken = speak(replace(ctx, talk=ctx.talk.but(cast=(PAST_SELF,))), heard, heard.text)
        if answer := _as_the_model_reads_it(
            ctx, heard, Spoken(requests=spoken.requests, replies=spoken.replies), reminder
        ):
            return answer
    return acknowledge(ctx, heard, filing=filing)


def _as_the_model_reads_it(ctx: ChatContext, heard: Heard, spoken: Spoken, reminder: Asked | None) -> Response | None:
    """None if the message is only talk. `reminder` is the grammar's reading, for when the model has none."""
    if spoken.verdict is not Verdict.OK:
        return None
    outcomes = requests.read_by_a_model(ctx, spoken.requests)
    if not outcomes and reminder:
        return _about_requests(ctx, heard, requests.carry_out(ctx, [reminder]))
    if not outcomes and spoken.claimed == "reminder" and ctx.person.id and ctx.incoming.text:
        # With no words to point to, the message gets a second look, on its own.
        outcomes = requests.carry_out(ctx, [Asked(do="remind")])
    return _about_requests(ctx, heard, outcomes, spoken) if outcomes else None


def _about_requests(ctx: ChatContext, heard: Heard, outcomes: list[Outcome], spoken: Spoken | None = None) -> Response:
    """What code says of the requests, after a character's answer to whatever else was said."""
    text, told = ctx.incoming.text, _told_beside(ctx, outcomes, spoken)
    if told and told != text:
        heard = replace(
            heard, text=told, memories=tuple(it if it.described else it.but(text=told) for it in heard.memories)
        )
    if spoken and spoken.response.bubbles and spoken.replies and (told or heard.text != text):
        talk = spoken.response + _turn(ctx, heard, spoken.replies)
    else:
        talk = bursts.answer_the_rest(ctx) + (_turn(ctx, heard, ()) if told else Effects())
    done = requests.answer(ctx, outcomes, said=text, talk=talk.turn)
    if is_a_note := bool(told and done.memories):  # It takes in what was told beside it.
        done = replace(done, memories=tuple(it.but(text=told) for it in done.memories), turn=None)
        talk = replace(talk, turn=talk.turn and talk.turn.but(journal=True))
    elif told:
        done += keep(ctx, (it.but(category=guess_category(it.text, ctx.person.categories)) for it in heard.memories))
    if spoken and told == text and not is_a_note:
        done += noticing.keep(ctx, spoken.noticed)
    return talk + done + Effects(is_request=True)


def _told_beside(ctx: ChatContext, outcomes: list[Outcome], spoken: Spoken | None) -> str:
    """What is to be remembered of the message: all of it, if it tells anything, and otherwise nothing."""
    text, asked = ctx.incoming.text, [outcome.asked for outcome in outcomes]
    if spoken is None:
        # The grammar reads a whole message as one reminder, though some of its sentences may only tell.
        if [it.do for it in asked] != ["remind"] or not may_hold_more(text):
            return ""
        asked = [it for it in map(read_reminder, sentences(text)) if it] or asked
    # Talk that a model took for a request must not be lost with it.
    elif all(outcome.found_nothing for outcome in outcomes) and not looks_like_an_order(text):
        return text
    answered = bool(spoken and spoken.replies)
    if not answered and all(it.do in _ASIDES_ARE_ABOUT_THEM for it in asked):
        return ""
    rest = talk_beside(asked, text, answered=answered)
    # "Forget that I lied to Ken" must not become a memory of the lie.
    return rest if any(it.do in ("forget", "correct") for it in asked) else rest and text


def _conclude(ctx: ChatContext, heard: Heard, spoken: Spoken) -> Response:
    """What code adds to the characters' answer, or says in its place."""
    if instead := screening.overrule(ctx, spoken.verdict):
        instead = _for_the_others(ctx) + instead
        return instead + _turn(ctx, heard, ()) if spoken.verdict is Verdict.CRISIS else instead
    filed = keep(ctx, (memory.but(category=spoken.category) for memory in heard.memories if spoken.category))
    way_back = (ctx.button("past.back_button", "/past off"),) if ctx.as_of else ()
    unread = spoken.failed and looks_like_a_request(ctx.incoming.text)
    notice = "requests.nothing_done" if spoken.claimed else "requests.needs_a_model" if unread else ""
    undone = ctx.tell(notice, ctx.button("help.button", "/help")) if notice else Response()
    return undone + Response(buttons=way_back) + filed + _turn(ctx, heard, spoken.replies)


def _for_the_others(ctx: ChatContext) -> Response:
    """The guard's answer covers all that this person has just said, but nobody else's question."""
    return bursts.answer_the_rest(ctx) if bursts.holds_others(ctx) else Response()


def _turn(ctx: ChatContext, heard: Heard, replies: Sequence[Reply], *, burst: bool = False) -> Effects:
    # A sticker makes no memory, but its turn must still go if it is unsent.
    ids = tuple(memory.id for memory in heard.memories) or (own_memory_id(ctx),)
    outside = any(memory.described for memory in heard.memories)
    return keep_turn(
        ctx,
        *replies,
        journal=is_journal(ctx),
        burst=burst,
        text=heard.text,
        memories=ids,
        photos=heard.photos,
        outside=outside,
    )


def let_go(ctx: ChatContext) -> Response:
    """The answer to a message that was forgotten on its way here."""
    if ctx.incoming.is_answered_later or PhotoSet.of(ctx.incoming) or not is_spoken_to(ctx.incoming):
        # This leaves a receipt. Without one, a redelivery would no longer be in its burst, and would answer late.
        return Response(no_push=True)
    rest = bursts.answer_the_rest(ctx)
    return rest if rest.bubbles else ctx.tell("chat.let_go") + Effects(no_push=True)
