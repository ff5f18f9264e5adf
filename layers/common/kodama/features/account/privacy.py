"""/privacy: what is kept here, in plain words, and the ways to change it."""

from kodama.aws.keys import Shelf
from kodama.chat.context import Visit
from kodama.chat.keywords import subcommand
from kodama.conversation.summaries import Summary
from kodama.forgetting.erasure import erase_from_room
from kodama.messages.outgoing import Outgoing, notice
from kodama.people.directory import change_room
from kodama.people.model import Privacy, Room


def privacy(visit: Visit, text: str) -> Outgoing:
    action, rest = subcommand(text)
    if action in list(Privacy):
        return _set(visit, Privacy(action))
    if visit.place.private:
        return _explained(visit)
    if action in ("out", "in"):
        mine = (visit.person.id,) if action == "out" else ()
        visit.room = change_room(
            visit.app,
            visit.place,
            lambda room: room.but(opted_out=(*(who for who in room.opted_out if who != visit.person.id), *mine)),
        )
    elif action == "erase" and subcommand(rest)[0] == "on":
        erase_from_room(visit.app, visit.person.id, visit.scope)
        return visit.tell("privacy.erased", visit.button("privacy.out_button", "/privacy out"))
    elif action == "erase":
        sure = visit.button("privacy.erase_yes_button", "/privacy erase yes")
        return visit.tell("privacy.erase_sure", sure, visit.button("memories.cancel_button", "/privacy"))
    elif action == "summaries":
        summaries = visit.app.table.query(Shelf.SUMMARY.of(visit.scope), Summary)
        return notice(
            "\n\n".join(f"{s.character}: {s.text}" for s in summaries if not s.checkpoint)
            or visit.say("privacy.no_summaries")
        )
    return _explained(visit)


def _set(visit: Visit, level: Privacy) -> Outgoing:
    if visit.place.private:
        visit.prefer(privacy=level)
    elif visit.member or _admitted_by_list(visit):
        visit.room = change_room(visit.app, visit.place, lambda room: room.but(privacy=level))
    else:
        return visit.tell("privacy.members_only", visit.button("privacy.out_button", "/privacy out"))
    return _explained(visit)


def _admitted_by_list(visit: Visit) -> bool:
    """A room that is served through KODAMA_ALLOW may have nobody paired in it, so anyone there can decide."""
    return not (visit.room and visit.room.admitted_by)


def _explained(visit: Visit) -> Outgoing:
    room = None if visit.place.private else visit.room or Room(id=visit.scope, place=visit.place)
    level = room.privacy if room else visit.person.privacy
    lines = [
        visit.say("privacy.level", level=visit.say(f"privacy.name_{level}")),
        visit.say(f"privacy.about_{level}"),
        visit.say("privacy.about_room" if room else "privacy.about_private"),
        visit.say("privacy.about_owner"),
    ]
    buttons = [visit.button(f"privacy.name_{other}", f"/privacy {other}") for other in Privacy if other is not level]
    if room:
        out = visit.person.id in room.opted_out
        lines += [visit.say("privacy.you_are_out")] if out else []
        actions = {"in" if out else "out": "", "mine": "/memories", "page": "/profile", "summaries": "", "erase": ""}
        buttons += [
            visit.button(f"privacy.{name}_button", command or f"/privacy {name}") for name, command in actions.items()
        ]
    return notice("\n\n".join(lines), *buttons)
