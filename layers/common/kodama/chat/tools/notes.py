"""Actions on the character's own notes."""

import re

from kodama.chat.life_lines import note_line
from kodama.chat.tools.context import Declined, Desk, Setting
from kodama.chat.tools.tool import Action, Text, What
from kodama.clipping import clipped, quoted
from kodama.life import words
from kodama.life.outside import cleaned
from kodama.life.vault.cards import Card, matching, named
from kodama.life.vault.names import folded
from kodama.life.vault.note import passage
from kodama.life.vault.store import Vault

_NOTE_CHARS = 600
_ASKS_TO_DELETE = re.compile(
    r"(?<!n't )(?<!n’t )(?<!not )(?<!never )(?<!dont )\b(?:delete|erase|remove|forget|scrap|discard|get rid|throw)\b"
    r"|消して|消しと|消去|削除|捨てて|忘れて(?![たるいし])",
    re.IGNORECASE,
)
_ASKS_TO_KEEP = re.compile(
    r"\b(?:remember|forget|notes?|write\b.{0,20}\bdown)\b|[覚憶]えて|おぼえて|忘れないで|メモ|ノート", re.IGNORECASE
)


def leaves_a_request_undone(desk: Desk) -> bool:
    """The reply was written before its action was declined, so it may say that the thing was done."""
    asked = _ASKS_TO_KEEP.search(desk.typed) or _ASKS_TO_DELETE.search(desk.typed)
    return bool(asked and desk.declined & {"write_note", "edit_note", "delete_note"})


class _OnNotes(Action):
    @classmethod
    def is_available(cls, desk: Desk) -> bool:
        return bool(desk.cards)


class SearchNotes(_OnNotes):
    output_chars = 1500

    query: What

    def run(self, desk: Desk) -> list[str]:
        return [note_line(_opened(desk, card)) for card in matching(desk.cards, self.query, limit=4, loosely=True)]


class ReadNote(_OnNotes):
    output_chars = 2400

    title: What

    def run(self, desk: Desk) -> list[str]:
        card = named(desk.cards, self.title) or next(iter(matching(desk.cards, self.title, limit=1)), None)
        found = card and Vault(desk.app, card.scope, desk.effects.character).read(card.path)
        # The file may have gained a line from the journal since its card was made.
        if not card or not found or (found[0].settings.get("journal") and not desk.journal):
            return []
        desk.private.append(found[0].prose if card.is_memory else "")
        return [f"{quoted(_opened(desk, card).title)}: {quoted(found[0].prose, 2000)}"]


class WriteNote(Action):
    """A new note, or more in one that has this title. After outside text, code names it and files it as research."""

    lasts = True
    after_outside_text = True

    title: What
    text: Text

    @classmethod
    def is_available(cls, desk: Desk) -> bool:
        # Research writes its note when the step is over.
        return desk.setting is Setting.PRIVATE and (bool(desk.results) or not desk.exposed)

    def run(self, desk: Desk) -> None:
        if desk.exposed:
            if not desk.effects.changes:
                text = passage(desk.person.language, desk.fit_to_keep(self.text, _NOTE_CHARS), results=desk.results)
                desk.change("add", desk.fit_to_keep(desk.query, 60), text)
            return
        text = desk.own_words(self.text, _NOTE_CHARS, title=self.title)
        title = words.without_quotes(clipped(re.sub(r"[\[\]]", "", cleaned(self.title)), 60), desk.unquotable)
        if not words.telling(title) or (desk.outside and not words.bears_on(title, f"{text}\n{desk.subject}")):
            title = clipped(text, 30)
        card = named([card for card in desk.cards if card.is_memory], title)
        known = (card.gist if card else "", *(change.text for change in desk.effects.changes))
        if not any(text in earlier for earlier in known):
            desk.change("add", title, text, card)


class EditNote(_OnNotes):
    """Only a note that the person's own message is about. Its earlier version stays in the bucket."""

    settings = frozenset({Setting.PRIVATE})
    lasts = True

    title: What
    text: Text

    def run(self, desk: Desk) -> None:
        card = _spoken_of(desk, self.title)
        if not card.is_memory or card.by_owner:
            raise Declined("not_yours")
        desk.change("replace", card.title, desk.own_words(self.text, _NOTE_CHARS, title=card.title), card)


class DeleteNote(_OnNotes):
    """Only a note that the person's own message names and asks to have gone."""

    settings = frozenset({Setting.PRIVATE})
    lasts = True

    title: What

    def run(self, desk: Desk) -> None:
        card = _spoken_of(desk, self.title)
        if not _ASKS_TO_DELETE.search(desk.typed) or not _is_named(desk, card):
            raise Declined("not_asked")
        desk.change("delete", card.title, card=card)


def _opened(desk: Desk, card: Card) -> Card:
    desk.read.append(card)
    desk.private.append(card.gist if card.is_memory else "")
    desk.exposed = desk.exposed or not card.is_memory
    return card


def _spoken_of(desk: Desk, title: str) -> Card:
    card = named(desk.cards, title)
    if not card or not (_is_named(desk, card) or words.bears_on(desk.typed, f"{card.title} {card.gist}")):
        raise Declined("not_asked")
    return card


def _is_named(desk: Desk, card: Card) -> bool:
    """A title such as "History" has no telling word, and must be given whole."""
    if words.telling(card.title):
        return words.echoes(desk.typed, card.title)
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(folded(card.title))}(?![a-z0-9])", folded(desk.typed)))
