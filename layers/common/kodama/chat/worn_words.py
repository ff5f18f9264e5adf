"""What a character keeps coming back to. A model doesn't notice its own habits, so code counts them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import partial

from kodama.chat.scene import Scene
from kodama.conversation.turns import Reply
from kodama.life.words import content_words
from kodama.texts import say

_OWN_REPLIES, _ANYONES_REPLIES, _JUST_NOW = 14, 4, 5
_STILL_THE_SUBJECT = 2
_LAST_FEW = 8
_MOST = 12
_A_WORD = 5
_WORD = re.compile(r"[a-z]{4,}|%|[一-龥々]{2,}|[ァ-ヶー]{2,}|\d+[ァ-ヶー]+")
_OPENING = re.compile(r"\w{1,6}(?=[,、!！])")
# The last two kana of a first sentence, unless they are only the polite form.
_FIRST_ENDING = re.compile(r"[^。！？!?]*([ぁ-ん]{2})(?<!です|ます|した|せん)[。！？!?]")
_A_NOD = re.compile(
    r"(?i:ok(ay)?|k|ha(ha)*|lol|ye(ah|p|s)|sure|right|うん|はい|へ[えー]|ふーん|りょ(うかい)?|了解|草|笑|w+)[.。!！]*"
)
_IN_QUOTES = re.compile(r'["“「]([^"”」\n]{2,40})["”」]')


def advice_against_habits(scene: Scene) -> Iterator[str]:
    tell = partial(say, scene.language)
    if worn := worn_words(scene):
        yield tell("prompt.worn_words", words=", ".join(worn))
    if opening := worn_opening(scene):
        yield tell("prompt.worn_opening", word=opening)
    if ending := worn_ending(scene):
        yield tell("prompt.worn_ending", word=ending)
    if has_just_quoted_them(scene):
        yield tell("prompt.no_more_quoting")
    if keeps_asking(scene):
        yield tell("prompt.no_more_asking")
    if is_a_nod(scene):
        yield tell("prompt.a_nod")
    elif is_a_plain_turn(scene):
        yield tell("prompt.plain_turn")


def worn_words(scene: Scene) -> list[str]:
    """Those in two or more of its own latest replies and the others' last few. The present subject is spared.

    Its stock in trade is worn after one use: the catchphrases that its persona gives in quotes, its greeting, and the
    story that its first paragraph tells.
    """
    others = (reply for reply in _replies(scene)[-_ANYONES_REPLIES:] if reply.speaker != scene.persona.id)
    lately = [_plain(reply.text) for reply in (*_own(scene)[-_OWN_REPLIES:], *others)]
    cast = (scene.persona, *scene.company)
    names = (scene.asker_name, *(turn.name for turn in scene.turns), *(persona.name for persona in cast))
    spared = _plain(" ".join((scene.message, *(turn.text for turn in scene.turns[-_STILL_THE_SUBJECT:]), *names)))
    core = scene.persona.core.strip()
    stock = (*_IN_QUOTES.findall(core), scene.persona.greeting, core.partition("\n\n")[0])
    catchphrases = set(_WORD.findall(_plain(" ".join(stock))))
    # Sorted, since the order of a set changes from one run to the next.
    counts = Counter(word for text in reversed(lately) for word in sorted(set(_WORD.findall(text))))
    counts.update(word for word in list(counts) if word in catchphrases)
    worn = (word for word, count in counts.most_common() if count > 1 and word not in spared)
    return [*_spent_sayings(scene, lately), *(word for word in worn if word == "%" or content_words(word))][:_MOST]


def _spent_sayings(scene: Scene, lately: list[str]) -> list[str]:
    """Catchphrases that are mostly kana, and so have no word to be counted by."""
    sayings = dict.fromkeys(_IN_QUOTES.findall(_plain(scene.persona.core)))
    return [it for it in sayings if len(it) > _A_WORD and not _WORD.search(it) and any(it in text for text in lately)]


def worn_opening(scene: Scene) -> str:
    """The word with which two of its last few replies began, if there is one."""
    openings = Counter(it[0] for reply in _own(scene)[-_LAST_FEW:] if (it := _OPENING.match(reply.text)))
    return next((word for word, count in openings.most_common(1) if count > 1), "")


def worn_ending(scene: Scene) -> str:
    """In Japanese, a reply's shape shows in how its first sentence ends."""
    endings = Counter(it[1] for reply in _own(scene)[-_JUST_NOW:] if (it := _FIRST_ENDING.match(reply.text)))
    return next((ending for ending, count in endings.most_common(1) if count > 1), "")


def keeps_asking(scene: Scene) -> bool:
    return [reply.text.endswith(("?", "？")) for reply in _own(scene)[-2:]] == [True, True]


def is_a_nod(scene: Scene) -> bool:
    """With nothing to answer, a model falls back on an assistant's pleasantries."""
    return bool(_A_NOD.fullmatch(scene.message.strip()))


def has_just_quoted_them(scene: Scene) -> bool:
    """Picking a phrase out of what someone said is a good move once, and wearing as a habit."""
    theirs = _plain("\n".join(turn.text for turn in scene.turns))
    quotes = (it for reply in _own(scene)[-_JUST_NOW:] for it in _IN_QUOTES.findall(_plain(reply.text)))
    return any(quote.strip(" .,。") in theirs for quote in quotes)


def is_a_plain_turn(scene: Scene) -> bool:
    """Asked only to be witty less often, a model judges each reply alone and is witty in all. So code takes turns."""
    return len(_own(scene)) % 2 == 1


def _replies(scene: Scene) -> list[Reply]:
    return [*(reply for turn in scene.turns for reply in turn.replies), *scene.said]


def _own(scene: Scene) -> list[Reply]:
    return [reply for reply in _replies(scene) if reply.speaker == scene.persona.id]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()
