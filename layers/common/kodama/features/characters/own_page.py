"""What the Portrait page does beyond /profile: show every line with its memory, and save from a form."""

from dataclasses import dataclass

from kodama.actions import READS, WRITES, Caller, Context, action
from kodama.aws.keys import Shelf
from kodama.conversation.friend_book import Page, still_shared
from kodama.features.characters.actions import books_of, correction, find_line, profile_changes
from kodama.ids import digest
from kodama.memory import store
from kodama.memory.facts import Fact, FactBook, read_facts
from kodama.memory.model import Memory
from kodama.texts import Problem

_ON_A_PAGE = Caller.PAGE | Caller.WEB


@dataclass(frozen=True)
class Line:
    fact: Fact
    memory: Memory | None
    """What it quotes. None in a room, whose memories are not one person's to browse."""


@action("profile.get_pages", READS, _ON_A_PAGE)
def get_pages(ctx: Context) -> dict[str, Page]:
    """By realm. In private each linked account has one, and this account's comes first."""
    keys = {realm: Shelf.PAGE.key(realm, who) for realm, who in books_of(ctx)}
    found = ctx.app.table.get_many(keys.values(), Page)
    return {realm: still_shared(ctx.app, ctx.place, found.get(key, Page())) for realm, key in keys.items()}


@action("profile.get_lines", READS, _ON_A_PAGE, private=True)
def get_lines(ctx: Context) -> list[Line]:
    """Newest first, with those that no longer hold."""
    facts = sorted(read_facts(ctx.app, ctx.scopes, ctx.scopes), key=lambda fact: fact.time, reverse=True)
    wanted, found = {source for fact in facts for source in fact.sources[:1]}, dict[str, Memory]()
    for scope in ctx.scopes:
        found |= {memory.id: memory for memory in store.get_many(ctx.app, scope, sorted(wanted - found.keys()))}
    return [Line(fact, found.get(fact.sources[0]) if fact.sources else None) for fact in facts]


def version_of(text: str) -> str:
    return digest(text)


@action("profile.save", WRITES, _ON_A_PAGE)
def save_profile(ctx: Context, name: str, about: str, opened: dict[str, str], over: list[str]) -> dict[str, str]:
    """Save the fields that were changed, unless one has also changed elsewhere: then save none, and return those.

    `opened` has each field's version when the form was made. `over` has the newer versions that may be replaced.
    """
    began = {part: opened.get(part) or version_of("") for part in ("name", "profile")}
    changes = {part: text for part, text in profile_changes(name, about).items() if version_of(text) != began[part]}

    def newer(page: Page) -> dict[str, str]:
        stored = {part: getattr(page, part) for part in changes}
        return {
            part: text
            for part, text in stored.items()
            if text and version_of(text) not in (began[part], version_of(changes[part]), *over)
        }

    def saving(page: Page | None) -> Page | None:
        return None if page and newer(page) else (page or Page()).but(**changes)

    own, *linked = (Shelf.PAGE.key(realm, who) for realm, who in books_of(ctx))
    if in_the_way := newer(ctx.app.table.update(own, Page, saving) or Page()):
        return in_the_way
    for key in linked:
        ctx.app.table.update(key, Page, lambda page: (page or Page()).but(**changes))
    return {}


@action("profile.rewrite_line", WRITES, _ON_A_PAGE, private=True)
def rewrite_line(ctx: Context, line_id: str, text: str) -> None:
    """As `/profile fix` does: the correction is kept as a memory, and closes the line that was there."""
    key, old = find_line(ctx, line_id)
    if old.closed or old.struck:
        raise Problem("profile.no_such_line")
    if not (text := text.strip()):
        raise Problem("page_portrait.correction_empty")
    memory = Memory(
        id=digest(ctx.scope, "correction", ctx.request),
        scope=ctx.scope,
        time=ctx.time,
        text=text,
        person=ctx.person.id,
        speaker=ctx.person.name,
        account=ctx.person.account,
        journal=old.journal,
    )
    new = correction(ctx, old, memory)
    store.add(ctx.app, [memory])

    def correcting(book: FactBook | None) -> FactBook | None:
        # The new line takes its heading from the old one, which may have been forgotten meanwhile.
        return book.learning(new, [old]) if book and old in book.facts else None

    ctx.app.table.update(key, FactBook, correcting)
