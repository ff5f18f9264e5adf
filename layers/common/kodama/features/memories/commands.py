"""/memories, /why, /pin, /edit, /forget and /undo. In a room they reach only the asker's own words there."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kodama.aws.keys import Shelf
from kodama.chat.context import Visit
from kodama.chat.keywords import first_word, subcommand
from kodama.chat.scenes import query_for
from kodama.clipping import clipped
from kodama.forgetting import sweep as forgetting
from kodama.llm.meter import Meter
from kodama.memory import recall, store, weights
from kodama.memory import undo as sealing
from kodama.memory.categories import label
from kodama.memory.model import Memory
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.records import Record
from kodama.texts import Problem
from kodama.when import dates

_LISTED = 5
_SHORT_ID = 6
_ID = re.compile(r"#([a-z0-9]{6,32})|([a-z0-9]{16,32})")


def memories(visit: Visit, text: str) -> Outgoing:
    if _ID.fullmatch(text):
        return _detail(visit, own_memory(visit, text))
    return _listing(visit, "memories.found" if text else "memories.latest", _search(visit, text), "/memories")


def why(visit: Visit, _: str) -> Outgoing:
    turn = next((turn for turn in reversed(visit.turns) if turn.replies), None)
    if turn is None:
        return visit.tell("memories.no_reply_yet")
    if visit.talk.last_stamp > visit.turns[-1].stamp:
        return visit.tell("memories.why_elsewhere")
    ids = [memory for reply in turn.replies for memory in reply.used]
    used = [memory for scope in visit.scopes for memory in store.get_many(visit.app, scope, ids)]
    return _listing(visit, "memories.why", used, "/memories") if used else visit.tell("memories.why_none")


def pin(visit: Visit, text: str) -> Outgoing:
    word, rest = first_word(text)
    if not _ID.fullmatch(word):
        return _listing(visit, "memories.which_to_pin", _search(visit, text), "/pin")
    memory, on = own_memory(visit, word), subcommand(rest)[0] != "off"
    changed = store.change(visit.app, memory.scope, memory.id, lambda old: weights.pinned(old, on, visit.app.now()))
    return _detail(visit, changed or memory, "memories.pinned" if on else "memories.unpinned")


def edit(visit: Visit, text: str) -> Outgoing:
    word, new = first_word(text)
    if not _ID.fullmatch(word):
        return _listing(visit, "memories.which_to_edit", _search(visit, text), "/edit")
    memory = own_memory(visit, word)
    if not new:
        visit.cite([memory.id])
        visit.expect(f"/edit {memory.id}")
        return visit.tell(
            "memories.new_text", visit.button("memories.cancel_button", f"/memories {memory.id}"), text=memory.text
        )
    key = sealing.seal(visit.app, visit.scope, memory)
    forgetting.rewrite(visit.app, memory.scope, memory.id, new)
    return _undoable(visit, "memories.edited", key)


def forget(visit: Visit, text: str) -> Outgoing:
    if not _ID.fullmatch(text):
        return _listing(visit, "memories.which_to_forget", _search(visit, text), "/forget")
    try:
        memory = own_memory(visit, text)
    except Problem:
        # A delivery that died may have removed the memory and left what came from it.
        for scope in visit.scopes:
            for key, _ in visit.app.table.entries(Shelf.FORGOTTEN.of(scope), Record, prefix=text.lstrip("#")):
                forgetting.forget(visit.app, scope, [key.name])
                return visit.tell("memories.already_forgotten")
        raise
    undo_key = sealing.seal(visit.app, visit.scope, memory)
    forgetting.forget(visit.app, memory.scope, [memory.id])
    return _undoable(visit, "memories.forgotten", undo_key)


def undo(visit: Visit, key: str) -> Outgoing:
    if not key:
        return visit.tell("memories.undo_how", minutes=sealing.MINUTES)
    memory = sealing.unseal(visit.app, visit.scope, key.lower())
    if memory is None or not _is_theirs(visit, memory) or memory.scope not in visit.scopes:
        return visit.tell("memories.undo_too_late", minutes=sealing.MINUTES)
    forgetting.restore(visit.app, memory)
    visit.afterwards(discard_undo, key=key.lower())
    return _detail(visit, memory, "memories.restored")


def discard_undo(visit: Visit, key: str) -> None:
    sealing.discard(visit.app, visit.scope, key)


def own_memory(visit: Visit, typed: str) -> Memory:
    """By its id, or the start of it."""
    match = _ID.fullmatch(typed)
    for scope in visit.scopes if match else ():
        found = visit.app.table.query(Shelf.MEMORY.of(scope), Memory, prefix=typed.lstrip("#"), limit=2)
        if len(found) == 1 and _is_theirs(visit, found[0]):
            return found[0]
    raise Problem("memories.not_found")


def _is_theirs(visit: Visit, memory: Memory) -> bool:
    return visit.place.private or memory.person == visit.person.id


def _search(visit: Visit, words: str) -> list[Memory]:
    indexes = recall.catch_up(visit.app, visit.scopes)
    query = replace(query_for(visit, words), resting=frozenset(), limit=_LISTED)
    if not words:
        return recall.latest(visit.app, indexes, replace(query, person="") if visit.place.private else query)
    with Meter(visit.app, visit.payer, "recall") as meter:
        query = replace(query, limit=10 * _LISTED, vector=recall.embed_query(meter, words))
    hits = [hit for hit in recall.recall_hits(visit.app, indexes, query) if _is_theirs(visit, hit.memory)]
    # Recall also brings a match's neighbours, which a search shouldn't offer for forgetting.
    return [hit.memory for hit in [hit for hit in hits if hit.direct] or hits][:_LISTED]


def _listing(visit: Visit, heading: str, found: Sequence[Memory], command: str) -> Outgoing:
    if not found:
        return visit.tell("memories.none")
    visit.cite(memory.id for memory in found)
    lines = (f"{number}. {_heading(visit, m)}\n{clipped(m.text, 150)}" for number, m in enumerate(found, 1))
    buttons = (
        Button(label=f"{number}. {clipped(' '.join(memory.text.split()), 14)}", command=f"{command} {memory.id}")
        for number, memory in enumerate(found, 1)
        if _is_theirs(visit, memory)
    )
    return notice("\n\n".join((visit.say(heading), *lines)), *buttons)


def _heading(visit: Visit, memory: Memory) -> str:
    marks = (
        dates.day(memory.time, visit.person.zone, visit.language),
        memory.speaker if memory.person not in visit.person.scopes else "",
        label(memory.category, visit.language) if visit.place.private else "",
        "📌" if memory.pinned else "",
        f"#{memory.id[:_SHORT_ID]}",
    )
    return "  ".join(filter(None, marks))


def _detail(visit: Visit, memory: Memory, news: str = "") -> Outgoing:
    visit.cite([memory.id])
    changes = (
        f"{dates.day(change.time, visit.person.zone, visit.language)}  "
        f"{visit.say(f'memories.reason_{change.reason}')} → {change.weight:.2g}"
        for change in memory.weight_history[-5:]
    )
    weight = "\n".join((visit.say("memories.weight", weight=memory.weight), *changes))
    parts = (news and visit.say(news), f"{_heading(visit, memory)}\n{clipped(memory.text, 1500)}", weight)
    buttons = [
        visit.button(
            *(
                ("memories.unpin_button", f"/pin {memory.id} off")
                if memory.pinned
                else ("memories.pin_button", f"/pin {memory.id}")
            )
        ),
        visit.button("memories.edit_button", f"/edit {memory.id}"),
        visit.button("memories.forget_button", f"/forget {memory.id}"),
    ]
    buttons += [visit.button("journal.refile_button", f"/categories file {memory.id}")] if visit.place.private else []
    return notice("\n\n".join(filter(None, parts)), *buttons)


def _undoable(visit: Visit, news: str, key: str) -> Outgoing:
    return visit.tell(news, visit.button("memories.undo_button", f"/undo {key}"), key=key, minutes=sealing.MINUTES)
