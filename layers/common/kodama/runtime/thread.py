"""Adding what code did and said to the thread, so that characters know of it and "that" can point to it."""

from collections.abc import Sequence

from kodama.actions import Effects, Response
from kodama.chat.context import ChatContext
from kodama.chat.recording import is_journal, keep_turn, own_memory_id
from kodama.clipping import clipped
from kodama.commands import Command
from kodama.conversation.turns import Done, Subject, Turn
from kodama.sources import joined

# Other answers are only named. They hold codes, keys, links, or words that a character may not see.
_QUOTED = ("remind", "reminders", "mute", "quiet", "cast", "language", "timezone", "mode", "listen")
_LONGEST = 800


def of_a_command(ctx: ChatContext, command: Command, response: Response) -> Effects:
    """Most commands leave nothing: only those that a later message may refer back to."""
    is_worth_it = response.shown or command.name in ("remind", "reminders")
    return of_a_request(ctx, [(command, response)], said="") if is_worth_it else Effects()


def of_a_request(
    ctx: ChatContext, answers: Sequence[tuple[Command, Response]], *, said: str, talk: Turn | None = None
) -> Effects:
    """`talk` is the turn of what was said beside it. An answer that has a turn of its own needs no other."""
    if ctx.incoming.is_hidden or any(response.turn for _, response in answers):
        return Effects()
    if not (turn := talk or keep_turn(ctx, journal=is_journal(ctx), request=True).turn):
        return Effects()
    shown = [it for _, response in answers for it in response.shown]
    # Reminders are quoted. Memories are not, but a request in words may repeat theirs.
    sources = joined(it.cited for it in shown if said or it.subject == "reminders").sources
    done = Done(
        text=clipped("\n".join(_words(ctx, *answer) for answer in answers), _LONGEST),
        undo=next((response.undo for _, response in answers if response.undo), ""),
        sources=sources,
        journal=any(it.cited.journal for it in shown if it.subject == "reminders"),
    )
    about: dict[Subject, tuple[str, ...]] = {
        subject: tuple(it.id for it in shown if it.subject == subject) for subject in {it.subject for it in shown}
    }
    return Effects(
        turn=turn.but(
            text=turn.text or said,
            memories=tuple(dict.fromkeys((*turn.memories, own_memory_id(ctx)))),
            done=done,
            about=dict(sorted(about.items())),
            outside=turn.outside or any(it.cited.outside for it in shown),
        )
    )


def _words(ctx: ChatContext, command: Command, response: Response) -> str:
    if command.name in _QUOTED and not response.sources:
        return "\n".join(bubble.text for bubble in response.bubbles if not bubble.name)
    return f"({ctx.say(f'commands.{command.name}')})"
