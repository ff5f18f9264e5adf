"""YAML that people write or upload, read within limits and with mistakes named by line."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import yaml

from kodama.texts import Language, Problem, say

MAX_CHARACTERS = 200_000
MAX_DEPTH = 20
MAX_VALUES = 10_000

_REST_OF_LINE = re.compile(r"[ \t]+#[^\r\n\x85\u2028\u2029]*")
_COMMENT = re.compile(r"[ \t]+#+(?:[ \t]|$)")
# PyYAML explains only in English. The first of these that is in its message names a text of ours.
_CAUSES = {
    "escape": "escape",
    "'\\t'": "tab",
    "quoted scalar": "quote",
    "flow": "bracket",
    "mapping values": "colon",
    "simple key": "no_colon",
    **dict.fromkeys(("cannot start", "alias", "anchor", "tag", "block scalar", "are not allowed"), "symbol"),
}


class _Broken(Problem):
    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__("personas.yaml_broken", file=file, line=line, cause=cause)

    def say(self, language: Language) -> str:
        cause = say(language, f"personas.yaml_cause_{self.values['cause']}")
        return say(language, self.key, **self.values | {"cause": cause})


@dataclass(frozen=True)
class Comment:
    """One that follows an unquoted value on its line, and so may have been meant as part of it."""

    key: str
    line: int
    text: str

    def doubt(self, file: str) -> Problem:
        return Problem("personas.yaml_comment", file=file, line=self.line, comment=self.text[:80])


class _Loader(yaml.SafeLoader):
    def __init__(self, text: str, source_name: str, first_line: int) -> None:
        super().__init__(text)
        self._source_name = source_name
        self._first_line = first_line
        self._depth = 0
        self._values = 0
        self._sizes: dict[yaml.Node, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._problem("personas.yaml_too_deep", event.start_mark, limit=MAX_DEPTH)
        before = self._values
        node = super().compose_node(parent, index)
        if isinstance(event, yaml.AliasEvent):
            # An alias costs all that it stands for. One inside its own anchor has no size yet, and no end.
            self._values += self._sizes.get(node, MAX_VALUES)
        else:
            self._values += 1 + (len(node.value) // 100 if isinstance(node, yaml.ScalarNode) else 0)
            self._sizes[node] = self._values - before
        if self._values > MAX_VALUES:
            raise self._problem("personas.yaml_too_many", event.start_mark, limit=MAX_VALUES)
        self._depth -= 1
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            # PyYAML would keep the last and silently drop what was written first.
            if key.value in seen:
                raise self._problem("personas.yaml_twice", key.start_mark, name=key.value[:80])
            seen.add(key.value)
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, OverflowError):
            # PyYAML lets Python's own errors out for values such as 2025-02-30 or `!!int x`.
            raise _Broken(self._source_name, node.start_mark.line + self._first_line, "value") from None

    def _problem(self, key: str, mark: Any, **values: object) -> Problem:
        return Problem(key, file=self._source_name, line=mark.line + self._first_line, **values)


class _TextLoader(_Loader):
    yaml_implicit_resolvers: dict[Any, Any] = {}


class _ProseLoader(_TextLoader):
    def __init__(self, text: str, source_name: str, is_prose: Callable[[str], bool]) -> None:
        super().__init__(text, source_name, 1)
        self._text = text
        self._is_prose = is_prose
        self._key = ""
        self.comments: list[Comment] = []

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event, outer = self.peek_event(), self._key  # type: ignore[no-untyped-call]
        self._key = index.value if isinstance(index, yaml.ScalarNode) else outer
        node = super().compose_node(parent, index)
        if index is not None and isinstance(event, yaml.ScalarEvent) and not event.style:
            self._take_rest_of_line(node, event)
        self._key = outer
        return node

    def _take_rest_of_line(self, node: yaml.Node, event: yaml.ScalarEvent) -> None:
        found = _REST_OF_LINE.match(self._text, node.end_mark.index)
        rest = found[0] if found else ""
        if self._is_prose(self._key):
            words = _COMMENT.split(rest)[0]
            opening = f"&{event.anchor} " if event.anchor and f"*{event.anchor}" not in self._text else ""
            opening += "! " if event.tag == "!" else ""
            node.value, rest = f"{opening}{node.value}{words}".strip(" \t"), rest.removeprefix(words)
        if comment := rest.strip():
            self.comments.append(Comment(self._key, node.end_mark.line + 1, comment))


def load(text: str, source_name: str, *, first_line: int = 1, as_text: bool = False) -> Any:
    """One document's data. With `as_text` every scalar stays as written, so `no` and `007` are not False and 7."""
    kind = _TextLoader if as_text else _Loader
    with _mistakes_named(text, source_name, first_line):
        return kind(text, source_name, first_line).get_single_data()


def load_prose(text: str, source_name: str, is_prose: Callable[[str], bool]) -> tuple[Any, list[Comment]]:
    """Like `as_text`, and the keys that hold prose keep words that YAML would drop.

    In them, `the #1 dad` is three words: a comment needs a space after its `#`. So are `! wow` and
    `&more of it`, unless an alias names that anchor.
    """
    with _mistakes_named(text, source_name, 1):
        loader = _ProseLoader(text, source_name, is_prose)
        return loader.get_single_data(), loader.comments


@contextmanager
def _mistakes_named(text: str, source_name: str, first_line: int) -> Iterator[None]:
    if len(text) > MAX_CHARACTERS:
        raise Problem("personas.too_long", file=source_name, line=first_line, size=len(text), limit=MAX_CHARACTERS)
    try:
        yield
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed lines later; the mistake is where it opened.
        unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
        mark = (error.context_mark if unclosed else None) or error.problem_mark
        cause = next((name for words, name in _CAUSES.items() if words in f"{error.context} {error.problem}"), "shape")
        raise _Broken(source_name, (mark.line if mark else 0) + first_line, cause) from None
    except yaml.reader.ReaderError as error:
        raise _Broken(source_name, text.count("\n", 0, error.position) + first_line, "character") from None
    except (ValueError, OverflowError):
        raise _Broken(source_name, first_line, "escape") from None
