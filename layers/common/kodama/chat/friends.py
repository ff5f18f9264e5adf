"""What the friend book says of the one who is speaking in a room, and of anyone whom they name."""

import re
from collections.abc import Iterator
from itertools import islice

from kodama.aws.keys import Shelf
from kodama.chat.context import ChatContext
from kodama.chat.scene import Friend, Scene
from kodama.clipping import quoted
from kodama.conversation import page_facts
from kodama.conversation.friend_book import Page
from kodama.conversation.page_facts import PageFact
from kodama.ids import person_id
from kodama.memory.terms import normalise, terms
from kodama.texts import say

_MOST_NAMED = 3
_FACTS_EACH = 6
_TURNS_BACK = 2
"""So that "and for pudding?" is still about whoever was named before."""
_MENTION = re.compile(r"<@!?(\d+)>")
_PART_OF_A_NAME = re.compile(r"[ぁ-ゖァ-ヶー]+|[一-鿿々]+|[^\W\d_ぁ-ヿ一-鿿]+")
_TO_KATAKANA = {code: code + ord("ァ") - ord("ぁ") for code in range(ord("ぁ"), ord("ゖ") + 1)}


def load_friends(ctx: ChatContext, message: str) -> tuple[Friend, ...]:
    """In two round trips: the pages, which hold the names, and then each one's facts."""
    if ctx.place.private:
        return ()
    app, place = ctx.app, ctx.place
    pages = {key.name: page for key, page in app.table.entries(Shelf.PAGE.of(page_facts.owner_of(place)), Page)}
    pages = {who: page for who, page in pages.items() if page.shown_names and who not in ctx.opted_out}
    earlier = [turn.text for turn in ctx.turns[-_TURNS_BACK:] if turn.person not in ctx.opted_out]
    texts = [message, *reversed(earlier)]
    mentions = {person_id(f"{place.channel}:{it[1]}"): it[0] for it in _MENTION.finditer("\n".join(texts))}
    named = dict.fromkeys(
        who
        for text in texts
        for who, page in pages.items()
        if who != ctx.person.id and (is_named(page, text) or (who in mentions and mentions[who] in text))
    )
    people = [*([ctx.person.id] if ctx.person.id in pages else []), *islice(named, _MOST_NAMED)]
    friends = []
    for who, stored in zip(people, app.each(lambda who: page_facts.stored_facts(app, place, who), people), strict=True):
        page = pages[who]
        fitting = page_facts.facts_for(app, place, page, _ranked(stored, message))
        if facts := sorted(islice(fitting, _FACTS_EACH), key=lambda fact: fact.time):
            names = dict.fromkeys(filter(None, (*reversed(page.shown_names), page.name, mentions.get(who))))
            friends.append(Friend(who, tuple(names), tuple(facts)))
    return tuple(friends)


def is_named(page: Page, text: str) -> bool:
    """By a whole name or a part of one: "Priya" and 「花子さん」 name "priya_92" and 山田花子."""
    written = _folded(text)
    return any(re.search(_pattern(it), written) for name in (page.name, *page.shown_names) for it in _forms(name))


def friend_lines(scene: Scene) -> Iterator[str]:
    for friend in scene.friends:
        yield " / ".join(quoted(name, 40) for name in friend.names) + ":"
        for fact in friend.facts:
            key = "friends.prompt_note" if fact.noted else "friends.prompt_words"
            day = f"{fact.time.astimezone(scene.zone):%Y-%m-%d}"
            yield say(scene.language, key, date=day, text=quoted(fact.with_its_name))


def _ranked(facts: list[PageFact], message: str) -> list[PageFact]:
    """An allergy shares no word with "what shall I bring?", so health comes next after a match."""
    wanted = set(terms(message))

    def fit(fact: PageFact) -> tuple[bool, bool]:
        return not wanted.isdisjoint(terms(fact.text)), fact.topic == "health"

    return sorted(page_facts.standing(facts), key=lambda fact: (sum(fit(fact)), fit(fact)), reverse=True)


def _forms(name: str) -> set[str]:
    parts = _PART_OF_A_NAME.findall(normalise(name))
    # Four kanji are most often a family name and a given name.
    halves = [half for part in parts if re.fullmatch("[一-鿿々]{4}", part) for half in (part[:2], part[2:])]
    telling = [part for part in parts if len(parts) == 1 or not part.isascii() or (len(part) > 2 and terms(part))]
    return {_folded(form) for form in (name.strip(), *telling, *halves) if form}


def _pattern(name: str) -> str:
    if len(name) == 1:
        return rf"@{re.escape(name)}|{re.escape(name)}(?:サン|チャン|クン|君)"
    return rf"(?<![a-z]){re.escape(name)}(?![a-z])"


def _folded(text: str) -> str:
    return normalise(text).translate(_TO_KATAKANA)
