"""What people do in a chat besides commands: talk, edit or take back a message, arrive and leave."""

from collections.abc import Sequence

from kodama.actions import Effects, Response, respond
from kodama.chat import screening
from kodama.chat.attachments import Heard, perceive
from kodama.chat.consulting import back_then
from kodama.chat.context import ChatContext
from kodama.chat.recording import PHOTO, is_journal, keep, keep_turn, memory_id, own_memory_id
from kodama.chat.speaking import Spoken
from kodama.commands import find_command, split_command
from kodama.conversation.talk import change_talk
from kodama.conversation.turns import Reply
from kodama.forgetting import memories as forgetting
from kodama.guard.screen import Verdict
from kodama.memory.categories import guess_category, untagged
from kodama.messages.incoming import Kind
from kodama.people.model import Privacy
from kodama.runtime import bursts
from kodama.runtime.loading import is_spoken_to
from kodama.runtime.refusals import explain
from kodama.texts import Problem
from kodama.when.cues import might_be_a_request


def overhear(ctx: ChatContext) -> Response:
    heard = perceive(ctx, attentive=False)
    if not heard.memories:
        return Response()
    turn = keep_turn(ctx, text=heard.text, memories=(own_memory_id(ctx),), overheard=True)
    return Response() + keep(ctx, (memory.but(addressed=()) for memory in heard.memories)) + turn


def converse(ctx: ChatContext) -> Response:
    if day := ctx.talk.visiting(ctx.time):
        ctx = back_then(ctx, day)
    heard = perceive(ctx)
    if not heard.text:
        return respond(heard.trouble) if heard.trouble else ctx.tell("chat.empty", ctx.button("help.button", "/help"))
    try:
        response = _answer(ctx, heard)
    except Problem as problem:
        response = explain(ctx, problem)
    if not response.memories:
        response += keep(ctx, (m.but(category=guess_category(m.text, ctx.person.categories)) for m in heard.memories))
    return response + respond(heard.trouble)


def _answer(ctx: ChatContext, heard: Heard) -> Response:
    verdict = screening.judge(ctx, heard.text)
    if verdict is Verdict.CRISIS:
        return _conclude(ctx, heard, Spoken(verdict))
    # Only what the person typed is read for a reminder, never a transcript or a photo's description.
    if not ctx.offline and ctx.person.id and might_be_a_request(ctx.incoming.text):
        from kodama.features.reminders.commands import in_plain_words

        if confirmation := in_plain_words(ctx):
            return bursts.answer_the_rest(ctx) + confirmation
    if ctx.talk.mode == "journal" and ctx.place.private:
        from kodama.features.journal.commands import acknowledge

        return acknowledge(ctx, heard)
    screening.check_not_paused(ctx)
    if refusal := screening.overrule(ctx, verdict):
        return _for_the_others(ctx) + refusal
    if ctx.incoming.is_answered_later and not ctx.offline and ctx.privacy is not Privacy.OFF:
        return Response() + _turn(ctx, heard, (), burst=True)
    spoken = bursts.speak_to_all(ctx, heard)
    return spoken.response + _conclude(ctx, heard, spoken)


def _conclude(ctx: ChatContext, heard: Heard, spoken: Spoken) -> Response:
    """What code adds to the characters' answer, or says in its place."""
    if instead := screening.overrule(ctx, spoken.verdict):
        instead = _for_the_others(ctx) + instead
        return instead + _turn(ctx, heard, ()) if spoken.verdict is Verdict.CRISIS else instead
    if spoken.wants_reminder:
        from kodama.features.reminders.commands import as_the_model_hears_it

        return bursts.answer_the_rest(ctx) + (as_the_model_hears_it(ctx) or ctx.tell("chat.no_reminder"))
    filed = keep(ctx, (memory.but(category=spoken.category) for memory in heard.memories if spoken.category))
    way_back = (ctx.button("past.back_button", "/past off"),) if ctx.as_of else ()
    return Response(buttons=way_back) + filed + _turn(ctx, heard, spoken.replies)


def _for_the_others(ctx: ChatContext) -> Response:
    """The guard's answer covers all that this person has just said, but nobody else's question."""
    return bursts.answer_the_rest(ctx) if bursts.holds_others(ctx) else Response()


def _turn(ctx: ChatContext, heard: Heard, replies: Sequence[Reply], *, burst: bool = False) -> Effects:
    # A sticker makes no memory, but its turn must still go if it is unsent.
    ids = tuple(memory.id for memory in heard.memories) or (own_memory_id(ctx),)
    return keep_turn(ctx, *replies, text=heard.text, memories=ids, journal=is_journal(ctx), burst=burst)


def let_go(ctx: ChatContext) -> Response:
    """The answer to a message that was forgotten on its way here."""
    if ctx.incoming.is_answered_later or not is_spoken_to(ctx.incoming):
        return Response()
    rest = bursts.answer_the_rest(ctx)
    return rest if rest.bubbles else ctx.tell("chat.let_go") + Effects(no_push=True)


def arrive(ctx: ChatContext) -> Response:
    if ctx.person.blocked:
        return Response()
    if not ctx.served:
        greeting = "pairing.hello_stranger" if ctx.place.private else "pairing.hello_new_room"
        return ctx.tell(greeting) + Effects(no_push=True)
    change_talk(ctx.app, ctx.place, lambda talk: talk.but(away=False))
    return ctx.tell("pairing.hello" if ctx.place.private else "pairing.hello_room", ctx.button("help.button", "/help"))


def depart(ctx: ChatContext) -> Response:
    if ctx.served:
        change_talk(ctx.app, ctx.place, lambda talk: talk.but(away=True))
    return Response()


def unsend(ctx: ChatContext) -> Response:
    # This can arrive before the message does; the id is remembered as forgotten either way.
    if ctx.served or ctx.room or ctx.known:
        forgetting.forget(ctx.app, ctx.scope, [memory_id(ctx.place, ctx.incoming.message_id, it) for it in ("", PHOTO)])
    return Response()


def edit(ctx: ChatContext) -> Response:
    if ctx.served and (text := _as_kept(ctx)):
        forgetting.rewrite(ctx.app, ctx.scope, memory_id(ctx.place, ctx.incoming.message_id), text)
    return Response()


def _as_kept(ctx: ChatContext) -> str:
    """A note was kept without its command and its category's tag. No other command is kept."""
    if not (parts := split_command(ctx.incoming.text)):
        return ctx.incoming.text
    command = find_command(ctx.incoming.text)
    return untagged(parts[1], ctx.person.categories)[1] if command and command.name == "note" else ""


EVENTS = {Kind.ARRIVE: arrive, Kind.DEPART: depart, Kind.UNSEND: unsend, Kind.EDIT: edit}
