"""Tools for the character's own notes."""

import re
from collections.abc import Sequence

from kodama.actions import READS, WRITES, Caller, action
from kodama.chat.life_lines import note_line
from kodama.chat.tools.context import Brief, Declined, Report, Seen, Text, ToolContext, What
from kodama.chat.tools.drafting import fit_to_keep, note_change, own_words, unquoted
from kodama.clipping import clipped, quoted
from kodama.life import words
from kodama.life.outside import cleaned
from kodama.life.vault.cards import Card, matching, named
from kodama.life.vault.note import folded, passage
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


def leaves_a_request_undone(ctx: ToolContext) -> bool:
    """The reply was written before its tool declined, so it may say that the thing was done."""
    asked = _ASKS_TO_KEEP.search(ctx.brief.typed) or _ASKS_TO_DELETE.search(ctx.brief.typed)
    return bool(asked) and any(tool in ("write_note", "edit_note", "delete_note") for tool, _ in ctx.work.declined)


@action("tools.find_notes", READS, Caller.MODEL, private=True)
def find_notes(ctx: ToolContext, query: What) -> Report:
    cards = matching(ctx.brief.cards, query, limit=4, loosely=True)
    return _opened(cards, list(map(note_line, cards)))


@action("tools.read_note", READS, Caller.MODEL, private=True)
def read_note(ctx: ToolContext, title: What) -> Report:
    card = named(ctx.brief.cards, title) or next(iter(matching(ctx.brief.cards, title, limit=1)), None)
    found = card and Vault(ctx.app, card.scope, card.character).read(card.path)
    # The file may have gained a line from the journal since its card was made.
    if not card or not found or (found[0].settings.get("journal") and not ctx.journal):
        return Report(lines=[])
    prose = found[0].prose
    return _opened([card], [f"{quoted(card.title)}: {quoted(prose, 2000)}"], prose if card.is_memory else "")


@action("tools.write_note", WRITES, Caller.MODEL, private=True, after_outside_text=True)
def write_note(ctx: ToolContext, title: What, text: Text) -> Report:
    """A new note, or more in one that has this title. After outside text, code names it and files it as research."""
    changes = ctx.work.writes.changes
    if ctx.outside_text:
        if changes:
            return Report()
        text = passage(ctx.language, fit_to_keep(ctx, text, _NOTE_CHARS), results=ctx.work.results)
        return note_change(ctx, "add", fit_to_keep(ctx, ctx.work.query, 60), text)
    text = own_words(ctx, text, _NOTE_CHARS, title=title)
    title = unquoted(ctx, clipped(re.sub(r"[\[\]]", "", cleaned(title)), 60))
    if not words.content_words(title) or (
        any(ctx.seen.outside) and not words.bears_on(title, f"{text}\n{ctx.brief.subject}")
    ):
        title = clipped(text, 30)
    card = named([card for card in ctx.brief.cards if card.is_memory], title)
    known = (card.gist if card else "", *(change.text for change in changes))
    return Report() if any(text in earlier for earlier in known) else note_change(ctx, "add", title, text, card)


@action("tools.edit_note", WRITES, Caller.MODEL, private=True)
def edit_note(ctx: ToolContext, title: What, text: Text) -> Report:
    """Only a note that the person's own message is about. Its earlier version stays in the bucket."""
    card = _spoken_of(ctx.brief, title)
    if not card.is_memory or card.by_owner:
        raise Declined("not_yours")
    return note_change(ctx, "replace", card.title, own_words(ctx, text, _NOTE_CHARS, title=card.title), card)


@action("tools.delete_note", WRITES, Caller.MODEL, private=True)
def delete_note(ctx: ToolContext, title: What) -> Report:
    """Only a note of its own that the person's message names and asks to have gone."""
    card = _spoken_of(ctx.brief, title)
    if not _ASKS_TO_DELETE.search(ctx.brief.typed) or not _is_named(ctx.brief, card):
        raise Declined("not_asked")
    return note_change(ctx, "delete", card.title, card=card)


def _opened(cards: Sequence[Card], lines: list[str], *private: str) -> Report:
    seen = Seen(read=tuple(cards), private=(*private, *(card.gist for card in cards if card.is_memory)))
    return Report(None, lines, seen, outside_text=not all(card.is_memory for card in cards))


def _spoken_of(brief: Brief, title: str) -> Card:
    card = named(brief.cards, title)
    if not card or not (_is_named(brief, card) or words.bears_on(brief.typed, f"{card.title} {card.gist}")):
        raise Declined("not_asked")
    return card


def _is_named(brief: Brief, card: Card) -> bool:
    """A title such as "History" has no content word, and must be given whole."""
    if words.content_words(card.title):
        return words.echoes(brief.typed, card.title)
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(folded(card.title))}(?![a-z0-9])", folded(brief.typed)))
