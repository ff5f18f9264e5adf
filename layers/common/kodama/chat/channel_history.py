"""What the platform itself shows of a conversation, as far as a character may read it."""

from collections.abc import Sequence

from kodama.actions import Context
from kodama.chat.recording import memory_id
from kodama.conversation.talk import HISTORY_READ, Talk
from kodama.ids import person_id
from kodama.messages.channel import Blocked, ChannelDown, Posted
from kodama.records import Derived
from kodama.sources import UNTRACED, joined, quoting, voice


def read_history(ctx: Context, talk: Talk, *, limit: int) -> list[Posted]:
    """Oldest first, from the last forgetting on, and without those who have opted out."""
    try:
        posted = ctx.channel.history(ctx.place, limit=limit)
    except (Blocked, ChannelDown):
        return []
    kept, hidden, after = [], False, talk.history_after
    if ctx.place.private:
        after = max(ctx.person.since, after or ctx.person.since)  # They may have been erased before.
    for message in posted:
        # What we said after someone who opted out is an answer to them, and may repeat them.
        hidden = hidden if message.ours else person_id(message.account) in ctx.opted_out
        if message.text and not hidden and not (after and message.time <= after):
            kept.append(message)
    return kept


def sources_of(ctx: Context, talk: Talk, posted: Sequence[Posted]) -> Derived:
    """The platform doesn't say what our own messages came from, so the conversation keeps that for its latest."""
    theirs = [message for message in posted if not message.ours]
    said = (memory_id(ctx.place, message.id) for message in theirs)
    voices = (voice(ctx.place.conversation, person_id(message.account)) for message in theirs)
    ours = len(posted) - len(theirs)
    answers = [Derived(sources=sources) for sources in talk.posted[-ours:]] if ours else []
    unknown = [UNTRACED] if ours and (ctx.unchanged is None or ours > len(talk.posted) == HISTORY_READ) else []
    return joined((quoting((*said, *voices, *unknown)), *answers))
