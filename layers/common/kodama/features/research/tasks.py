"""A finding as a message. Research only queues the ids; whether anything is said is decided here."""

from dataclasses import replace

from kodama.actions import Context, Response, after_send, respond
from kodama.chat.context import ChatContext
from kodama.chat.recording import keep_turn
from kodama.chat.scene import sees_journal
from kodama.chat.voice import in_voice
from kodama.clipping import quoted
from kodama.conversation.receipts import Step
from kodama.conversation.turns import Reply
from kodama.life import store
from kodama.life.model import Thought
from kodama.life.outside import without_addresses
from kodama.life.vault.cards import Card
from kodama.life.vault.store import Vault
from kodama.manners import gate, quota
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill


def fire(ctx: ChatContext) -> Response:
    """What goes unsaid stays in the vault, and comes up in talk when it fits."""
    character, talk = ctx.incoming.arguments["character"], ctx.talk
    life = store.get_life(ctx.app, ctx.scope, character)
    wanted = life and life.on and character in talk.cast and talk.mode == "reply" and gate.is_welcome(ctx, talk)
    if not (wanted and (card := _card(ctx, character, ctx.incoming.arguments["note"]))):
        return Response()
    template = ctx.app.shared(PersonaLibrary).template("life_finding", ctx.language)
    alone = replace(ctx, talk=talk.but(cast=(character,)))
    bubble = in_voice(alone, fill(template, title=quoted(card.title), note=quoted(card.gist)), card)
    text = without_addresses(bubble.text).strip() if bubble and bubble.speaker == character else ""
    found = Vault(ctx.app, ctx.scope, character).read(card.path)
    if not (bubble and text and found and (slot := gate.claim_slot(ctx, talk))):
        return Response()
    turn = keep_turn(
        ctx,
        Reply(speaker=character, name=bubble.name, text=text, sources=card.sources, journal=card.journal),
        outside=True,
    )
    source = [f"{ctx.say('life.sources')} {url}" for url in found[0].texts("sources")[:1]]
    said = Response(bubbles=(bubble.but(text="\n\n".join((text, *source))),))
    said += respond(quota.warning(ctx), ctx.button("vault.read_button", f"/notes @{card.handle}"))
    return said + slot + turn + log_finding_told.later(character=character, note=card.id)


@after_send(Step.LOG_FINDING_TOLD)
def log_finding_told(ctx: Context, character: str, note: str) -> None:
    if card := _card(ctx, character, note):
        told = Thought(time=ctx.time, kind="told", text=card.title, topic=card.title)
        line = told.but(sources=card.sources, journal=card.journal)
        store.add_to_log(ctx.app, ctx.scope, character, f"told-{note}", line, ctx.unchanged)


def _card(ctx: Context, character: str, note: str) -> Card | None:
    cards = Vault(ctx.app, ctx.scope, character).cards()
    return next((c for c in cards if c.id == note and (sees_journal(character, ctx.person) or not c.journal)), None)
