"""What a character's answer asks code to do, and whether it claims to have done something itself."""

import re
from dataclasses import replace
from typing import Literal

from kodama.chat.answers import Said
from kodama.chat.context import ChatContext
from kodama.chat.outside_text import has_outside_text
from kodama.chat.polish import promises_a_reminder
from kodama.chat.scene import Scene
from kodama.messages.incoming import Kind
from kodama.requests.cues import claims_a_change, looks_like_an_order
from kodama.requests.proposals import checked
from kodama.requests.table import Asked

_TURNS_IN_HAND = 3
_SENTENCE = re.compile(r".+?(?:[.!?]+(?=\s)|[。！？]+|$)", re.DOTALL)
Claim = Literal["reminder", "change"]


def requests_in(ctx: ChatContext, scene: Scene, said: Said) -> tuple[Asked, ...]:
    """Only a person's new message can hold any."""
    if ctx.incoming.kind is not Kind.MESSAGE or scene.redo or not (ctx.person.id and said.answer.requests):
        return ()
    own = [turn.text for turn in scene.turns if turn.person == scene.person and not turn.outside][-_TURNS_IN_HAND:]
    own += [scene.quoted.text] if scene.quoted and not scene.quoted.outside else []
    outside_text = has_outside_text(scene) or scene.persona.from_a_card
    found = checked(said.answer.requests, ctx.incoming.text, own, outside_text=outside_text)
    if said.answer.reply and (said.read_outside_text or scene.in_a_room):
        # It has just looked the thing up, or answered it in a room, where there are no errands.
        found = [asked for asked in found if asked.do != "errand"]
    return tuple(_citing(asked, said) for asked in found)


def _citing(asked: Asked, said: Said) -> Asked:
    if asked.do != "errand":
        return asked.but(sources=said.cited.sources)
    # A topic that is copied from the message owes nothing to the rest of the prompt, and must not go with it.
    return asked if asked.text in asked.said else asked.but(sources=said.cited.sources, journal=said.cited.journal)


def claim_in(ctx: ChatContext, said: Said) -> Claim | None:
    """A reply is written before anything is done. Only a character's own notes are its to change."""
    reply = said.answer.reply
    text, asks = ctx.incoming.text, any(it.do != "none" for it in said.answer.requests)
    if promises_a_reminder(reply):
        return "reminder"
    was_told = asks or looks_like_an_order(text)
    # The past self may truly say "I cancelled it", of something in the record.
    if said.footnote or (said.used and not was_told):
        return None
    return "change" if claims_a_change(reply, was_told=was_told) else None


def without_claims(ctx: ChatContext, said: Said) -> Said:
    """Code will say what became of the requests, so only the sentences about something else are kept."""

    def saying(reply: str) -> Said:
        return replace(said, answer=said.answer.model_copy(update={"reply": reply}))

    sentences = _SENTENCE.findall(said.answer.reply)
    return saying("".join(it for it in sentences if not claim_in(ctx, saying(it.strip()))).strip())
