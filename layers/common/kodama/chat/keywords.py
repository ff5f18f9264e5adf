"""Reading what follows a command's name, in either language."""

from kodama.memory.terms import normalise
from kodama.texts import LANGUAGES, catalogue


def first_word(text: str) -> tuple[str, str]:
    word, *rest = text.split(maxsplit=1) or [""]
    return word, rest[0] if rest else ""


def keyword(word: str) -> str:
    """The keyword that a word stands for (`on` for オン), or else the word in lower case."""
    typed = normalise(word)
    spellings = (catalogue(language, "keywords") for language in LANGUAGES)
    return next((name for words in spellings for name in words if typed in normalise(words[name]).split()), typed)


def means(text: str, meaning: str) -> bool:
    """Whether a whole answer is one of the ways to say `cancel` or `skip`."""
    said = normalise(text).strip(" 。.!")
    return any(said in normalise(catalogue(language, "answers")[meaning]).split("|") for language in LANGUAGES)


def subcommand(text: str) -> tuple[str, str]:
    word, rest = first_word(text)
    return keyword(word), rest
