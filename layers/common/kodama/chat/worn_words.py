"""The words that a character keeps coming back to. A model doesn't notice its own catchphrases, so code counts them."""

import re
import unicodedata
from collections import Counter

from kodama.chat.scene import Scene
from kodama.life.words import content_words

_OWN_REPLIES, _ANYONES_REPLIES = 14, 4
_STILL_THE_SUBJECT = 2
_MOST = 12
_WORD = re.compile(r"[a-z]{4,}|%|[一-龥々]{2,}|[ァ-ヶー]{2,}|\d+[ァ-ヶー]+")


def worn_words(scene: Scene) -> list[str]:
    """Those in two or more of its own latest replies and the others' last few. The present subject is spared."""
    replies = [*(reply for turn in scene.turns for reply in turn.replies), *scene.said]
    own = [reply for reply in replies if reply.speaker == scene.persona.id][-_OWN_REPLIES:]
    lately = [*own, *(reply for reply in replies[-_ANYONES_REPLIES:] if reply.speaker != scene.persona.id)]
    names = (
        scene.asker_name,
        *(turn.name for turn in scene.turns),
        *(it.name for it in (scene.persona, *scene.company)),
    )
    spared = _plain(" ".join((scene.message, *(turn.text for turn in scene.turns[-_STILL_THE_SUBJECT:]), *names)))
    # Sorted, since the order of a set changes from one run to the next.
    counts = Counter(word for reply in reversed(lately) for word in sorted(set(_WORD.findall(_plain(reply.text)))))
    worn = (word for word, count in counts.most_common() if count > 1 and word not in spared)
    return [word for word in worn if word == "%" or content_words(word)][:_MOST]


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()
