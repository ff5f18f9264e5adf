"""The links in a person's new message: opened once for the whole cast, shown as outside text, and accounted for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from kodama.actions import Response
from kodama.chat.answers import Answer
from kodama.chat.attachments import Heard
from kodama.chat.context import ChatContext
from kodama.chat.names import is_for_us
from kodama.chat.scene import Scene
from kodama.clipping import quoted
from kodama.conversation.turns import Turn
from kodama.life.links.model import Link, addresses_in
from kodama.life.outside import without_addresses
from kodama.llm.config import ModelConfig
from kodama.requests.cues import looks_like_a_request
from kodama.texts import Language, say

MOST_LINKS = 2
SECONDS = 8
_CHARS = 6000
"""For all of a message's pages together."""


_ONLY_TO_KEEP = re.compile(r"(?i)remind|\bnote|journal|\bpin\b|profile|リマイン|メモ|日記|ピン|知らせて|って言って")


def open_links(ctx: ChatContext, heard: Heard, quoted_turn: Turn | None, *, redoing: bool = False) -> tuple[Link, ...]:
    """A message with no link of its own may point to one, by quoting the message that pasted it."""
    pointed_to = quoted_turn.text if quoted_turn and not (quoted_turn.replies or quoted_turn.outside) else ""
    addresses = addresses_in(_own_words(ctx, heard)) or addresses_in(pointed_to)
    is_only_filed = ctx.talk.mode == "journal" and ctx.place.private
    if not addresses or is_only_filed or not ModelConfig.of(ctx.app.settings).has_chat:
        return ()
    if not (redoing or is_for_us(ctx)):
        # It may be meant for a friend, and opening a one-time link uses it up.
        return (Link(addresses[0], cause="not_called"),) if ctx.uncalled else ()
    # With a page in view no request would be taken.
    if looks_like_a_request(words := without_addresses(ctx.incoming.text)) and _ONLY_TO_KEEP.search(words):
        return (Link(addresses[0], cause="not_opened"),)
    from kodama.life.links.reading import read_link

    first, seconds = addresses[:MOST_LINKS], min(SECONDS, max(1, ctx.seconds_left() / 3))
    with ctx.typing():
        read = ctx.app.each(
            lambda url: read_link(url, ctx.language, chars=_CHARS // len(first), seconds=seconds), first
        )
    return (*read, *(Link(url, cause="one_too_many") for url in addresses[MOST_LINKS:][:1]))


def _own_words(ctx: ChatContext, heard: Heard) -> str:
    """With what they sent just before it, if this answer covers that too. A photo's description is a model's."""
    waiting = list(takewhile(lambda turn: turn.burst, reversed(ctx.turns)))[::-1]
    earlier = (turn.text for turn in waiting if turn.person == ctx.person.id and not turn.outside)
    return "\n".join((*earlier, *(memory.text for memory in heard.memories if not memory.described)))


def has_a_page(scene: Scene) -> bool:
    return any(link.text for link in scene.links)


def link_lines(scene: Scene) -> Iterator[str]:
    """For the prompt."""
    for link in scene.links:
        if link.cause:
            yield say(scene.language, "links.prompt_unread", site=quoted(link.site), why=_why(link, scene.language))
        else:
            key = "links.prompt_start" if link.is_partial else "links.prompt_page"
            yield say(scene.language, key, site=quoted(link.site), title=quoted(link.title))
            yield quoted(link.text, _CHARS)
    if has_a_page(scene):
        yield say(scene.language, "links.prompt_use")


def only_its_words(answer: Answer, language: Language) -> Answer:
    """An answer that was written with a page in view, less all that the page could act through."""
    asked = any(request.do != "none" for request in answer.requests)
    parts = (without_addresses(answer.reply).strip(), say(language, "links.nothing_done") * asked)
    reply = "\n\n".join(filter(None, parts))
    # Code keeps an upcoming event only in the person's own words.
    return type(answer)(reply=reply, used=answer.used, concern=answer.concern, upcoming=answer.upcoming)


def with_link_lines(ctx: ChatContext, response: Response, links: Sequence[Link]) -> Response:
    """Under the last character's reply, code says what was read, whatever the characters claim."""
    spoken = [position for position, bubble in enumerate(response.bubbles) if bubble.speaker]
    if not (links and spoken):
        return response
    bubbles, lines = list(response.bubbles), "\n".join(_account_of(link, ctx.language) for link in links)
    bubbles[spoken[-1]] = bubbles[spoken[-1]].but(text=f"{bubbles[spoken[-1]].text}\n\n{lines}")
    return replace(response, bubbles=tuple(bubbles))


def _account_of(link: Link, language: Language) -> str:
    if link.cause:
        return say(language, "links.unread", site=link.site, why=_why(link, language))
    return say(language, "links.read_start" if link.is_partial else "links.read", site=link.site)


def _why(link: Link, language: Language) -> str:
    return say(language, f"links.{link.cause}", most=MOST_LINKS)
