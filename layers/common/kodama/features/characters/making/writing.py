"""A model writes a character from a description, in both languages, and code lays it out as a persona's files."""

from collections.abc import Sequence

from pydantic import BaseModel

from kodama.chat.context import ChatContext
from kodama.clipping import clipped, quoted
from kodama.llm.errors import ModelError, NoModel, OverBudget, Refused
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.log import log_failure
from kodama.personas import front_matter, layout
from kodama.personas.cards.macros import line_of, text_of
from kodama.personas.library import PersonaLibrary
from kodama.personas.parsing import GREETING_LIMIT, LINE_LIMIT, NAME_LIMIT
from kodama.provenance import Provenance
from kodama.texts import LANGUAGES, Language, Problem, say

LONGEST_WISH = 2_000
_MAX_TOKENS = 3_000
_SECONDS = 60
"""Two sheets take far longer to write than a reply. On LINE, an answer that outlasts its reply token is pushed."""
_LEAST_SECONDS = 3


class Exchange(BaseModel):
    them: str
    reply: str


class Sheet(BaseModel):
    name: str
    tagline: str
    about: str
    voice: list[str]
    nature: list[str]
    opinions: list[str]
    interests: list[str]
    greeting: str
    examples: list[Exchange]


class Written(BaseModel):
    # No docstrings here: they would go into the prompt, through the schema.
    ja: Sheet
    en: Sheet

    def sheet(self, language: Language) -> Sheet:
        return self.ja if language == "ja" else self.en


def write(ctx: ChatContext, wishes: Sequence[str], earlier: Written | None, provenance: Provenance) -> Written:
    """`wishes` are the description and each change since. With `earlier`, the last of them is a change to that."""
    description, *changes = (quoted(wish, LONGEST_WISH) for wish in wishes)
    lines = [ctx.say("making.prompt_description", text=description)]
    lines += [ctx.say("making.prompt_change", text=change) for change in changes]
    lines += [ctx.say("making.prompt_earlier", sheets=earlier.model_dump_json())] if earlier else []
    task = ctx.app.shared(PersonaLibrary).template("new_character", ctx.language)
    prompt = [Message("system", task), Message("user", "\n".join(lines))]
    try:
        with Meter(ctx.app, ctx.payer, "chat") as meter, ctx.typing():
            left = max(_LEAST_SECONDS, ctx.seconds_left(for_ticket=False))
            timeout = min(max(_SECONDS, meter.config.timeout), left)
            return meter.ask(prompt, Written, provenance, timeout=timeout, max_tokens=_MAX_TOKENS)
    except NoModel:
        raise Problem("making.no_model") from None
    except OverBudget:
        raise Problem("making.over_budget") from None
    except Refused:
        raise Problem("making.refused") from None
    except ModelError as error:
        log_failure("no character written", error, event=ctx.request)
        raise Problem("making.not_written") from None


def files_of(written: Written) -> dict[str, bytes]:
    names = [line_of(written.sheet(language).name, NAME_LIMIT) for language in LANGUAGES]
    return {layout.core_of(language): _core(written.sheet(language), language, names) for language in LANGUAGES}


def _core(sheet: Sheet, language: Language, names: list[str]) -> bytes:
    name = line_of(sheet.name, NAME_LIMIT)
    settings = {
        "name": name,
        "aliases": [other for other in names if other != name],
        "tagline": clipped(_line(sheet.tagline), LINE_LIMIT),
        "interests": [line_of(interest, LINE_LIMIT) for interest in sheet.interests],
        "greeting": clipped(text_of(sheet.greeting), GREETING_LIMIT),
    }
    examples = (
        say(language, "making.sheet_exchange", them=_line(it.them), name=name, reply=_line(it.reply))
        for it in sheet.examples
    )
    sections = {
        "making.sheet_voice": _bullets(sheet.voice),
        "making.sheet_nature": _bullets(sheet.nature),
        "making.sheet_opinions": _bullets(sheet.opinions),
        "personas.card_examples": "\n\n".join(examples),
    }
    body = [text_of(sheet.about), *(f"## {say(language, key)}\n{text}" for key, text in sections.items() if text)]
    return front_matter.write({key: value for key, value in settings.items() if value}, "\n\n".join(body))


def _bullets(items: list[str]) -> str:
    return "\n".join(f"- {line}" for item in items if (line := _line(item)))


def _line(text: str) -> str:
    return " ".join(text_of(text).split())
