"""YAML that people write or upload, read within limits and with mistakes named by line."""

from typing import Any

import yaml

from kodama.texts import Problem

MAX_CHARACTERS = 200_000
MAX_DEPTH = 20
MAX_VALUES = 10_000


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
        except (ValueError, LookupError, AttributeError, OverflowError) as error:
            # PyYAML lets Python's own errors out for values such as 2025-02-30 or `!!int x`.
            raise self._problem("personas.yaml_broken", node.start_mark, cause=str(error)[:120]) from None

    def _problem(self, key: str, mark: Any, **values: object) -> Problem:
        return Problem(key, file=self._source_name, line=mark.line + self._first_line, **values)


class _TextLoader(_Loader):
    yaml_implicit_resolvers: dict[Any, Any] = {}


def load(text: str, source_name: str, *, first_line: int = 1, as_text: bool = False) -> Any:
    """One document's data. With `as_text` every scalar stays as written, so `no` and `007` are not False and 7."""
    if len(text) > MAX_CHARACTERS:
        raise Problem("personas.too_long", file=source_name, line=first_line, size=len(text), limit=MAX_CHARACTERS)
    try:
        return (_TextLoader if as_text else _Loader)(text, source_name, first_line).get_single_data()
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed lines later; the mistake is where it opened.
        unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
        mark = (error.context_mark if unclosed else None) or error.problem_mark
        line, cause = mark.line if mark else 0, ", ".join(filter(None, (error.context, error.problem)))
    except yaml.reader.ReaderError as error:
        line, cause = text.count("\n", 0, error.position), error.reason
    except (ValueError, OverflowError) as error:
        line, cause = 0, str(error)
    raise Problem("personas.yaml_broken", file=source_name, line=line + first_line, cause=cause[:200])
