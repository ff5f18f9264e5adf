"""/help, which teaches by example sentences, and the introduction after pairing."""

from kodama.actions import Context, Response, respond
from kodama.chat.context import ChatContext
from kodama.chat.keywords import subcommand
from kodama.commands import COMMANDS, Audience, Command
from kodama.llm.config import ModelConfig
from kodama.messages.outgoing import Button
from kodama.requests.table import REQUESTS

TOPICS = {
    "journal": ("note", "mode", "categories", "mission", "import", "photos", "past", "share", "ask"),
    "memories": ("memories", "why", "retry", "pin", "edit", "forget", "undo"),
    "reminders": ("remind", "reminders", "rituals", "followups", "quiet", "mute", "timezone"),
    "characters": ("cast", "character", "profile", "catchup", "research", "notes", "banter", "listen", "join"),
    "account": (
        *("web", "settings", "language", "voice", "privacy", "usage"),
        *("pair", "invite", "admit", "link", "export", "erase"),
    ),
}
# Sent with no argument, these do something rather than show their choices.
_ACT_AT_ONCE = ("retry", "admit", "banter", "invite")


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
    examples = [_example(ctx, name) for name, command in REQUESTS.items() if command in commands]
    lines = (f"{_spelling(ctx, command)}  {ctx.say(f'commands.{command.name}')}" for command in commands)
    buttons = (Button(label=_spelling(ctx, command), command=f"/{command.name}") for command in commands)
    blocks = (
        "\n".join((ctx.say(f"help.topic_{topic}"), *examples)),
        "" if _has_a_model(ctx) else ctx.say("help.without_a_model"),
        "\n".join((ctx.say("help.as_commands"), *lines)),
    )
    return respond("\n\n".join(filter(None, blocks)), *buttons, ctx.button("help.back", "/help"))


def how_to(ctx: Context, request: str) -> Response:
    """The answer to "how do I…", with a button that opens the same thing."""
    command = REQUESTS[request]
    text = ctx.say("help.how_to", what=ctx.say(f"requests.{request}"), example=ctx.say(f"requests.say_{request}"))
    text += f"\n{ctx.say('help.another_example', example=ctx.say('requests.also_remind'))}" * (request == "remind")
    opens = [Button(label=_spelling(ctx, command), command=f"/{command.name}")] * (command.name not in _ACT_AT_ONCE)
    return respond(text, *opens, ctx.button("help.button", "/help"))


def _example(ctx: Context, request: str) -> str:
    return f"・{ctx.say(f'requests.say_{request}')}"


def _has_a_model(ctx: Context) -> bool:
    return ModelConfig.of(ctx.app.settings).has_chat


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
