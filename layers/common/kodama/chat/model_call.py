"""One character's answer: its model call, the further calls that tools need, or with no model a quotation."""

from collections.abc import Sequence

from kodama.chat.answers import Answer, CompanionAnswer, PastSelfAnswer, Said
from kodama.chat.context import ChatContext
from kodama.chat.prompt import messages_of, parts_of
from kodama.chat.scene import Scene
from kodama.chat.tools.context import ToolContext
from kodama.chat.tools.in_reply import reply_with_tools, tool_context
from kodama.chat.tools.table import offering
from kodama.clipping import shortened
from kodama.conversation.talk import PAST_SELF
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message, estimate_prompt
from kodama.memory.evidence import is_evidence, is_question
from kodama.memory.model import Memory
from kodama.messages.incoming import Kind
from kodama.personas.library import PersonaLibrary
from kodama.texts import say
from kodama.when import dates

_TOKENS_FOR_EXTRAS = 400
_TOKENS_FOR_TOOLS = 300
_LONGEST = 300


def call(ctx: ChatContext, meter: Meter, scene: Scene, own: Sequence[Memory], timeout: float) -> Said:
    """Raises ModelError."""
    messages = messages_of(parts_of(scene, ctx.app.shared(PersonaLibrary).template))
    model, tokens = scene.persona.model, int(1.5 * scene.max_chars) + _TOKENS_FOR_EXTRAS
    if not _has_tools(ctx, scene):
        plain, provenance = answer_type(ctx, scene), ctx.provenance(scene.read)
        answer = meter.ask(messages, plain, provenance, model=model, timeout=timeout, max_tokens=tokens)
        return Said(answer, provenance.cited)
    tokens += _TOKENS_FOR_TOOLS
    left = ctx.seconds_left(for_ticket=not meter.config.timeout_is_set) / (1 + len(scene.company) - len(scene.said))
    tools = tool_context(ctx, scene, own, max(timeout, left))

    def ask(ctx: ToolContext, result: type[Answer], findings: Sequence[Message]) -> Answer:
        seconds = min(timeout, ctx.seconds_left)
        return meter.ask([*messages, *findings], result, ctx.in_view, model=model, timeout=seconds, max_tokens=tokens)

    return reply_with_tools(tools, ask, call_tokens=estimate_prompt(messages) + tokens)


def answer_type(ctx: ChatContext, scene: Scene) -> type[Answer]:
    """What the first call asks for."""
    if _has_tools(ctx, scene):
        return offering(CompanionAnswer, tool_context(ctx, scene, (), 0))
    return PastSelfAnswer if scene.persona.id == PAST_SELF else CompanionAnswer


def _has_tools(ctx: ChatContext, scene: Scene) -> bool:
    """Only in answer to a person, so characters who talk among themselves can't set each other off."""
    return scene.persona.id != PAST_SELF and ctx.incoming.kind is Kind.MESSAGE and not ctx.offline


def quote(scene: Scene, *, kept: bool) -> Said:
    """`kept` is whether the message itself is being recorded."""
    if scene.gentle:
        return Said(Answer(reply=say(scene.language, "chat.gentle")))
    for number, hit in enumerate(scene.hits, 1):
        if hit.direct and _is_own_statement(hit.memory, scene):
            date, text = dates.day(hit.memory.time, scene.zone, scene.language), shortened(hit.memory.text, _LONGEST)
            reply = say(scene.language, "chat.quote", date=date, text=text)
            return Said(Answer(reply=reply, used=[number]), hit.memory.cited)
    if not is_question(scene.message) and not is_evidence(scene.message):
        return Said(Answer(reply=say(scene.language, "chat.greeting")))
    noted = kept and not is_question(scene.message)
    return Said(Answer(reply=say(scene.language, "chat.noted_nothing_yet" if noted else "chat.nothing_yet")))


def _is_own_statement(memory: Memory, scene: Scene) -> bool:
    # In a private scope, the scope's id is its owner's.
    return memory.person in (scene.person, memory.scope) and not memory.described and is_evidence(memory.text)
