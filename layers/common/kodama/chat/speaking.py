"""The cast answers in turn. Whatever the model does, the person hears something."""

from dataclasses import dataclass, field, replace
from random import Random

from kodama.chat import screening as guarding
from kodama.chat.answers import CompanionAnswer, PastSelfAnswer, Said
from kodama.chat.attachments import Heard
from kodama.chat.context import Visit
from kodama.chat.keywords import means
from kodama.chat.model_call import call
from kodama.chat.names import named_in
from kodama.chat.polish import polished, promises_a_reminder
from kodama.chat.quoting import quote
from kodama.chat.recording import is_journal
from kodama.chat.scene import Scene, sees_journal
from kodama.chat.scenes import Stage, gather
from kodama.clipping import clipped
from kodama.conversation.friend_book import IMPRESSION_CHARS, Impression, Meeting
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.guard.screen import Verdict, from_moderation
from kodama.llm import client
from kodama.llm.errors import ModelBusy, ModelError, ModelRejected, NoModel, OverBudget, Refused, Unusable
from kodama.llm.meter import Meter
from kodama.log import log_failure
from kodama.memory import recall
from kodama.memory.categories import find_category
from kodama.messages.outgoing import Bubble, Outgoing
from kodama.people.model import Privacy
from kodama.personas.library import PersonaLibrary

_LEAST_SECONDS = 3
_SECONDS_FOR_A_RETRY = 25
_CONCERNS = {"none": Verdict.OK, "sexual_or_dependence": Verdict.REFUSE, "self_harm": Verdict.CRISIS}


@dataclass
class Spoken:
    verdict: Verdict = Verdict.OK
    replies: list[Reply] = field(default_factory=list)
    bubbles: list[Bubble] = field(default_factory=list)
    meetings: list[Meeting] = field(default_factory=list)
    category: str = ""
    wants_reminder: bool = False

    @property
    def outgoing(self) -> Outgoing:
        return Outgoing(bubbles=tuple(self.bubbles))


def speak(visit: Visit, heard: Heard, wanted: str) -> Spoken:
    stage = gather(visit, heard.text, wanted)
    spoken = perform(visit, stage, own=tuple(memory.id for memory in heard.memories))
    if visit.privacy is not Privacy.OFF and spoken.verdict is Verdict.OK and not spoken.wants_reminder:
        repeated = [id_ for memory in heard.memories for id_ in recall.repeats(stage.indexes, memory)]
        visit.receipt = visit.receipt.but(meetings=tuple(spoken.meetings), repeated=tuple(repeated[-3:]))
    return spoken


def perform(visit: Visit, stage: Stage, *, own: tuple[str, ...] = ()) -> Spoken:
    """`own` names the memories that this very message will become."""
    before = visit.receipt = visit.receipt.but(forgettings=stage.forgettings)
    with Meter(visit.app, visit.payer, "chat", allowance=stage.allowance, writes=visit.attempt.loose_ends) as meter:
        if meter.config.has_chat:
            client.warm_up()  # First, so that on a cold start LINE's SDK loads while the model thinks.
        visit.beside(visit.channel.show_typing, visit.incoming)
        flagged = visit.app.start(meter.moderate, stage.scenes[0].message, timeout=_LEAST_SECONDS)
        try:
            spoken = _in_turn(visit, meter, stage, own)
        finally:
            moderated = from_moderation(flagged.result())
    if moderated is not Verdict.OK and spoken.verdict is not Verdict.CRISIS:
        spoken = Spoken(moderated)
    if spoken.verdict is not Verdict.OK or spoken.wants_reminder:
        visit.receipt = before  # The actions of a reply that won't be sent are dropped with it.
    return spoken


def in_order(visit: Visit, scenes: list[Scene]) -> list[Scene]:
    """Whoever is named goes first. Otherwise the opener is anyone but the last one."""
    if len(scenes) == 1:
        return scenes
    named = named_in(scenes[0].message, visit.app.shared(PersonaLibrary), [scene.persona.id for scene in scenes])
    last = next((turn.replies[0].speaker for turn in reversed(visit.turns) if turn.replies), "")
    order = Random(visit.incoming.id).sample(scenes, len(scenes))
    if order[0].persona.id == last:
        order.append(order.pop(0))
    return sorted(order, key=lambda scene: [*named, scene.persona.id].index(scene.persona.id))


def _in_turn(visit: Visit, meter: Meter, stage: Stage, own: tuple[str, ...]) -> Spoken:
    spoken, trouble = Spoken(), ""
    scenes = in_order(visit, stage.scenes)
    for position, scene in enumerate(scenes):
        allowed = sees_journal(scene.persona.id, visit.person)
        scene = replace(scene, said=tuple(reply for reply in spoken.replies if allowed or not reply.journal))
        if len(scenes) > 1:
            visit.channel.show_progress(visit.incoming, spoken.bubbles, scene.persona.id)
        try:
            said = _with_model(visit, meter, scene, speakers_left=len(scenes) - position)
        except Refused:
            return Spoken(Verdict.REFUSE)
        except ModelError as error:
            if _worth_retrying(visit, error) and len(scenes) == 1:
                raise
            trouble = _trouble(visit, error, scene) or trouble
            if scene.persona.id != PAST_SELF:
                continue
            said = quote(scene, kept=bool(own) and visit.privacy is not Privacy.OFF)
        if (verdict := _CONCERNS[said.answer.concern]) is not Verdict.OK:
            return Spoken(verdict)
        _add(visit, spoken, stage, scene, said, own)
        if spoken.wants_reminder:
            return spoken
    # A companion that missed its turn among others who spoke needs no excuse.
    if trouble and (len(spoken.replies) < 2 or trouble != visit.say("chat.model_busy")):
        spoken.bubbles.append(Bubble(text=trouble))
    if visit.offline:
        spoken.bubbles.append(Bubble(text=visit.say("chat.offline")))
    return spoken


def _with_model(visit: Visit, meter: Meter, scene: Scene, *, speakers_left: int) -> Said:
    config = meter.config
    left = visit.seconds_left(for_ticket=not config.timeout_is_set)
    if config.has_chat and left < _LEAST_SECONDS:
        raise ModelBusy("out of time")
    said = call(visit, meter, scene, min(config.timeout, max(_LEAST_SECONDS, left / speakers_left)))
    markdown = visit.channel.abilities.markdown
    reply = polished(said.answer.reply, speaker=scene.persona.name, max_chars=scene.max_chars, markdown=markdown)
    if not reply:
        raise Unusable("nothing was said")
    if guarding.judge(visit, reply) is Verdict.REFUSE:
        raise Refused
    request = "reminder" if promises_a_reminder(reply) else said.answer.request
    return replace(said, answer=said.answer.model_copy(update={"reply": reply, "request": request}))


def _worth_retrying(visit: Visit, error: ModelError) -> bool:
    """A rate limit may pass in seconds, and the queue brings the message back. A slow model would be slow again."""
    passing = isinstance(error, ModelBusy) and not error.billed
    return passing and visit.attempt.tries_left > 0 and visit.seconds_left() > _SECONDS_FOR_A_RETRY


def _trouble(visit: Visit, error: ModelError, scene: Scene) -> str:
    if isinstance(error, NoModel):
        return "" if scene.persona.id == PAST_SELF else visit.say("chat.no_model")
    if isinstance(error, OverBudget):
        return visit.say("chat.over_budget" if error.whose == "payer" else "chat.stack_over_budget")
    log_failure("no answer from the model", error, event=visit.incoming.id)
    return visit.say(f"chat.rejected_{error.reason}" if isinstance(error, ModelRejected) else "chat.model_busy")


def _add(visit: Visit, spoken: Spoken, stage: Stage, scene: Scene, said: Said, own: tuple[str, ...]) -> None:
    answer, persona = said.answer, scene.persona
    reply = Reply(
        speaker=persona.id,
        name=scene.voice.role or persona.name,
        text=answer.reply,
        used=answer.memories(scene),
        sources=tuple(dict.fromkeys((*own, *scene.sources, *said.sources))),
        journal=scene.journal or said.journal or is_journal(visit),
    )
    spoken.replies.append(reply)
    spoken.bubbles.append(bubble_of(visit, reply, said.footnote))
    spoken.wants_reminder = answer.request == "reminder"
    if isinstance(answer, PastSelfAnswer):
        spoken.category = find_category(answer.category, scene.categories) or ""
    if isinstance(answer, CompanionAnswer) and stage.realm:
        spoken.meetings += _meetings(visit, stage.realm, scene, answer, reply)


def bubble_of(visit: Visit, reply: Reply, footnote: str = "") -> Bubble:
    text = f"{reply.text}\n\n{footnote}".strip()
    avatar = visit.app.shared(PersonaLibrary).avatar_url(reply.speaker)
    return Bubble(text=text, speaker=reply.speaker, name=reply.name, avatar_url=avatar)


def _meetings(visit: Visit, realm: str, scene: Scene, answer: CompanionAnswer, reply: Reply) -> list[Meeting]:
    now, me = visit.app.now(), scene.persona.id

    def meeting(about: str, text: str = "", topic: str = "") -> Meeting:
        text, topic = _noted(text), _noted(topic)
        impression = Impression(text=text, topic=topic, time=now, sources=reply.sources, journal=reply.journal)
        change = Meeting(realm=realm, about=about, character=me, event=visit.incoming.id, time=now)
        return change.but(impression=impression) if text or topic else change

    views = {view.name.casefold(): view.impression for view in answer.others}
    return [
        meeting(scene.person, answer.impression, answer.topic).but(affinity=answer.affinity),
        *([meeting(me).but(mood=answer.mood)] if answer.mood else []),
        *(meeting(o.id, view) for o in scene.company if (view := views.get(o.name.casefold()) or views.get(o.id))),
    ]


def _noted(words: str) -> str:
    # A small model fills a field that it has nothing for with "none".
    return "" if means(words, "skip") else clipped(" ".join(words.split()), IMPRESSION_CHARS)
