"""Journal entries: recorded, filed under a category, and acknowledged in a line."""

from pydantic import BaseModel

from kodama.chat import screening as guarding
from kodama.chat.attachments import Heard
from kodama.chat.context import Visit
from kodama.chat.recording import keep
from kodama.guard.screen import Verdict
from kodama.llm.errors import ModelError
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.memory import recall
from kodama.memory.categories import find_category, guess_category, label
from kodama.messages.outgoing import Outgoing
from kodama.people.model import Privacy
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill

_FILING_SECONDS = 8


class Filing(BaseModel):
    category: str = ""


def acknowledge(visit: Visit, heard: Heard, *, category: str = "") -> Outgoing:
    """With a `category`, the person has chosen it themselves."""
    if not heard.memories:
        return visit.tell("journal.nothing_to_note")
    if visit.privacy is Privacy.OFF:
        return visit.tell("journal.privacy_off", visit.button("privacy.button", "/privacy"))
    filed = category or _file(visit, heard.text)
    entries = [
        m.but(category=filed, category_confirmed=bool(category), journal=True, expires=None) for m in heard.memories
    ]
    keep(visit, *entries)
    visit.keep_turn(text=heard.text, memories=tuple(entry.id for entry in entries), journal=True)
    if not visit.offline:
        repeated = recall.repeats(recall.catch_up(visit.app, visit.scopes), entries[0])
        visit.receipt = visit.receipt.but(repeated=tuple(repeated[-3:]))
    buttons = [visit.button("journal.refile_button", f"/categories file {entries[0].id}")]
    if visit.talk.mode == "journal":
        buttons.append(visit.button("journal.reply_button", "/mode reply"))
    return visit.tell("journal.noted", *buttons, category=label(filed, visit.language))


def _file(visit: Visit, text: str) -> str:
    categories = visit.person.categories
    guess = guess_category(text, categories) or categories[-1]
    if guarding.judge(visit, text) is not Verdict.OK:
        return guess
    template = visit.app.shared(PersonaLibrary).template("filing", visit.language)
    messages = [Message("system", fill(template, categories=", ".join(categories))), Message("user", text[:2000])]
    try:
        with Meter(visit.app, visit.payer, "journal") as meter:
            timeout = meter.config.timeout if meter.config.timeout_is_set else _FILING_SECONDS
            answer = meter.ask(messages, Filing, timeout=timeout, max_tokens=40)
    except ModelError:
        return guess
    return find_category(answer.category, categories) or guess
