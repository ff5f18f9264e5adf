"""A companion's inner life, as a conversation sees it."""

from kodama.chat.scene import Inner
from kodama.chat.visit import Visit


def load_inner(visit: Visit, character: str, message: str) -> Inner:
    return Inner()
