"""Actions that look outside the vault: at the web, the person's memories and the channel."""

import re

from kodama.chat.life_lines import result_lines
from kodama.chat.tools import queries
from kodama.chat.tools import web_search as search
from kodama.chat.tools.context import Declined, Desk, Setting
from kodama.chat.tools.tool import EVERYWHERE, Action, What
from kodama.clipping import quoted
from kodama.guard.screen import Verdict, screen
from kodama.life.outside import is_outside_text
from kodama.life.words import bears_on
from kodama.memory import recall
from kodama.memory.query import Query
from kodama.messages.channel import Blocked, ChannelDown
from kodama.records import Derived
from kodama.when import dates

_ASKS_FOR_A_SEARCH = re.compile(
    r"\b(?:look\b.{0,30}\bup|search|google|find out)\b|調べ|しらべ|検索|ググ", re.IGNORECASE
)
_SEARCH_SECONDS = 10
_RECALLED = 5


class SearchWeb(Action):
    settings = EVERYWHERE
    output_chars = 2400

    query: What

    @classmethod
    def is_available(cls, desk: Desk) -> bool:
        return search.has_search(desk.app)

    def run(self, desk: Desk) -> list[str]:
        if desk.query:
            raise Declined("once_only")
        desk.trouble = "declined"
        query = queries.scrubbed(
            self.query, names=desk.names, private=[*desk.private, desk.outside], subject=desk.subject
        )
        wanted = bears_on(query, desk.subject) or _ASKS_FOR_A_SEARCH.search(desk.typed)
        if not query or not wanted or screen(query) is not Verdict.OK:
            raise Declined("beside_the_point")
        desk.query, desk.trouble = query, ""
        purpose: search.Purpose = "research" if desk.setting is Setting.RESEARCH else "chat"
        payer, timeout = desk.person.id or desk.effects.scope, max(1, min(_SEARCH_SECONDS, desk.seconds_left / 2))
        try:
            desk.results = search.search(desk.app, desk.person, payer, purpose, query, timeout=timeout)
        except search.SearchFailed as failure:
            desk.trouble = failure.reason
            return [desk.say("life.search_failed")]
        desk.exposed = desk.exposed or bool(desk.results)
        return result_lines(desk.results)


class SearchMemories(Action):
    settings = EVERYWHERE
    output_chars = 1800

    query: What

    def run(self, desk: Desk) -> list[str]:
        app, person = desk.app, desk.person
        query = Query(self.query, desk.effects.time, person.zone, person.id, _RECALLED, journal=desk.journal)
        found = recall.recall(app, recall.catch_up(app, desk.scopes), query)
        # What light privacy is about to delete must not live on in research.
        found = [memory for memory in found if not (memory.expires and desk.setting is Setting.RESEARCH)]
        lines = []
        for memory in found:
            own = memory.person in person.scopes and not memory.described
            desk.exposed = desk.exposed or not own or is_outside_text(memory)
            desk.read.append(Derived(sources=(memory.id,), journal=memory.journal))
            desk.private.append(memory.text)
            desk.names += queries.names_in(memory.text)
            desk.unquotable += f"\n{memory.text}" * bool(desk.unquotable)
            who = desk.say("prompt.described") if memory.described else quoted(memory.speaker, 40)
            when = dates.stamp(memory.time, person.zone, person.language)
            lines.append(f"{when} {desk.say('prompt.someone') if own else who}: {quoted(memory.text, 280)}")
        return lines


class ReadChannel(Action):
    """Only in a room: a private chat's history can hold what was said to the past self alone."""

    settings = frozenset({Setting.ROOM})
    output_chars = 4000

    @classmethod
    def is_available(cls, desk: Desk) -> bool:
        return desk.history is not None

    def run(self, desk: Desk) -> list[str]:
        try:
            posted = desk.history() if desk.history else ()
        except (Blocked, ChannelDown):
            return []
        desk.exposed = True
        zone, language = desk.person.zone, desk.person.language
        return [
            f"{dates.stamp(message.time, zone, language)} {quoted(message.name, 40)}: {quoted(message.text, 200)}"
            for message in reversed(posted)
        ]
