"""Which code answers an event."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from difflib import get_close_matches

from kodama.actions import Context, Effects, Response, respond
from kodama.aws.keys import Shelf
from kodama.chat.attachments import transcribed
from kodama.chat.attention import awaits_their_voice
from kodama.chat.context import ChatContext, NotAnAnswer
from kodama.chat.keywords import means
from kodama.chat.names import is_for_us
from kodama.commands import COMMANDS, Command, OpenTo, find_command, split_command
from kodama.conversation.talk import Expectation, await_answer
from kodama.forgetting.tombstones import predates_erasure
from kodama.memory.index_loader import searched_unfinished
from kodama.messages.incoming import Kind
from kodama.messages.outgoing import Button
from kodama.records import Record
from kodama.runtime import commands, files, photo_sets, registry
from kodama.runtime.converse import answer_waiting_photos, converse, let_go
from kodama.runtime.loading import is_talk
from kodama.runtime.pairing import pairing_command
from kodama.runtime.refusals import explain
from kodama.runtime.rooms import in_a_room
from kodama.texts import Problem

REPLAY = "replay"
"""A task with nothing to do but make the pipeline look for what is waiting in S3."""


def answer(ctx: ChatContext) -> Response:
    incoming = ctx.incoming
    if not ctx.offline and predates_erasure(ctx.app, ctx.person, ctx.time, stored=ctx.known):
        return Response()
    if ctx.signed_in and not ctx.served:
        return Response()  # They have been signed out since they sent it.
    if incoming.kind is Kind.TASK:
        return _task(ctx)
    if incoming.kind is not Kind.MESSAGE:
        from kodama.runtime.events import EVENTS  # Imported late: it brings all of forgetting.

        return EVENTS[incoming.kind](ctx)
    if pairing := pairing_command(ctx):
        ctx = replace(ctx, incoming=(incoming := replace(incoming, text=pairing)))
    command = find_command(incoming.text)
    if not ctx.served and not (command and _is_open(ctx, command)):
        return _turn_away(ctx) if command or incoming.addressed or ctx.place.private else Response()
    try:
        return _owning_up_to_gaps(ctx, _await_answer(ctx, _message(ctx, command)))
    except Problem as problem:
        return explain(ctx, problem)


def _owning_up_to_gaps(ctx: ChatContext, response: Response) -> Response:
    """An answer that drew on an index which is still being built may have missed something."""
    if response.bubbles and searched_unfinished(ctx.app, (*ctx.scopes, *ctx.person.hosts), since=ctx.loaded):
        return response + ctx.tell("recall.still_indexing")
    return response


def _is_open(ctx: ChatContext, command: Command) -> bool:
    acquainted = command.open_to is OpenTo.ACQUAINTANCES and ctx.known and ctx.place.private
    return not ctx.person.blocked and (acquainted or command.open_to is OpenTo.STRANGERS)


def _task(ctx: ChatContext) -> Response:
    if ctx.incoming.task == REPLAY:
        return Response()
    if ctx.incoming.task == photo_sets.TASK:
        return answer_waiting_photos(ctx)
    response = registry.task(ctx.incoming.task)(ctx)
    if ctx.incoming.task == "export":
        return response  # Whoever may ask for one gets it, paired or not.
    if ctx.served and not response.no_push:  # A question that is held has not been asked yet.
        response = _await_answer(ctx, response)
    # The task still runs, so that a repeating one is there when the person comes back.
    return response if ctx.served and not ctx.talk.away else replace(response, bubbles=(), turn=None)


def _message(ctx: ChatContext, command: Command | None) -> Response:
    if ctx.forgotten:
        return let_go(ctx)
    if parts := split_command(ctx.incoming.text):
        return files.run_command(ctx, command, parts[1]) if command else _unknown(ctx, parts[0])
    if files.has_a_file(ctx):
        return files.take_in(ctx, lambda rest: _message(rest, None))
    if not any(it.kind == "audio" for it in ctx.incoming.attachments) or not (
        is_for_us(ctx) or awaits_their_voice(ctx)
    ):
        return _words(ctx)
    ctx, trouble = transcribed(ctx)
    return (_words(ctx) if ctx.incoming.text or ctx.incoming.attachments else Response()) + respond(trouble)


def _words(ctx: ChatContext) -> Response:
    """Typed or spoken."""
    text, asked = ctx.incoming.text, ctx.talk.expecting.get(ctx.person.id)
    if asked and text and asked.until > ctx.app.now() and (command := find_command(asked.command)):
        with suppress(NotAnAnswer):
            return _answered(ctx, command, asked.command.partition(" ")[2])
    if ctx.talk.visiting(ctx.time) and (means(text, "back") or means(text, "cancel")):
        return _message(replace(ctx, incoming=replace(ctx.incoming, text="/past off")), find_command("/past"))
    return converse(ctx) if ctx.place.private else in_a_room(ctx)


def _answered(ctx: ChatContext, command: Command, so_far: str) -> Response:
    text = ctx.incoming.text
    if command.any_answer and means(text, "cancel"):
        return ctx.tell("chat.cancelled")
    if command.any_answer and not is_talk(ctx.incoming):
        raise NotAnAnswer
    return commands.run(replace(ctx, answering=True), command, f"{so_far} {text}".strip())


def _await_answer(ctx: ChatContext, response: Response) -> Response:
    """Store the question that a response asks, before it is sent and can be answered."""
    for command, patience in response.expecting:
        if ctx.place != ctx.incoming.place:
            # A private command was typed in a room, where their next message would be public.
            response += ctx.tell("chat.answer_by_command", command=command)
        else:
            asked = Expectation(command=command, until=ctx.app.now() + patience, event=ctx.request)
            await_answer(ctx.app, ctx.place, ctx.person.id, asked)
    return replace(response, expecting=())


def _unknown(ctx: ChatContext, name: str) -> Response:
    if not (ctx.place.private or ctx.incoming.addressed):
        return Response()  # In a group it may be another bot's.
    names = [known for command in COMMANDS for known in (command.name, command.alias)]
    guesses = [Button(label=f"/{guess}", command=f"/{guess}") for guess in get_close_matches(name, names, n=2)]
    return ctx.tell("chat.unknown_command", *guesses, ctx.button("help.button", "/help"), name=name[:40])


class _Noticed(Record):
    event: str


def _turn_away(ctx: Context) -> Response:
    if ctx.person.blocked:
        # Only the owner is at the terminal, and would take silence for a fault.
        return ctx.tell("pairing.blocked") if ctx.place.channel == "terminal" else Response()
    if ctx.member:
        whole = [ctx.button("servers.admit_button", "/admit server")] if ctx.place.server else []
        return ctx.tell("pairing.room_not_admitted", ctx.button("pairing.admit_button", "/admit"), *whole)
    key, notice_now = Shelf.LIMIT.key(ctx.payer, "notice"), _Noticed(event=ctx.request)
    first = ctx.app.table.create(key, notice_now, expires=ctx.app.now() + timedelta(days=1))
    if not (first or ctx.app.table.get(key, _Noticed) == notice_now):
        return Response()
    return ctx.tell("pairing.stranger") + Effects(no_push=True)
