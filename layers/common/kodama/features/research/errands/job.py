"""Running an errand: a plan, each search, and the answer, one to a piece so that a crash repeats only that one.

The queries are settled before anything is read, and the call that reads the results can return only words.
"""

from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel, Field

from kodama.aws.errors import Overtaken
from kodama.aws.table import Guard
from kodama.chat.life_lines import result_lines, section, sections
from kodama.chat.polish import polished
from kodama.chat.tools import web_search
from kodama.clipping import clipped, quoted
from kodama.conversation.talk import PAST_SELF
from kodama.guard.screen import Verdict, screen
from kodama.life.errands import Errand, change_errand, get_errand
from kodama.life.outside import without_addresses
from kodama.llm.errors import ModelError, OverBudget
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.memory.forgettings import guard
from kodama.messages.incoming import Incoming, Kind
from kodama.people.directory import get_person
from kodama.people.model import Person, is_served
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill
from kodama.pieces.worker import Run
from kodama.provenance import Provenance
from kodama.records import Record

R = TypeVar("R", bound=BaseModel)

MOST_SEARCHES = 3
MOST_SOURCES = 5
_MOST_TRIES = 3
_ANSWER_CHARS = 900
_QUERY_CHARS = 200
_SEARCH_SECONDS = 15
_MODEL_SECONDS = 60


class ErrandPlan(BaseModel):
    searches: list[str] = []


class ErrandAnswer(BaseModel):
    reply: str
    used: list[int] = Field([], description="numbers of the results that the reply draws on")


def run_errand(run: Run) -> Record | None:
    """A `Step`. The errand itself holds how far it has come, so the place is empty."""
    app, scope = run.app, run.piece.owner
    unchanged = guard(app, scope)
    errand, person = get_errand(app, scope, run.piece.name), get_person(app, scope)
    if not (errand and person and errand.is_open):
        return None
    if errand.stage == "ready":
        task = Incoming(
            f"errand-{errand.id}", Kind.TASK, person.home, app.now(), task="errand", arguments={"id": errand.id}
        )
        app.queue.send(task)
        return None
    # After a forgetting, the next piece sees whether the errand is still there.
    with suppress(Overtaken):
        after = _Work(run, person, errand, unchanged).advanced()
        change_errand(app, errand, lambda stored: after if stored == errand else stored, guard=unchanged)
    return Record()


class _Work:
    def __init__(self, run: Run, person: Person, errand: Errand, unchanged: Guard) -> None:
        self._run, self._app, self._errand, self._unchanged = run, run.app, errand, unchanged
        self._person = person.but(language=errand.language)
        self._library = run.app.shared(PersonaLibrary)

    def advanced(self) -> Errand:
        person = self._person
        if not is_served(person.home, person, None, self._app.settings.allowed):
            return self._errand.closed()
        if self._run.piece.tries > _MOST_TRIES:
            return self._unwritten("failed")
        return {"planning": self._planned, "searching": self._searched, "writing": self._written}[self._errand.stage]()

    def _planned(self) -> Errand:
        """The model sees only the subject, so it has nothing private to put in a query."""
        errand, proposed = self._errand, []
        task = fill(self._library.template("errand_plan", errand.language), most=MOST_SEARCHES)
        try:
            proposed = self._ask(task, self._question(errand.subject), ErrandPlan, tokens=300).searches
        except OverBudget:
            return self._unwritten("over_budget")
        except ModelError:
            pass  # The subject will do as a query.
        queries = (web_search.scrubbed(clipped(it, _QUERY_CHARS), names=(), private=(), subject="") for it in proposed)
        fit = tuple(dict.fromkeys(query for query in queries if query and self._judge(query) is Verdict.OK))
        return errand.but(stage="searching", queries=fit[:MOST_SEARCHES] or (errand.subject,))

    def _searched(self) -> Errand:
        errand, query = self._errand, self._errand.queries[self._errand.searched]
        try:
            found = web_search.search(self._app, self._person, errand.scope, "chat", query, timeout=_SEARCH_SECONDS)
        except web_search.SearchFailed as failure:
            found, errand = [], errand.but(trouble=f"search_{failure.reason}")
        results = {result.url: result for result in (*errand.results, *found)}
        errand = errand.but(searched=errand.searched + 1, results=tuple(results.values()))
        if errand.searched < len(errand.queries):
            return errand
        return (
            errand.but(stage="writing") if results else errand.but(stage="ready", trouble=errand.trouble or "nothing")
        )

    def _written(self) -> Errand:
        errand, language = self._errand, self._errand.language
        persona = None if errand.character == PAST_SELF else self._library.get(errand.character, language)
        task = fill(self._library.template("errand_answer", language), max_chars=_ANSWER_CHARS)
        lines = (f"[{number}] {line}" for number, line in enumerate(result_lines(errand.results), 1))
        system = sections(persona.core if persona else "", task)
        user = sections(self._question(errand.topic), section(language, "found", lines))
        try:
            answer = self._ask(
                system, user, ErrandAnswer, tokens=2 * _ANSWER_CHARS, model=persona.model if persona else ""
            )
        except ModelError as error:
            return self._unwritten("over_budget" if isinstance(error, OverBudget) else "no_answer")
        name = persona.name if persona else errand.character
        text = polished(without_addresses(answer.reply), speaker=name, max_chars=_ANSWER_CHARS, markdown=False)
        if not text or self._judge(text) is Verdict.REFUSE:
            return self._unwritten("no_answer")
        used = tuple(result for number, result in enumerate(errand.results, 1) if number in answer.used)
        return errand.but(stage="ready", answer=text, results=(used or errand.results)[:MOST_SOURCES])

    def _unwritten(self, trouble: str) -> Errand:
        """The searches are paid for, so whatever they found is still listed."""
        return self._errand.but(stage="ready", trouble=trouble, results=self._errand.results[:MOST_SOURCES])

    def _question(self, words: str) -> str:
        today = self._app.now().astimezone(self._person.zone).date().isoformat()
        language = self._errand.language
        return sections(section(language, "now", [today]), section(language, "errand", [quoted(words)]))

    def _judge(self, text: str) -> Verdict:
        return screen(text, extra_words=self._app.settings.items("KODAMA_BLOCKED_WORDS"))

    def _ask(self, system: str, user: str, result: type[R], *, tokens: int, model: str = "") -> R:
        """All that is in a prompt comes from the errand, so what is written from it has the errand's own sources."""
        messages = [Message("system", system), Message("user", user)]
        provenance = Provenance(self._errand.scope, self._errand, self._unchanged)
        with Meter(self._app, self._errand.scope, "errand") as meter:
            left = (self._run.deadline - self._app.now()).total_seconds()
            timeout = max(1, min(left, max(meter.config.timeout, _MODEL_SECONDS)))
            return meter.ask(messages, result, provenance, model=model, timeout=timeout, max_tokens=tokens)
