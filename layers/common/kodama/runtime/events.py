"""What can be told about an event before anything is loaded for it."""

from kodama.commands import find_command, split_command
from kodama.messages.incoming import Incoming, Kind
from kodama.when.cues import might_be_a_request


def is_hidden(incoming: Incoming) -> bool:
    """Only the asker is to see the answer."""
    return incoming.ticket is not None and incoming.ticket.ephemeral


def is_spoken_to(incoming: Incoming) -> bool:
    meant_for_us = incoming.place.private or incoming.addressed or find_command(incoming.text) is not None
    return incoming.kind is Kind.MESSAGE and meant_for_us


def is_talk(incoming: Incoming) -> bool:
    """A message that characters answer: neither a command nor a request for a reminder."""
    if incoming.kind is not Kind.MESSAGE or split_command(incoming.text):
        return False
    if not might_be_a_request(incoming.text):
        return True
    from kodama.when.grammar.request import overheard_request

    return overheard_request(incoming.text) is None
