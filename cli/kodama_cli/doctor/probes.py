"""The requests that the checks send to a model. They are built by the code that builds the real ones."""

import io
import wave
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

from kodama.actions import Attempt
from kodama.app import App
from kodama.aws.keys import STACK
from kodama.chat.model_call import answer_type, most_written
from kodama.chat.prompt import messages_of, parts_of
from kodama.chat.room_setup import FIRST_COMPANION
from kodama.chat.scene_loader import gather
from kodama.chat.summary_call import Notes
from kodama.conversation.summaries import SUMMARY_CHARS
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.messages.incoming import Incoming, Kind
from kodama.people.directory import newcomer
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill
from kodama.provenance import Provenance
from kodama.runtime.loading import load_context
from kodama.texts import say

# About 10,000 tokens, which an ordinary question about a journal reaches.
_LONG_HISTORY = "the cat sat " * 3300
_SAMPLES_A_SECOND = 16_000
# A throttle is waited out for as long as a call is given, and a new account's never ends.
_TITAN_SECONDS = 8


def reply(app: App, meter: Meter, timeout: float, *, history: str = "") -> None:
    """A companion's answer to someone who doesn't exist, so that nobody's memories are sent."""
    person = newcomer(app, f"local:{uuid4().hex}")
    text = say(person.language, "doctor.greet")
    incoming = Incoming("check", Kind.MESSAGE, person.home, app.now(), account=person.account, text=text)
    ctx = load_context(app, incoming, Attempt(app.now() + timedelta(minutes=1)))
    ctx = replace(ctx, talk=ctx.talk.but(cast=(FIRST_COMPANION,)))
    meter.config = replace(meter.config, embedding_model="")  # Embeddings have a probe of their own.
    [scene] = gather(ctx, text, text, meter).scenes
    *earlier, last = messages_of(parts_of(scene, app.shared(PersonaLibrary).template))
    messages = [*earlier, replace(last, text=history + last.text)]
    meter.ask(messages, answer_type(ctx, scene), Provenance(STACK), timeout=timeout, max_tokens=most_written(scene))


def long_reply(app: App, meter: Meter, timeout: float) -> None:
    reply(app, meter, timeout, history=f"{_LONG_HISTORY}\n\n")


def summary(app: App, meter: Meter, timeout: float) -> None:
    task = fill(app.shared(PersonaLibrary).template("summary", "en"), name="Nimbo", max_chars=SUMMARY_CHARS)
    messages = [Message("system", task), Message("user", "Aki: I planted tomatoes today.")]
    meter.ask(messages, Notes, Provenance(STACK), strong=True, timeout=timeout, max_tokens=SUMMARY_CHARS)


def embedding(_app: App, meter: Meter, timeout: float) -> None:
    meter.embed(["hello"], timeout=_TITAN_SECONDS if meter.config.embedding_endpoint.aws_region else timeout)


def transcript(_app: App, meter: Meter, timeout: float) -> None:
    """Of one second of silence."""
    file = io.BytesIO()
    with wave.open(file, "wb") as recording:
        recording.setparams((1, 2, _SAMPLES_A_SECOND, 0, "NONE", ""))
        recording.writeframes(bytes(2 * _SAMPLES_A_SECOND))
    meter.transcribe(file.getvalue(), "audio/wav", timeout=timeout)
