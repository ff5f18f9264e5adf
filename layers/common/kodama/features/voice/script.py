"""What the answer to a voice message says aloud, and in whose voices. Nothing here costs anything."""

import re

import regex

from kodama.actions import Response
from kodama.aws import audio_files
from kodama.channels.splitting import split
from kodama.chat.context import ChatContext
from kodama.features.voice import actions
from kodama.forgetting.expiry import LIGHT_KEEPS
from kodama.messages.channel import AudioBy
from kodama.messages.outgoing import Bubble, Speech, Utterance
from kodama.people.language import language_of
from kodama.personas.library import PersonaLibrary
from kodama.personas.voices import voice_of

# Of one answer. That is some four minutes of Japanese, well within the 6 MB that a function may return.
MOST_CHARACTERS = 1500

_LINK = re.compile(r"\[([^\[\]]*)\]\([^()\s]*\)")
# Polly would spell out addresses, and name each symbol.
_UNSPOKEN = regex.compile(
    r"```.*?```|https?://[!-~]+|[*`|]|~~|__|^(?:#+|>|-) "
    r"|[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u200d\ufe0f\u20e3]",
    regex.DOTALL | regex.MULTILINE,
)


def speech_for(ctx: ChatContext, response: Response) -> Speech | None:
    """Only characters are heard. What code says has times, numbers and buttons, and is better read."""
    if not ctx.person.spoken_replies or not _can_be_spoken(ctx, response):
        return None
    bubbles = _of_characters(response)
    replies = [reply.text for reply in response.turn.replies] if response.turn else []
    utterances = []
    for bubble in bubbles:
        # A bubble may end in a footnote, which is no part of the reply.
        written = next((reply for reply in replies if bubble.text.startswith(reply)), bubble.text)
        if text := speakable(written, MOST_CHARACTERS // len(bubbles)):
            language = language_of(text) or ctx.language
            persona = ctx.app.shared(PersonaLibrary).get(bubble.speaker, language)
            utterances.append(Utterance(text=text, voice=voice_of(persona, language)))
    is_kept = ctx.channel.abilities.audio_by is AudioBy.LINK
    file = audio_files.new_name(expires=ctx.app.now() + LIGHT_KEEPS) if is_kept else ""
    return Speech(utterances=tuple(utterances), file=file) if utterances else None


def offer(ctx: ChatContext, response: Response) -> Response:
    """Tell of the switch once, in private, and not to someone who has just been in distress."""
    is_a_good_moment = ctx.place.private and ctx.person.id not in ctx.talk.gentle
    if ctx.person.knows_of_spoken_replies or not is_a_good_moment or not _can_be_spoken(ctx, response):
        return Response()
    return ctx.tell("voice.offer", ctx.button("voice.on_button", "/voice on")) + actions.note_voice_offered.later()


def speakable(text: str, limit: int) -> str:
    """Without markup, addresses and emoji, and ending with a sentence if it must be cut. Empty if no word is left."""
    words = _UNSPOKEN.sub("", _LINK.sub(r"\1", text)).strip()
    return split(words, limit)[0] if any(character.isalnum() for character in words) else ""


def _can_be_spoken(ctx: ChatContext, response: Response) -> bool:
    # With the table down, the limit can't be checked, nor a file be traced to its reply.
    return not ctx.offline and bool(_of_characters(response)) and not actions.obstacle(ctx)


def _of_characters(response: Response) -> list[Bubble]:
    return [bubble for bubble in response.bubbles if bubble.name]
