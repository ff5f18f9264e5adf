"""Drafting, adding and removing a character. Everyone on the stack shares the characters, so only its owner may."""

from dataclasses import replace

from pydantic import InstanceOf
from pydantic.json_schema import SkipJsonSchema

from kodama.actions import DESTROYS, READS, WRITES, Caller, Context, Effects, Result, action
from kodama.actions.undo import keep_undo
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.recording import own_words
from kodama.conversation.talk import choose, get_talk
from kodama.features.characters.actions import ids_of
from kodama.features.characters.making import drafts
from kodama.features.characters.making.drafts import Draft, Files
from kodama.features.characters.making.proposal import Proposal, cores_in, proposal_of
from kodama.features.characters.making.writing import LONGEST_WISH, Written, files_of, write
from kodama.forgetting.uploads import discard_upload
from kodama.guard.screen import Verdict
from kodama.people.owner import is_owner
from kodama.personas import layout, transfer
from kodama.personas.cards.containers import open_card
from kodama.personas.cards.converter import convert
from kodama.personas.library import PersonaLibrary
from kodama.personas.mistakes import mistakes_in
from kodama.personas.model import Persona
from kodama.records import Derived
from kodama.sources import joined
from kodama.texts import Problem

MOST_CHANGES = 10


def check_owner(ctx: Context) -> None:
    if ctx.caller not in Caller.OWNER and not is_owner(ctx.app, ctx.person):
        raise Problem("making.owner_only")


@action("characters.draft_from_card", WRITES, Caller.COMMAND, private=True)
def draft_from_card(ctx: ChatContext, file: str, data: SkipJsonSchema[InstanceOf[bytes]]) -> Proposal:
    """No model sees the card until the character has been added and someone talks to them."""
    check_owner(ctx)
    card = convert(open_card(data, file), file)
    if mistakes := mistakes_in("card", card.files, file):
        raise mistakes[0]
    if screening.judge(ctx, card.name) is not Verdict.OK:
        raise Problem("making.refused")
    new = Draft(id=drafts.new_id(ctx, file), time=ctx.time, sources=own_words(ctx).sources, outside=True)
    proposal = proposal_of(ctx, drafts.find(ctx, new.id) or new, card.files)
    if not proposal.is_here:
        # The record goes first: the hourly job removes files that have none.
        drafts.put_bundle(ctx, drafts.save(ctx, proposal.draft), "card", card.files)
    return replace(proposal, notes=tuple(card.notes))


@action("characters.draft_from_words", WRITES, Caller.COMMAND, private=True)
def draft_from_words(ctx: ChatContext, description: str, cited: Derived | None = None) -> Proposal:
    """`cited` is what the description may have come from, besides the message in hand."""
    check_owner(ctx)
    draft = drafts.find(ctx, drafts.new_id(ctx)) or _write(ctx, (description,), None, cited or Derived())
    return proposal_of(ctx, draft, drafts.files(ctx, draft))


@action("characters.redraft", WRITES, Caller.COMMAND, private=True)
def redraft(ctx: ChatContext, draft_id: str, change: str = "", cited: Derived | None = None) -> Proposal:
    """With no change, it is written afresh from the same wishes. If that fails, the earlier draft stays."""
    check_owner(ctx)
    if not (draft := drafts.find(ctx, drafts.new_id(ctx))):
        old = drafts.get(ctx, draft_id)
        if old.written is None or old.stage != "shown":
            raise Problem("making.not_changeable")
        if change and len(old.wishes) > MOST_CHANGES:
            raise Problem("making.too_many_changes", most=MOST_CHANGES)
        wishes, earlier = ((*old.wishes, change), old.written) if change else (old.wishes, None)
        draft = _write(ctx, wishes, earlier, joined((old, cited or Derived())))
    drafts.discard(ctx, draft_id)
    return proposal_of(ctx, draft, drafts.files(ctx, draft))


@action("characters.get_draft", READS, Caller.COMMAND, private=True)
def get_draft(ctx: Context, draft_id: str = "") -> Proposal | None:
    """This one, or else the latest that is waiting for an answer."""
    check_owner(ctx)
    draft = drafts.get(ctx, draft_id) if draft_id else drafts.latest_shown(ctx)
    return proposal_of(ctx, draft, drafts.files(ctx, draft)) if draft else None


@action("characters.discard_draft", WRITES, Caller.COMMAND, private=True)
def discard_draft(ctx: Context, draft_id: str) -> None:
    if (draft := drafts.find(ctx, draft_id)) and draft.stage in ("adding", "added"):
        raise Problem("making.added_already")
    drafts.discard(ctx, draft_id)


@action("characters.add", WRITES, Caller.COMMAND, private=True, by_button=True)
def add(ctx: ChatContext, draft_id: str, instead_of: str = "") -> Result[Persona]:
    """It takes a free id, unless `instead_of` is the id of its namesake."""
    check_owner(ctx)
    draft = drafts.get(ctx, draft_id)
    if draft.stage in ("undoing", "undone"):
        raise Problem("making.was_undone")
    if draft.stage == "added" and draft.added_in != ctx.request:
        raise Problem("making.added_already")
    proposal = proposal_of(ctx, draft, drafts.files(ctx, draft))
    if draft.stage == "shown" and proposal.is_here and proposal.namesake:
        return Result(proposal.namesake, Effects())
    draft = _given_a_place(ctx, proposal, instead_of) if draft.stage == "shown" else draft
    undo = keep_undo(ctx, (take_back, {"draft_id": draft.id}), holding=(draft,))
    transfer.push(ctx.app, draft.persona_id, proposal.files)
    _announce(ctx, draft.persona_id)
    drafts.save(ctx, draft.but(stage="added", added_in=ctx.request))
    return Result(replace(proposal.persona, id=draft.persona_id), undo)


@action("characters.take_back", WRITES, Caller.COMMAND, private=True)
def take_back(ctx: ChatContext, draft_id: str) -> None:
    """Undo an `add`, which brings back whoever it replaced."""
    check_owner(ctx)
    draft = drafts.get(ctx, draft_id)
    if draft.stage == "added" and _cores(_saved(ctx, draft.persona_id)) != _cores(drafts.files(ctx, draft)):
        raise Problem("making.changed_since")
    if draft.stage != "undone":
        drafts.save(ctx, draft.but(stage="undoing"))
        if draft.replaces:
            transfer.push(ctx.app, draft.persona_id, drafts.get_bundle(ctx, draft, "replaced"))
        elif draft.persona_id in transfer.persona_ids(ctx.app):
            transfer.remove(ctx.app, draft.persona_id)
        _announce(ctx, draft.persona_id)
        drafts.save(ctx, draft.but(stage="undone", wishes=(), written=None))
    discard_upload(ctx.app, ctx.scope, draft.id)


@action("characters.removable", READS, Caller.COMMAND, private=True)
def removable(ctx: Context, name: str = "") -> list[Persona]:
    """The one of this name, or else all that didn't ship with the code."""
    check_owner(ctx)
    library = ctx.app.shared(PersonaLibrary)
    library.expire()
    meant = ids_of(ctx, [name]) if name else ()
    if meant and meant[0] in layout.starters():
        raise Problem("making.starter_stays")
    added = (it for it in library.all(ctx.language) if it.id not in layout.starters())
    return [it for it in added if it.id in meant or not name]


@action("characters.remove", DESTROYS, private=True)
def remove(ctx: Context, persona_id: str) -> None:
    check_owner(ctx)
    if persona_id in layout.starters():
        raise Problem("making.starter_stays")
    # An earlier delivery may have removed them already.
    if not ctx.attempt.repeated or persona_id in transfer.persona_ids(ctx.app):
        transfer.remove(ctx.app, persona_id)
    _announce(ctx, persona_id)


def _write(ctx: ChatContext, wishes: tuple[str, ...], earlier: Written | None, cited: Derived) -> Draft:
    if len(wishes[-1]) > LONGEST_WISH:
        raise Problem("making.too_long", most=LONGEST_WISH)
    screening.check_not_paused(ctx)
    if screening.judge(ctx, wishes[-1]) is not Verdict.OK:
        raise Problem("making.refused")
    provenance = ctx.provenance(own_words(ctx), cited)
    written = write(ctx, wishes, earlier, provenance)
    files = files_of(written)
    if mistakes_in("draft", files, "draft"):
        raise Problem("making.not_written")
    if any(screening.judge(ctx, data.decode()) is Verdict.REFUSE for data in files.values()):
        raise Problem("making.refused")
    draft = Draft(id=drafts.new_id(ctx), time=ctx.time, wishes=wishes, written=written)
    return drafts.save(ctx, draft.but(sources=provenance.cited.sources))


def _given_a_place(ctx: Context, proposal: Proposal, instead_of: str) -> Draft:
    draft = proposal.draft.but(stage="adding", replaces=bool(instead_of))
    if not instead_of:
        return drafts.save(ctx, draft.but(persona_id=transfer.free_id(ctx.app, cores_in(proposal.files, "en")[0].name)))
    if not (proposal.may_replace and proposal.namesake and proposal.namesake.id == instead_of):
        raise Problem("making.nobody_to_replace")
    drafts.put_bundle(ctx, draft, "replaced", transfer.pull(ctx.app, instead_of))
    return drafts.save(ctx, draft.but(persona_id=instead_of))


def _announce(ctx: Context, persona_id: str) -> None:
    """If the owner is talking to this character, choosing the cast again makes every warm function read it anew."""
    talk = ctx.talk if isinstance(ctx, ChatContext) else get_talk(ctx.app, ctx.place)
    if persona_id in talk.cast:
        choose(ctx.app, ctx.place, cast=talk.cast)


def _saved(ctx: Context, persona_id: str) -> Files:
    return transfer.pull(ctx.app, persona_id) if persona_id in transfer.persona_ids(ctx.app) else {}


def _cores(files: Files) -> Files:
    return {name: data for name, data in files.items() if name.endswith("/core.md")}
