"""/help, and the introduction after pairing."""

from kodama.chat.context import Visit
from kodama.chat.keywords import subcommand
from kodama.commands import COMMANDS, Audience, Command
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.runtime.events import is_hidden

TOPICS = {
    "journal": ("note", "mode", "categories", "mission", "past", "share", "ask"),
    "memories": ("memories", "why", "pin", "edit", "forget", "undo"),
    "reminders": ("remind", "reminders", "rituals", "quiet", "mute", "timezone"),
    "characters": ("cast", "profile", "research", "notes", "banter", "listen"),
    "account": ("settings", "language", "privacy", "usage", "pair", "admit", "link", "export", "erase"),
}


def show_help(visit: Visit, text: str) -> Outgoing:
    topic, _ = subcommand(text)
    if topic == "start":
        return introduction(visit)
    if topic not in TOPICS:
        topics = (visit.button(f"help.topic_{name}", f"/help {name}") for name in TOPICS)
        return visit.tell("help.overview" if visit.place.private else "help.overview_room", *topics)
    hidden = visit.place.private or is_hidden(visit.incoming)
    commands = [c for name in TOPICS[topic] for c in COMMANDS if c.name == name]
    commands = [command for command in commands if hidden or command.audience is not Audience.PRIVATE]
    lines = (f"{_spelling(visit, command)}  {visit.say(f'commands.{command.name}')}" for command in commands)
    buttons = (Button(label=_spelling(visit, command), command=f"/{command.name}") for command in commands)
    return notice("\n".join((visit.say(f"help.topic_{topic}"), *lines)), *buttons, visit.button("help.back", "/help"))


def introduction(visit: Visit) -> Outgoing:
    return visit.tell(
        "help.introduction",
        visit.button("help.first_note", "/note"),
        visit.button("help.first_mission", "/mission interview"),
        visit.button("help.first_name", "/profile name"),
        visit.button("help.first_cast", "/cast"),
        visit.button("settings.button", "/settings"),
    )


def _spelling(visit: Visit, command: Command) -> str:
    return f"/{command.alias if visit.language == 'ja' else command.name}"
