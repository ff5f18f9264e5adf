"""Discord's interactions endpoint: its signature, and its interactions as `Incoming`."""

from datetime import datetime, timedelta

from kodama.channels.discord import payloads
from kodama.channels.fields import Fields
from kodama.commands import Audience, find_command, split_command
from kodama.messages.incoming import Incoming, Kind, Place, Ticket
from kodama.webhook.http import Malformed, Parsed, Request

SECRET = "DISCORD_PUBLIC_KEY"

_TOKEN_LIFE = timedelta(minutes=15)
_PING, _COMMAND, _COMPONENT, _AUTOCOMPLETE = 1, 2, 3, 4
_PONG, _DEFERRED, _CHOICES = 1, 5, 8
_BOT_DM_CONTEXT = 1
_DM_CHANNEL = 1


def is_signed(request: Request, public_key: str) -> bool:
    # Imported late, so that LINE's requests don't wait for it.
    from nacl.exceptions import CryptoError
    from nacl.signing import VerifyKey

    try:
        signed = request.headers["x-signature-timestamp"].encode() + request.body
        VerifyKey(bytes.fromhex(public_key)).verify(signed, bytes.fromhex(request.headers["x-signature-ed25519"]))
    except (KeyError, ValueError, CryptoError):
        return False
    return True


def read(interaction: Fields, now: datetime) -> Parsed:
    kind = interaction.number("type", -1)
    if kind < 0:
        raise Malformed("type is not a number")
    if kind == _PING:
        return Parsed(acknowledgement={"type": _PONG})
    if kind == _AUTOCOMPLETE:
        return Parsed(acknowledgement={"type": _CHOICES, "data": {"choices": []}})
    if kind not in (_COMMAND, _COMPONENT):
        return Parsed()
    incoming = _incoming(interaction, now)
    # Who sees the answer is fixed by the deferral, before anything has been read from the table.
    hidden = {"data": {"flags": payloads.EPHEMERAL}} if incoming.ticket and incoming.ticket.ephemeral else {}
    return Parsed((incoming,), {"type": _DEFERRED, **hidden})


def _incoming(interaction: Fields, now: datetime) -> Incoming:
    user = interaction["member"]["user"] or interaction["user"]
    if not (interaction.text("id") and interaction.text("token") and user.text("id")):
        raise Malformed("the interaction lacks its id, token or user")
    data = interaction["data"]
    text, place = _text(data), _place(interaction, user.text("id"))
    files = (data["resolved"]["attachments"][option.text("value")] for option in data.each("options"))
    created = payloads.time_of(interaction.text("id"))
    return Incoming(
        id=interaction.text("id"),
        kind=Kind.MESSAGE,
        place=place,
        time=created if abs(now - created) < _TOKEN_LIFE else now,
        account=f"discord:{user.text('id')}",
        text=text,
        name=payloads.name_of(user, interaction["member"]),
        locale=interaction.text("locale"),
        message_id=interaction.text("id"),
        addressed=True,
        attachments=tuple(payloads.attachment_of(file) for file in files if file),
        ticket=Ticket(
            interaction.text("token"),
            now + _TOKEN_LIFE,
            ephemeral=not place.private and _is_for_the_asker(interaction, text),
            detail=_detail(interaction, text),
        ),
    )


def _text(data: Fields) -> str:
    if command := data.text("custom_id"):
        return command
    if not (name := data.text("name")):
        raise Malformed("the interaction names no command")
    options = {it.text("name"): payloads.with_emoji_named(it.text("value")) for it in data.each("options")}
    if name == "talk":
        return options.get("message", "")
    return f"/{name} {options.get('text', '')}".rstrip()


def _place(interaction: Fields, user_id: str) -> Place:
    server = interaction.text("guild_id")
    in_a_dm = not interaction["member"] and interaction["channel"].number("type", _DM_CHANNEL) == _DM_CHANNEL
    # A DM between two people has the same channel type as one with the bot. Only the context tells them apart.
    context = interaction.number("context", _BOT_DM_CONTEXT if in_a_dm else -1)
    if context == _BOT_DM_CONTEXT and not server:
        return Place("discord", user_id, private=True)
    if not (room := interaction.text("channel_id") or interaction["channel"].text("id")):
        raise Malformed("the interaction names no channel")
    return Place("discord", room, private=False, server=server)


def _is_for_the_asker(interaction: Fields, text: str) -> bool:
    pressed_on_a_hidden_message = interaction["message"].number("flags") & payloads.EPHEMERAL
    command = find_command(text)
    return bool(pressed_on_a_hidden_message or (command and command.audience is not Audience.ROOM))


def _detail(interaction: Fields, text: str) -> dict[str, str]:
    detail = {payloads.APPLICATION: interaction.text("application_id")}
    if not split_command(text):
        detail[payloads.QUOTE] = "yes"
    owners = interaction["authorizing_integration_owners"]
    if owners and owners.raw("0") is None:
        detail[payloads.USER_INSTALL] = "yes"
    return detail
