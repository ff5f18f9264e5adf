"""Showing who a draft would become, and asking whether to add them."""

from collections.abc import Iterator

from kodama.actions import Context, Response, cite, respond
from kodama.actions.result import expect
from kodama.chat import screening
from kodama.clipping import clipped
from kodama.features.characters.making.proposal import Proposal
from kodama.guard.screen import Verdict
from kodama.messages.outgoing import Button
from kodama.personas import layout
from kodama.personas.model import Persona

_AN_EXCERPT = 300
_A_SHEET = 1_200


def shown(ctx: Context, proposal: Proposal) -> Response:
    draft, namesake = proposal.draft, proposal.namesake
    if namesake and proposal.is_here:
        return ctx.tell("making.here_already", talk_button(ctx, namesake), name=namesake.name)
    blocks = (*(_described(ctx, proposal) if draft.written else _card(ctx, proposal)), *_question(ctx, proposal))
    asking = respond("\n\n".join(filter(None, blocks)), *_buttons(ctx, proposal))
    return asking + cite(draft) + expect(f"/character typed {draft.id}")


def talk_button(ctx: Context, persona: Persona) -> Button:
    return ctx.button("making.talk_button", f"/cast {persona.id}", name=clipped(persona.name, 12))


def _card(ctx: Context, proposal: Proposal) -> Iterator[str]:
    """A card's words are a stranger's, so they are short, quoted and screened."""
    persona, files = proposal.persona, proposal.files
    yield ctx.say("making.a_card", name=persona.name)
    for key, text in (("making.card_says", persona.tagline), ("making.greeting", persona.greeting)):
        if text and screening.judge(ctx, text) is Verdict.OK:
            yield ctx.say(key, text=clipped(" ".join(text.split()), _AN_EXCERPT))
    lore = sum(map(layout.is_facet, files))
    facts = [ctx.say(f"making.written_in_{persona.language}")]
    facts += [ctx.say("making.has_a_picture")] if layout.AVATAR in files else []
    facts += [ctx.say("making.has_lore", count=lore)] if lore else []
    yield "\n".join((*facts, *(note.say(ctx.language) for note in proposal.notes)))


def _described(ctx: Context, proposal: Proposal) -> Iterator[str]:
    persona = proposal.persona
    assert proposal.draft.written
    sheet = proposal.draft.written.sheet(ctx.language)
    yield ctx.say("making.a_draft")
    yield f"{persona.name}\n{persona.tagline}"
    traits = (f"・{line}" for line in (*sheet.voice, *sheet.nature, *sheet.opinions))
    yield clipped("\n".join((sheet.about, *traits)), _A_SHEET)
    yield ctx.say("making.greeting", text=clipped(persona.greeting, _AN_EXCERPT)) if persona.greeting else ""


def _question(ctx: Context, proposal: Proposal) -> Iterator[str]:
    if namesake := proposal.namesake:
        key = "making.namesake" if proposal.may_replace else "making.starter_namesake"
        yield ctx.say(key, name=namesake.name, id=namesake.id)
    yield ctx.say("making.sure")


def _buttons(ctx: Context, proposal: Proposal) -> Iterator[Button]:
    draft, namesake = proposal.draft, proposal.namesake
    yield ctx.button("making.keep_both_button" if namesake else "making.add_button", f"/character add {draft.id}")
    if namesake and proposal.may_replace:
        yield ctx.button("making.replace_button", f"/character add {draft.id} {namesake.id}")
    if draft.written:
        yield ctx.button("making.change_button", f"/character change {draft.id}")
        yield ctx.button("making.again_button", f"/character again {draft.id}")
    yield ctx.button("making.cancel_button", f"/character cancel {draft.id}")
