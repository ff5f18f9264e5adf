"""A result's shape, as a schema in OpenAI's strict subset and as a few lines for the prompt."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from kodama.llm.prompt import Message
from kodama.texts import say

Schema = dict[str, Any]

# Whatever else a field demands, such as a length, is still checked when the answer is read.
_KEPT = ("type", "description", "enum", "pattern", "minimum", "maximum", "minItems", "maxItems")
_FORMATS = ("date-time", "date", "time", "duration", "email", "uuid")
_MAX_DEPTH = 20


@lru_cache(maxsize=64)
def strict_schema(result: type[BaseModel]) -> Schema:
    schema = result.model_json_schema()
    return _strict(schema, schema.get("$defs", {}), 0)


def with_shape(messages: Sequence[Message], result: type[BaseModel]) -> list[Message]:
    """Some providers ignore a schema, so the first system message, which never changes, describes it too."""
    first, *rest = messages if messages and messages[0].role == "system" else (Message("system", ""), *messages)
    schema = strict_schema(result)
    # An instruction in another language would pull a small model's answer into that language.
    instruction = say("ja" if re.search("[ぁ-ん]", first.text) else "en", "llm.answer_shape")
    shape = "\n".join((instruction, _outline(schema), *dict.fromkeys(_notes(schema))))
    return [replace(first, text=f"{first.text}\n\n{shape}".lstrip()), *rest]


def _strict(node: Schema, definitions: Schema, depth: int) -> Schema:
    if depth > _MAX_DEPTH:
        raise TypeError("a result cannot contain itself")
    if "$ref" in node:
        node = {**definitions[node["$ref"].rpartition("/")[2]], **node}
    strict = {keyword: node[keyword] for keyword in _KEPT if keyword in node}
    if node.get("format") in _FORMATS:
        strict["format"] = node["format"]
    if "const" in node:
        strict["enum"] = [node["const"]]
    if choices := node.get("anyOf") or node.get("oneOf"):
        strict["anyOf"] = [_strict(choice, definitions, depth + 1) for choice in choices]
    elif node.get("type") == "array" and "items" in node:
        strict["items"] = _strict(node["items"], definitions, depth + 1)
    elif "properties" in node:
        fields = {name: _strict(field, definitions, depth + 1) for name, field in node["properties"].items()}
        strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    elif node.get("type") in ("object", "array", None):
        raise TypeError("a result cannot hold a dict, a fixed tuple or Any")
    return strict


def _outline(node: Schema) -> str:
    if "anyOf" in node:
        return " | ".join(map(_outline, node["anyOf"]))
    if "enum" in node:
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in node["enum"])
    if "properties" in node:
        return "{" + ", ".join(f'"{name}": {_outline(field)}' for name, field in node["properties"].items()) + "}"
    return f"[{_outline(node['items'])}]" if "items" in node else str(node.get("format", node["type"]))


def _notes(node: Schema) -> Iterator[str]:
    for name, field in node.get("properties", {}).items():
        if "description" in field:
            yield f"- {name}: {' '.join(field['description'].split())}"
        yield from _notes(field)
    for inner in (*node.get("anyOf", ()), *([node["items"]] if "items" in node else ())):
        yield from _notes(inner)
