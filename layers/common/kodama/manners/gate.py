"""A person's manners, which their linked accounts share, and the one gate that every unasked message passes."""

from kodama.actions import Context, Effects
from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.conversation.talk import Talk
from kodama.manners.quota import is_down_to_the_reserve
from kodama.manners.rules import SLOTS_KEPT, Manners, Slot, is_backing_off, is_capped
from kodama.people.model import Person
from kodama.records import Record


class _Unasked(Record):
    slots: tuple[Slot, ...] = ()


def quiet_now(app: App, person: Person) -> bool:
    """Whether it is their quiet hours, or they have muted us."""
    return get_manners(app, person).asks_for_silence(app.now(), person.zone)


def is_welcome(ctx: Context, talk: Talk) -> bool:
    """Whether `claim_slot` would give one, with nothing claimed. Ask this before paying for a model call."""
    manners = get_manners(ctx.app, ctx.person)
    return _is_listening(ctx, talk, manners) and _has_room(ctx, talk, manners, ctx.app.table.get(_key(ctx), _Unasked))


def claim_slot(ctx: Context, talk: Talk) -> Effects | None:
    """Take one of the day's slots, the same one if the event comes again. Do this last, with the message ready."""
    manners = get_manners(ctx.app, ctx.person)
    if not _is_listening(ctx, talk, manners):
        return None
    slot = Slot(event=ctx.request, time=ctx.app.now(), conversation=ctx.place.conversation)
    no_push = is_down_to_the_reserve(ctx)
    # An earlier message that was held arrives with this one, and so counts today.
    riding = set() if no_push else {text.event for text in talk.held}

    def claim(stored: _Unasked | None) -> _Unasked | None:
        earlier = (other for other in (stored.slots if stored else ()) if other.event != ctx.request)
        others = [other.but(time=slot.time) if other.event in riding else other for other in earlier]
        return _Unasked(slots=(*others, slot)[-SLOTS_KEPT:]) if _has_room(ctx, talk, manners, stored) else None

    unasked = ctx.app.table.update(_key(ctx), _Unasked, claim)
    return Effects(unasked=True, no_push=no_push) if unasked and slot in unasked.slots else None


def _is_listening(ctx: Context, talk: Talk, manners: Manners) -> bool:
    return ctx.served and not talk.away and not manners.asks_for_silence(ctx.app.now(), ctx.zone)


def _has_room(ctx: Context, talk: Talk, manners: Manners, unasked: _Unasked | None) -> bool:
    now, zone = ctx.app.now(), ctx.zone
    others = [slot for slot in (unasked.slots if unasked else ()) if slot.event != ctx.request]
    here = [slot for slot in others if slot.conversation == ctx.place.conversation]
    return not (is_capped(others, manners.daily_cap, now, zone) or is_backing_off(here, talk.heard_at, now, zone))


def _key(ctx: Context) -> Key:
    # Linked accounts agree on one owner, so that they share one cap.
    return Shelf.LIMIT.key(min(ctx.scopes), "unasked")


def get_manners(app: App, person: Person) -> Manners:
    """An account that has chosen nothing follows one that is linked to it. Raises NewerFormat: they may have muted."""
    chosen = (app.table.get(Shelf.MANNERS.key(scope), Manners) for scope in person.scopes)
    return next(filter(None, chosen), Manners())


def choose_manners(app: App, person: Person, **choices: object) -> Manners:
    current = get_manners(app, person)
    for scope in person.scopes:
        app.table.update(Shelf.MANNERS.key(scope), Manners, lambda stored: (stored or current).but(**choices))
    return current.but(**choices)
