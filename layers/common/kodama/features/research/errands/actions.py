"""Starting, listing and cancelling errands."""

from datetime import timedelta

from kodama.actions import READS, WRITES, Caller, Context, Result, action, after_send, cite
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.names import named_in
from kodama.chat.recording import is_journal, own_memory_id, own_words
from kodama.chat.scene_loader import cast_of
from kodama.chat.tools import web_search
from kodama.conversation.friend_book import read_pages
from kodama.conversation.receipts import Step
from kodama.conversation.talk import PAST_SELF
from kodama.guard.screen import Verdict
from kodama.ids import digest
from kodama.life.errands import Errand, change_errand, errands_in, get_errand, set_going
from kodama.life.links.model import addresses_in
from kodama.life.words import one_line
from kodama.llm.budget import Allowance
from kodama.llm.config import ModelConfig
from kodama.memory.facts import read_facts
from kodama.people.directory import save_person
from kodama.people.model import Privacy
from kodama.personas.library import PersonaLibrary
from kodama.records import Derived
from kodama.sources import joined
from kodama.texts import Problem

MOST_OPEN = 3
LONGEST_TOPIC = 300
_TOKENS_TO_START = 8_000
# Longer than SQS keeps a dead letter.
_KEPT_FOR = timedelta(days=15)


def errand_id_of(ctx: Context) -> str:
    return "e" + digest(ctx.request, length=10)


@action("research.start_errand", WRITES, Caller.COMMAND, private=True)
def start(ctx: ChatContext, topic: str, origin: Derived | None = None) -> Result[Errand]:
    """`origin` is what a model had in view when it picked out the topic."""
    errand = get_errand(ctx.app, ctx.scope, errand_id_of(ctx))
    if errand is None:
        errand = _new_errand(ctx, one_line(topic), joined((own_words(ctx), origin or Derived())))
        # Someone served through KODAMA_ALLOW may not be stored yet, and the job starts from the stored person.
        save_person(ctx.app, ctx.person, lambda person: person)
        ctx.app.table.create(errand.key, errand, expires=ctx.expiry or ctx.app.now() + _KEPT_FOR, guard=ctx.unchanged)
    set_going(ctx.app, errand)
    return Result(errand, cite(errand))


@action("research.list_errands", READS, Caller.PERSON | Caller.MCP, private=True)
def under_way(ctx: Context) -> list[Errand]:
    """With those that this very event has cancelled, so that a second delivery of it picks the same ones."""
    return [it for it in errands_in(ctx.app, ctx.scopes) if it.is_open or it.cancelled_in == ctx.request]


@action("research.cancel_errands", WRITES, private=True)
def cancel(ctx: Context, ids: list[str]) -> Result[list[Errand]]:
    def cancelled(errand: Errand) -> Errand:
        return errand.but(stage="cancelled", cancelled_in=ctx.request) if errand.is_open else errand

    changed = (change_errand(ctx.app, it, cancelled) for it in errands_in(ctx.app, ctx.scopes) if it.id in ids)
    if not (ours := [it for it in changed if it and it.cancelled_in == ctx.request]):
        raise Problem("errands.already_over")
    return Result(ours, sum((close_errand.later(scope=it.scope, errand=it.id) for it in ours), cite(*ours)))


@after_send(Step.CLOSE_ERRAND)
def close_errand(ctx: Context, scope: str, errand: str) -> None:
    if found := get_errand(ctx.app, scope, errand):
        change_errand(ctx.app, found, Errand.closed)


def _new_errand(ctx: ChatContext, topic: str, cited: Derived) -> Errand:
    _check_topic(ctx, topic)
    _check_means(ctx)
    taken = {errand.number for errand in errands_in(ctx.app, ctx.scopes) if errand.is_open}
    if len(taken) >= MOST_OPEN:
        raise Problem("errands.too_many", most=MOST_OPEN)
    if not (subject := web_search.scrubbed(topic, names=_names_known(ctx, topic), private=(), subject=topic)):
        raise Problem("errands.only_private")
    journal = cited.journal or is_journal(ctx)
    return Errand(
        id=errand_id_of(ctx),
        scope=ctx.scope,
        time=ctx.time,
        character=_runner(ctx, journal=journal),
        language=ctx.language,
        message=own_memory_id(ctx),
        number=min(set(range(1, MOST_OPEN + 1)) - taken),
        topic=topic,
        subject=subject,
        sources=cited.sources,
        journal=journal,
    )


def _check_topic(ctx: ChatContext, topic: str) -> None:
    screening.check_not_paused(ctx)
    if not topic:
        raise Problem("errands.no_topic")
    if len(topic) > LONGEST_TOPIC:
        raise Problem("errands.too_long", most=LONGEST_TOPIC)
    if addresses_in(topic):
        raise Problem("errands.is_a_link")
    if screening.judge(ctx, topic) is not Verdict.OK:
        raise Problem("errands.unfit")


def _check_means(ctx: Context) -> None:
    if ctx.privacy is Privacy.OFF:
        raise Problem("errands.needs_privacy")
    if not ModelConfig.of(ctx.app.settings).has_chat:
        raise Problem("errands.no_model")
    if not web_search.has_search(ctx.app):
        raise Problem("errands.no_key")
    if reason := web_search.obstacle(ctx.app, ctx.payer, "chat"):
        raise Problem(f"errands.search_{reason}")
    allowance = Allowance.load(ctx.app, ctx.payer)
    if min(allowance.limit - allowance.used, allowance.stack_limit - allowance.stack_used) < _TOKENS_TO_START:
        raise Problem("errands.over_budget")


def _names_known(ctx: ChatContext, topic: str) -> list[str]:
    """Their own, and those of the people whom they have introduced, here or earlier."""
    facts = read_facts(ctx.app, ctx.scopes, ctx.scopes)
    told = (topic, ctx.incoming.text, *(turn.text for turn in ctx.turns), *(fact.text for fact in facts))
    page = read_pages(ctx.app, ctx.scopes, [ctx.person.id])[ctx.person.id]
    own = (ctx.person.name or ctx.channel.name_of(ctx.incoming), page.name)
    return [*own, *web_search.names_in("\n".join((*told, page.profile)))]


def _runner(ctx: ChatContext, *, journal: bool) -> str:
    """The companion who was named, or else the first. With none who may see it, it is run in nobody's voice."""
    if journal and not ctx.person.journal_shared:
        return PAST_SELF
    companions = [persona.id for persona in cast_of(ctx) if persona.id != PAST_SELF]
    return [*named_in(ctx.incoming.text, ctx.app.shared(PersonaLibrary), companions), *companions, PAST_SELF][0]
