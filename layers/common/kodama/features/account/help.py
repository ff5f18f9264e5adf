"""/help, and the introduction after pairing."""

from kodama.actions import Context, Response, respond
from kodama.chat.context import ChatContext
from kodama.chat.keywords import subcommand
from kodama.commands import COMMANDS, Audience, Command
from kodama.messages.outgoing import Button

TOPICS = {
    "journal": ("note", "mode", "categories", "mission", "past", "share", "ask"),
    "memories": ("memories", "why", "pin", "edit", "forget", "undo"),
    "reminders": ("remind", "reminders", "rituals", "quiet", "mute", "timezone"),
    "characters": ("cast", "profile", "research", "notes", "banter", "listen"),
    "account": ("settings", "language", "privacy", "usage", "pair", "admit", "link", "export", "erase"),
}


def show_help(ctx: ChatContext, text: str) -> Response:
    topic, _ = subcommand(text)
    if topic == "start":
        return introduction(ctx)
    if topic not in TOPICS:
        topics = (ctx.button(f"help.topic_{name}", f"/help {name}") for name in TOPICS)
        return ctx.tell("help.overview" if ctx.place.private else "help.overview_room", *topics)
    hidden = ctx.place.private or ctx.incoming.is_hidden
    commands = [c for name in TOPICS[topic] for c in COMMANDS if c.name == name]
    commands = [command for command in commands if hidden or command.audience is not Audience.PRIVATE]
    lines = (f"{_spelling(ctx, command)}  {ctx.say(f'commands.{command.name}')}" for command in commands)
    buttons = (Button(label=_spelling(ctx, command), command=f"/{command.name}") for command in commands)
    return respond("\n".join((ctx.say(f"help.topic_{topic}"), *lines)), *buttons, ctx.button("help.back", "/help"))


def introduction(ctx: Context) -> Response:
    return ctx.tell(
        "help.introduction",
        ctx.button("help.first_note", "/note"),
        ctx.button("help.first_mission", "/mission interview"),
        ctx.button("help.first_name", "/profile name"),
        ctx.button("help.first_cast", "/cast"),
        ctx.button("settings.button", "/settings"),
    )


def _spelling(ctx: Context, command: Command) -> str:
    return f"/{command.alias if ctx.language == 'ja' else command.name}"
