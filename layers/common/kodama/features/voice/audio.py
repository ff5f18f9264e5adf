"""Making an answer's audio, just before it is sent. Whatever goes wrong here, the text goes out without it."""

from datetime import timedelta

from kodama.aws import audio_files
from kodama.aws.errors import Overtaken
from kodama.aws.keys import Folder, Shelf
from kodama.chat.context import ChatContext
from kodama.chat.recording import own_words
from kodama.features.voice import mp3
from kodama.forgetting.audio import discard_audio
from kodama.llm.errors import OverBudget
from kodama.llm.speech import read_aloud
from kodama.log import log_failure
from kodama.memory.forgettings import guard
from kodama.messages.outgoing import Audio, Speech
from kodama.records import Derived
from kodama.sources import joined

MOST_SECONDS = 8.0
"""How long the text waits for its audio."""
_LEAST_SECONDS = 2
# Longer than the bucket's lifecycle rule could leave the file, should the hourly sweep fail.
_TRACED_FOR = timedelta(days=7)


def audio_for(ctx: ChatContext, speech: Speech, answer: Derived, *, resumed: bool) -> Audio | None:
    """Only the delivery that stored the answer calls Polly. One that has `resumed` it uses the file, if any."""
    left = ctx.seconds_left()
    if ctx.offline or left < _LEAST_SECONDS:
        return None
    making = ctx.app.start(_kept, ctx, speech) if resumed else ctx.app.start(_made, ctx, speech, answer)
    ctx.attempt.background.append(making)  # If it is late, it must still settle its bill.
    try:
        audio = making.result(timeout=min(left, MOST_SECONDS))
    except OverBudget:
        return None
    except Exception as error:
        log_failure("no audio", error, event=ctx.request)
        return None
    return audio.but(url=_url(ctx, speech)) if audio and speech.file else audio


def _made(ctx: ChatContext, speech: Speech, answer: Derived) -> Audio:
    audio = mp3.joined(read_aloud(ctx.app, ctx.payer, speech.utterances))
    if speech.file:
        _keep(ctx, speech.file, audio, joined((answer, own_words(ctx))))
    return audio


def _keep(ctx: ChatContext, name: str, audio: Audio, trace: Derived) -> None:
    """The trace is what a forgetting finds the file by, so it is stored first. Raises Overtaken."""
    app = ctx.app
    app.table.put(Shelf.AUDIO.key(ctx.scope, name), trace, expires=app.now() + _TRACED_FOR, guard=ctx.unchanged)
    app.bucket.put(Folder.AUDIO.path(ctx.scope, name), audio.mp3, content_type="audio/mpeg")
    if guard(app, ctx.scope) != ctx.unchanged:  # A sweep may have come between the two, and found no file.
        discard_audio(app, ctx.scope, name)
        raise Overtaken


def _kept(ctx: ChatContext, speech: Speech) -> Audio | None:
    file = audio_files.read(ctx.app.bucket, Folder.AUDIO.path(ctx.scope, speech.file), ctx.app.now())
    return mp3.joined([file]) if file else None


def _url(ctx: ChatContext, speech: Speech) -> str:
    return f"{ctx.app.settings.get('KODAMA_PUBLIC_URL').rstrip('/')}/{Folder.AUDIO.path(ctx.scope, speech.file)}"
