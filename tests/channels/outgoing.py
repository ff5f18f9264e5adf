from kodama.messages.outgoing import Bubble, Outgoing


def notice(text, *buttons):
    return Outgoing(bubbles=(Bubble(text=text),), buttons=buttons)
