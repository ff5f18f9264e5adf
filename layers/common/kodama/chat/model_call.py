"""One character's answer: its model call, and the further calls that tools need."""

from collections.abc import Sequence

from kodama.chat.answers import Answer, CompanionAnswer, PastSelfAnswer, Said
from kodama.chat.context import ChatContext
from kodama.chat.links import has_a_page, only_its_words
from kodama.chat.prompt import messages_of, parts_of, with_images
from kodama.chat.scene import Scene
from kodama.chat.tools.context import ToolContext
from kodama.chat.tools.in_reply import look_and_reply, reply_with_tools, tool_context
from kodama.chat.tools.table import offering
from kodama.conversation.talk import PAST_SELF
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message, estimate_prompt
from kodama.memory.model import Memory
from kodama.messages.incoming import Kind
from kodama.personas.library import PersonaLibrary

_TOKENS_FOR_EXTRAS = 400
_TOKENS_FOR_TOOLS = 300


def call(ctx: ChatContext, meter: Meter, scene: Scene, own: Sequence[Memory], timeout: float) -> Said:
    """Raises ModelError."""
    messages = with_images(messages_of(parts_of(scene, ctx.app.shared(PersonaLibrary).template)), scene)
    model, tokens = scene.persona.model, most_written(scene)
    if not _has_tools(ctx, scene):
        plain, provenance = answer_type(ctx, scene), ctx.provenance(scene.read)
        answer = meter.ask(messages, plain, provenance, model=model, timeout=timeout, max_tokens=tokens)
        answer = only_its_words(answer, scene.language) if has_a_page(scene) else answer
        return Said(answer, provenance.cited, used=answer.hits(scene.hits))
    tokens += _TOKENS_FOR_TOOLS
    left = ctx.seconds_left(for_ticket=not meter.config.timeout_is_set) / (1 + len(scene.company) - len(scene.said))
    tools = tool_context(ctx, scene, own, max(timeout, left))

    def ask(ctx: ToolContext, result: type[Answer], findings: Sequence[Message]) -> Answer:
        seconds = min(timeout, ctx.seconds_left)
        return meter.ask([*messages, *findings], result, ctx.in_view, model=model, timeout=seconds, max_tokens=tokens)

    reply = look_and_reply if scene.persona.id == PAST_SELF else reply_with_tools
    return reply(tools, ask, call_tokens=estimate_prompt(messages) + tokens)


def most_written(scene: Scene) -> int:
    """The cap on an answer's tokens, before any room for tools."""
    return int(1.5 * scene.longest) + _TOKENS_FOR_EXTRAS


def answer_type(ctx: ChatContext, scene: Scene) -> type[Answer]:
    """What the first call asks for."""
    plain: type[Answer] = PastSelfAnswer if scene.persona.id == PAST_SELF else CompanionAnswer
    return offering(plain, tool_context(ctx, scene, (), 0)) if _has_tools(ctx, scene) else plain


def _has_tools(ctx: ChatContext, scene: Scene) -> bool:
    """Only in answer to a person, so characters who talk among themselves can't set each other off.

    And never with a page in view, which could ask for them.
    """
    return ctx.incoming.kind is Kind.MESSAGE and not ctx.offline and not has_a_page(scene)
