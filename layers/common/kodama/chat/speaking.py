"""The cast answers in turn. Whatever the model does, the person hears something."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kodama.actions import Context, Effects, Response, respond
from kodama.chat import screening
from kodama.chat.answers import Answer, CompanionAnswer, PastSelfAnswer, Said
from kodama.chat.attachments import Heard
from kodama.chat.consulting import earlier_stage
from kodama.chat.context import ChatContext
from kodama.chat.following_up import due_in, with_the_question, without_untimely_questions
from kodama.chat.keywords import means
from kodama.chat.links import open_links, with_link_lines
from kodama.chat.model_call import call
from kodama.chat.noticing import Noticed, notice
from kodama.chat.outside_text import has_outside_text, own_words_only
from kodama.chat.photos_in_view import with_pictures
from kodama.chat.polish import polished
from kodama.chat.proposals import Claim, claim_in, requests_in, without_claims
from kodama.chat.recording import is_journal
from kodama.chat.scene import Redo, Scene, sees_journal
from kodama.chat.scene_loader import Stage, gather
from kodama.chat.speakers import for_an_aside, in_order
from kodama.chat.without_a_model import quote
from kodama.clipping import clipped
from kodama.conversation.friend_book import IMPRESSION_CHARS, Impression, Meeting, Page
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.guard.screen import Verdict, from_moderation
from kodama.llm import client
from kodama.llm.errors import ModelBusy, ModelError, ModelRejected, NoModel, OverBudget, Refused, Unusable
from kodama.llm.meter import Meter
from kodama.log import log_failure
from kodama.memory import recall
from kodama.memory.categories import find_category
from kodama.memory.model import Memory
from kodama.messages.outgoing import Bubble
from kodama.people.model import Privacy
from kodama.personas.library import PersonaLibrary
from kodama.requests.cues import looks_like_a_request
from kodama.requests.table import Asked
from kodama.sources import joined

_LEAST_SECONDS = 3
_SECONDS_FOR_A_RETRY = 25
_CONCERNS = {"none": Verdict.OK, "sexual_or_dependence": Verdict.REFUSE, "self_harm": Verdict.CRISIS}


@dataclass(frozen=True)
class Spoken:
    verdict: Verdict = Verdict.OK
    replies: tuple[Reply, ...] = ()
    response: Response = field(default_factory=Response)
    """The bubbles, and what the characters' feelings and tools leave behind. It is empty unless they are to be sent."""
    category: str = ""
    requests: tuple[Asked, ...] = ()
    """What the model took the message to ask for. Nothing has been done about it yet."""
    claimed: Claim | None = None
    """What a reply said was done. It was dropped for that."""
    noticed: Noticed = field(default_factory=Noticed)
    """What the message says is coming up, or over."""
    failed: bool = False
    """The model gave someone no answer."""


def speak(ctx: ChatContext, heard: Heard, wanted: str, *, redo: Redo | None = None, is_new: bool = False) -> Spoken:
    """Answer a message with the cast. `wanted` is the text to recall by; `is_new` says that it has just come."""
    if ctx.as_of:
        return _speak(ctx, earlier_stage(ctx, ctx.as_of, heard.text, wanted), heard, redo, is_new=is_new)
    # The query's embedding is settled in the same writes as the first answer.
    with Meter(ctx.app, ctx.payer, "recall", writes=ctx.attempt.background, settles_late=True) as recalling:
        return _speak(ctx, gather(ctx, heard.text, wanted, recalling), heard, redo, is_new=is_new)


def _speak(ctx: ChatContext, stage: Stage, heard: Heard, redo: Redo | None, *, is_new: bool) -> Spoken:
    links = open_links(ctx, heard, stage.scenes[0].quoted, redoing=redo is not None)
    if redo:
        stage = replace(stage, scenes=[_redoing(scene, redo, ctx) for scene in stage.scenes])
    elif looks_like_a_request(ctx.incoming.text):
        # A request needs no evidence, and without outside text in view it needs no button either.
        stage = replace(stage, scenes=list(map(own_words_only, stage.scenes)))
    if links:
        stage = replace(stage, scenes=[replace(scene, links=links) for scene in stage.scenes])
    stage = replace(stage, scenes=with_pictures(ctx, stage.scenes, heard))
    if is_new and ctx.place.private:
        stage = _following_up(ctx, stage)
    spoken = perform(ctx, stage, own=heard.memories)
    spoken = replace(spoken, response=with_link_lines(ctx, spoken.response, links))
    if ctx.privacy is Privacy.OFF or not spoken.response.bubbles:
        return replace(spoken, response=replace(spoken.response, meetings=()))
    repeated = [id_ for memory in heard.memories for id_ in recall.repeats(stage.indexes, memory)]
    return replace(spoken, response=spoken.response + Effects(repeated=tuple(repeated[-3:])))


def _following_up(ctx: ChatContext, stage: Stage) -> Stage:
    """One question at most in an answer."""
    due = next(filter(None, (due_in(ctx, scene) for scene in in_order(ctx, stage.scenes))), None)
    scenes = [replace(it, to_ask=due) if due and due.character == it.persona.id else it for it in stage.scenes]
    return replace(stage, scenes=scenes, follows_up=True)


def _redoing(scene: Scene, redo: Redo, ctx: ChatContext) -> Scene:
    allowed = sees_journal(scene.persona.id, ctx.person)
    own = (it for it in redo.replies if it.speaker == scene.persona.id and (allowed or not it.journal))
    return replace(scene, redo=replace(redo, replies=tuple(own)))


def perform(ctx: ChatContext, stage: Stage, *, own: Sequence[Memory] = ()) -> Spoken:
    """`own` holds the memories that this very message will become."""
    with Meter(ctx.app, ctx.payer, "chat", allowance=stage.allowance, writes=ctx.attempt.background) as meter:
        if meter.config.has_chat:
            client.warm_up()  # First, so that on a cold start LINE's SDK loads while the model thinks.
        with ctx.typing():
            flagged = ctx.app.start(meter.moderate, stage.scenes[0].message, timeout=_LEAST_SECONDS)
            try:
                spoken = _in_turn(ctx, meter, stage, own)
            finally:
                moderated = from_moderation(flagged.result())
    if moderated is not Verdict.OK and spoken.verdict is not Verdict.CRISIS:
        return Spoken(moderated)
    return spoken


def _in_turn(ctx: ChatContext, meter: Meter, stage: Stage, own: Sequence[Memory]) -> Spoken:
    spoken, trouble = Spoken(), ""
    scenes = in_order(ctx, stage.scenes)
    for position, scene in enumerate(scenes):
        left = len(scenes) - position
        scene = _after_the_others(ctx, scene, spoken, own, is_last=left == 1)
        if len(stage.scenes) > 1 and not ctx.uncalled:
            ctx.channel.show_progress(ctx.incoming, spoken.response.bubbles, scene.persona.id)
        try:
            said = _with_model(ctx, meter, scene, own, speakers_left=left)
        except Refused:
            return Spoken(Verdict.REFUSE)
        except ModelError as error:
            if _worth_retrying(ctx, error) and len(scenes) == 1:
                raise
            trouble, spoken = _trouble(ctx, error, scene) or trouble, replace(spoken, failed=True)
            if scene.persona.id == PAST_SELF and not ctx.uncalled:
                said = quote(scene, kept=bool(own) and ctx.privacy is not Privacy.OFF)
            else:
                said = Said(Answer(reply=""))
        if (verdict := _CONCERNS[said.answer.concern]) is not Verdict.OK:
            return Spoken(verdict)
        spoken = _with_answer(ctx, spoken, stage, scene, said)
        if spoken.requests or spoken.claimed:
            return spoken
    if scenes and not (spoken.replies or spoken.failed or ctx.uncalled):
        trouble = ctx.say("chat.nods", name=scenes[-1].persona.name)  # Silence would look like a failure.
    # A companion that missed its turn among others who spoke needs no excuse.
    is_covered = any(reply.speaker != PAST_SELF for reply in spoken.replies) and trouble == ctx.say("chat.model_busy")
    excuse, offline = respond("" if is_covered else trouble), respond(ctx.say("chat.offline") if ctx.offline else "")
    return replace(spoken, response=spoken.response + excuse + offline)


def _after_the_others(ctx: ChatContext, scene: Scene, spoken: Spoken, own: Sequence[Memory], *, is_last: bool) -> Scene:
    allowed = sees_journal(scene.persona.id, ctx.person)
    must_answer = is_last and not spoken.replies and scene.may_pass == "company"
    scene = replace(
        scene,
        said=tuple(reply for reply in spoken.replies if allowed or not reply.journal),
        heard=joined((scene.heard, *(memory.cited for memory in own))),
        may_pass="" if must_answer or scene.redo else scene.may_pass,
    )
    return for_an_aside(scene) if scene.may_pass == "company" and scene.said else scene


def _with_answer(ctx: ChatContext, spoken: Spoken, stage: Stage, scene: Scene, said: Said) -> Spoken:
    said = without_claims(ctx, said) if (requests := requests_in(ctx, scene, said)) else said
    claimed, answer = claim_in(ctx, said), said.answer
    if stage.follows_up:
        noticed = spoken.noticed + notice(ctx, scene.persona.id, scene.follow_ups, answer.upcoming, answer.settled)
        spoken = replace(spoken, noticed=noticed)
        said = without_untimely_questions(ctx, scene, said, noticed)
        asking = replace(scene, to_ask=None) if requests or spoken.failed else scene
        said = with_the_question(ctx, asking, said, noticed)
    if said.answer.reply and not claimed:
        spoken = _with_reply(ctx, spoken, stage, scene, said)
    return replace(spoken, requests=requests, claimed=claimed)


def _with_model(ctx: ChatContext, meter: Meter, scene: Scene, own: Sequence[Memory], *, speakers_left: int) -> Said:
    config = meter.config
    left = ctx.seconds_left(for_ticket=not config.timeout_is_set)
    if config.has_chat and left < _LEAST_SECONDS:
        raise ModelBusy("out of time")
    try:
        said = call(ctx, meter, scene, own, min(config.timeout, max(_LEAST_SECONDS, left / speakers_left)))
    except OverBudget:
        if not scene.pictures:
            raise
        return _with_model(ctx, meter, replace(scene, pictures=()), own, speakers_left=speakers_left)
    markdown = ctx.channel.abilities.markdown
    reply = polished(said.answer.reply, speaker=scene.persona.name, max_chars=scene.longest, markdown=markdown)
    if not (reply or scene.may_pass or scene.company) and not requests_in(ctx, scene, said):
        raise Unusable("nothing was said")
    if screening.judge(ctx, reply) is Verdict.REFUSE:
        raise Refused
    return replace(said, answer=said.answer.model_copy(update={"reply": reply}))


def _worth_retrying(ctx: ChatContext, error: ModelError) -> bool:
    """A rate limit may pass in seconds, and the queue brings the message back. A slow model would be slow again."""
    passing = isinstance(error, ModelBusy) and not error.billed
    return passing and ctx.attempt.tries_left > 0 and ctx.seconds_left() > _SECONDS_FOR_A_RETRY


def _trouble(ctx: Context, error: ModelError, scene: Scene) -> str:
    if isinstance(error, NoModel):
        return "" if scene.persona.id == PAST_SELF else ctx.say("chat.no_model")
    if isinstance(error, OverBudget):
        return ctx.say("chat.over_budget" if error.whose == "payer" else "chat.stack_over_budget")
    log_failure("no answer from the model", error, event=ctx.request)
    return ctx.say(f"chat.rejected_{error.reason}" if isinstance(error, ModelRejected) else "chat.model_busy")


def _with_reply(ctx: ChatContext, spoken: Spoken, stage: Stage, scene: Scene, said: Said) -> Spoken:
    answer, persona, category = said.answer, scene.persona, spoken.category
    reply = Reply(
        speaker=persona.id,
        name=scene.shown_as or scene.voice.role or persona.name,
        text=answer.reply,
        markdown=not said.by_code,
        used=tuple(dict.fromkeys(hit.memory.id for hit in said.used)),
        passages={hit.memory.id: hit.passages[0] for hit in said.used if hit.best != hit.memory.text},
        sources=said.cited.sources,
        journal=said.cited.journal or is_journal(ctx),
        outside=said.read_outside_text or has_outside_text(scene),
    )
    response = Response(bubbles=(bubble_of(ctx, reply, said.footnote),)) + said.effects
    if isinstance(answer, PastSelfAnswer):
        category = find_category(answer.category, scene.categories) or ""
    if isinstance(answer, CompanionAnswer) and stage.realm:
        response += Effects(meetings=_meetings(ctx, stage.realm, scene, answer, reply))
    return replace(spoken, replies=(*spoken.replies, reply), response=spoken.response + response, category=category)


def bubble_of(ctx: Context, reply: Reply, footnote: str = "") -> Bubble:
    text = f"{reply.text}\n\n{footnote}".strip()
    avatar = ctx.app.shared(PersonaLibrary).avatar_url(reply.speaker)
    return Bubble(text=text, speaker=reply.speaker, name=reply.name, avatar_url=avatar, markdown=reply.markdown)


def _meetings(ctx: Context, realm: str, scene: Scene, answer: CompanionAnswer, reply: Reply) -> tuple[Meeting, ...]:
    now, me = ctx.app.now(), scene.persona.id

    def meeting(about: str, text: str = "", topic: str = "") -> Meeting:
        text, topic = _noted(text), _noted(topic)
        if topic and not text and (earlier := scene.pages.get(about, Page()).impressions.get(me)):
            text = earlier.text  # It was in the prompt, so the reply's sources cover it.
        impression = Impression(text=text, topic=topic, time=now, sources=reply.sources, journal=reply.journal)
        impression = impression.but(outside=reply.outside)
        change = Meeting(realm=realm, about=about, character=me, event=ctx.request, time=now)
        return change.but(impression=impression) if text or topic else change

    views = {view.name.casefold(): view.impression for view in answer.others}
    return (
        meeting(scene.person, answer.impression, answer.topic).but(affinity=answer.affinity),
        *([meeting(me).but(mood=answer.mood)] if answer.mood else []),
        *(meeting(o.id, view) for o in scene.company if (view := views.get(o.name.casefold()) or views.get(o.id))),
    )


def _noted(words: str) -> str:
    # A small model fills a field that it has nothing for with "none".
    return "" if means(words, "skip") else clipped(" ".join(words.split()), IMPRESSION_CHARS)
