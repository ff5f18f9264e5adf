"""A finding as a message. Research only queues the ids; whether anything is said is decided here."""

from contextlib import suppress
from dataclasses import replace

from kodama.aws.errors import Conflict
from kodama.chat.context import Visit
from kodama.chat.scene import sees_journal
from kodama.chat.voice import in_voice
from kodama.clipping import quoted
from kodama.conversation.turns import Reply
from kodama.features.research.notes import handle_of
from kodama.life import store
from kodama.life.model import Thought
from kodama.life.outside import without_addresses
from kodama.life.vault.cards import Card
from kodama.life.vault.store import Vault
from kodama.manners import quota
from kodama.manners.gate import is_welcome, may_speak
from kodama.memory.forgettings import guard
from kodama.messages.outgoing import Bubble, Outgoing
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill


def fire(visit: Visit) -> Outgoing | None:
    """What goes unsaid stays in the vault, and comes up in talk when it fits."""
    character = visit.incoming.arguments["character"]
    life = store.get_life(visit.app, visit.scope, character)
    if not (life and life.on and character in visit.talk.cast and visit.talk.mode == "reply" and is_welcome(visit)):
        return None
    if not (card := _card(visit, character, visit.incoming.arguments["note"])):
        return None
    template = visit.app.shared(PersonaLibrary).template("life_finding", visit.language)
    alone = replace(visit, talk=visit.talk.but(cast=(character,)))
    bubble = in_voice(alone, fill(template, title=quoted(card.title), note=quoted(card.gist)))
    text = without_addresses(bubble.text).strip() if bubble and bubble.speaker == character else ""
    found = Vault(visit.app, visit.scope, character).read(card.path)
    if not (bubble and text and found and may_speak(visit)):
        return None
    visit.keep_turn(Reply(speaker=character, name=bubble.name, text=text, sources=card.sources, journal=card.journal))
    visit.afterwards(log_telling, character=character, note=card.id)
    source = [f"{visit.say('life.sources')} {url}" for url in found[0].texts("sources")[:1]]
    read_it = visit.button("vault.read_button", f"/notes @{handle_of(card)}")
    warnings = [Bubble(text=line) for line in [quota.warning(visit)] if line]
    return Outgoing(bubbles=(bubble.but(text="\n\n".join((text, *source))), *warnings), buttons=(read_it,))


def log_telling(visit: Visit, character: str, note: str) -> None:
    unchanged = guard(visit.app, visit.scope)
    if card := _card(visit, character, note):
        told = Thought(time=visit.incoming.time, kind="told", text=card.title, topic=card.title)
        with suppress(Conflict):
            line = told.but(sources=card.sources, journal=card.journal)
            store.add_to_log(visit.app, visit.scope, character, f"told-{note}", line, unchanged)


def _card(visit: Visit, character: str, note: str) -> Card | None:
    cards = Vault(visit.app, visit.scope, character).cards()
    return next((c for c in cards if c.id == note and (sees_journal(character, visit.person) or not c.journal)), None)
