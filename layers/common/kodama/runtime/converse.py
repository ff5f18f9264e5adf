"""An ordinary message: screen it, keep it, and have it answered."""

from itertools import takewhile

from kodama.aws.keys import Shelf
from kodama.chat import screening as guarding
from kodama.chat.attachments import Heard, perceive
from kodama.chat.context import Visit
from kodama.chat.names import named_in
from kodama.chat.recording import is_journal, keep, own_memory_id
from kodama.chat.speaking import Spoken, speak
from kodama.features.journal import actions as journal
from kodama.features.reminders import commands as reminders
from kodama.guard.screen import Verdict
from kodama.memory.categories import guess_category
from kodama.messages.outgoing import Outgoing, notice
from kodama.people.model import Privacy
from kodama.personas.library import PersonaLibrary
from kodama.records import Record

ANSWER_LATER = {"answer": "later"}
"""As a message's arguments: keep it, and let the answer to the next one cover both."""


def is_for_us(visit: Visit) -> bool:
    incoming, app = visit.incoming, visit.app
    if visit.place.private or incoming.addressed:
        return True
    if named_in(incoming.text, app.shared(PersonaLibrary), visit.talk.cast, or_kodama=True):
        return True
    quoted = incoming.quoted_id and not visit.offline
    return bool(quoted and app.table.get(Shelf.SENT.key(visit.scope, incoming.quoted_id), Record) is not None)


def overhear(visit: Visit) -> None:
    heard = perceive(visit, attentive=False)
    if heard.memories:
        keep(visit, *(memory.but(addressed=()) for memory in heard.memories))
        visit.keep_turn(text=heard.text, memories=(own_memory_id(visit),), overheard=True)


def converse(visit: Visit) -> Outgoing | None:
    heard = perceive(visit)
    if not heard.text:
        return (
            notice(heard.trouble) if heard.trouble else visit.tell("chat.empty", visit.button("help.button", "/help"))
        )
    outgoing = _answer(visit, heard)
    return (outgoing or Outgoing()).followed_by(notice(heard.trouble)) if heard.trouble else outgoing


def _answer(visit: Visit, heard: Heard) -> Outgoing | None:
    keep(visit, *(m.but(category=guess_category(m.text, visit.person.categories)) for m in heard.memories))
    verdict = guarding.judge(visit, heard.text)
    if verdict is Verdict.CRISIS:
        return _conclude(visit, heard, Spoken(verdict=verdict))
    # Only what the person typed is read for a reminder, never a transcript or a photo's description.
    if not visit.offline and visit.person.id and (confirmation := reminders.overhear(visit)):
        return confirmation
    if visit.talk.mode == "journal" and visit.place.private:
        return journal.acknowledge(visit, heard)
    if pause := guarding.pause(visit):
        return pause
    if verdict is Verdict.REFUSE:
        return guarding.refuse(visit)
    if visit.incoming.arguments == ANSWER_LATER and not visit.offline and visit.privacy is not Privacy.OFF:
        _keep_turn(visit, heard, Spoken(), burst=True)
        return None
    return _conclude(visit, heard, speak(visit, heard, _with_unanswered(visit, heard.text)))


def _conclude(visit: Visit, heard: Heard, spoken: Spoken) -> Outgoing:
    if spoken.verdict is Verdict.REFUSE:
        return guarding.refuse(visit)
    if spoken.verdict is Verdict.CRISIS:
        _keep_turn(visit, heard, Spoken())
        return guarding.care(visit)
    if spoken.wants_reminder and visit.person.id and not visit.offline:
        return reminders.from_model(visit) or visit.tell("chat.no_reminder")
    if spoken.category:
        keep(visit, *(memory.but(category=spoken.category) for memory in visit.receipt.memories))
    _keep_turn(visit, heard, spoken)
    return spoken.outgoing


def _keep_turn(visit: Visit, heard: Heard, spoken: Spoken, *, burst: bool = False) -> None:
    # A sticker makes no memory, but its turn must still go if it is unsent.
    ids = tuple(memory.id for memory in heard.memories) or (own_memory_id(visit),)
    visit.keep_turn(*spoken.replies, text=heard.text, memories=ids, journal=is_journal(visit), burst=burst)


def _with_unanswered(visit: Visit, text: str) -> str:
    """What to recall by: this message, after the rest of its burst."""
    burst = takewhile(lambda turn: turn.burst and turn.journal == is_journal(visit), reversed(visit.turns))
    return "\n".join((*reversed([turn.text for turn in burst]), text))
