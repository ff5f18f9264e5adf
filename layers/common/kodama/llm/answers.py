"""Parses a model's answer, salvaging what it can when the JSON is broken or cut off."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from kodama.clipping import whole_sentences
from kodama.llm.errors import Unusable
from kodama.llm.prompt import well_formed
from kodama.llm.reasoning import has_reasoning, opens_with_reasoning, without_opening_reasoning, without_reasoning

R = TypeVar("R", bound=BaseModel)
Fields = dict[str, Any]

_MAX_LENGTH = 200_000
_MAX_TRIES = 50
_MAX_DEPTH = 10
_DECODER = json.JSONDecoder(strict=False)
_NOT_JSON = (ValueError, RecursionError)
_BLANKS: tuple[object, ...] = (None, [], "", False, 0)

_NEXT_KEY = re.compile(r'\s*[{,]\s*"(\w+)"\s*:\s*')
_REPLY_OPENS = re.compile(r'["\']?\breply["\']?\s*:\s*"')
# A quote ends the reply only where JSON could go on, since small models leave quotes unescaped.
_REPLY_BODY = re.compile(
    r'(?:\\.|[^"\\]|"(?!\s*+(?:\}|$|,\s*+(?:\}|$|"\w*+"?\s*+$)|,?\s*+"?\w++"?\s*+:)))*+', re.DOTALL
)
_ESCAPE = re.compile(r'(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]')
_LOOKS_LIKE_JSON = re.compile(r"""^(?:\{|\[\s*(?:[\[\]{"]|$)|null$)|\{\s*["']\w+["']?\s*(?::|$)|```json""")


def read_answer(text: str, result: type[R], *, cut_off: bool = False) -> R:
    text = _after_reasoning(text[:_MAX_LENGTH])
    names = list(result.model_fields)
    if names[:1] != ["reply"]:
        return _validated(_spoken(_object_in(text, names)), result)
    written = _reply_in(text, names, cut_off)
    fields = _spoken(written)
    if opens_with_reasoning(written["reply"]) and not fields["reply"]:
        raise Unusable("only reasoning")
    if _REPLY_OPENS.search(fields["reply"]) and _LOOKS_LIKE_JSON.match(_unfenced(fields["reply"])):
        fields["reply"] = _reply_in(fields["reply"], names, cut_off)["reply"]
    return _validated(fields, result, fill=True)


def _after_reasoning(text: str) -> str:
    """Reasoning goes before any JSON is looked for, since it may hold a draft. Whole JSON has none outside it."""
    text = without_opening_reasoning(text.strip().lstrip("\ufeff"))
    with suppress(*_NOT_JSON):
        _DECODER.decode(_unfenced(text))
        return text
    return without_reasoning(text)


def _spoken(value: Any, depth: int = 0) -> Any:
    """Without reasoning in any string. A server that enforces the schema leaves a model nowhere else to think."""
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        return {name: _spoken(inner, depth + 1) for name, inner in value.items()}
    if isinstance(value, list) and depth < _MAX_DEPTH:
        return [_spoken(inner, depth + 1) for inner in value]
    return without_reasoning(value) if isinstance(value, str) and has_reasoning(value) else value


def _object_in(text: str, names: Collection[str]) -> Fields:
    for brace in islice(re.finditer(r'\{\s*"', text), _MAX_TRIES):
        try:
            found: Fields = _DECODER.raw_decode(text, brace.start())[0]
        except _NOT_JSON:
            # Inside a broken answer, an inner object could pass for the whole.
            if (key := _NEXT_KEY.match(text, brace.start())) and key[1] in names:
                break
        else:
            if found.keys() & names:
                return found
    if _unfenced(text) == "{}":
        return {}
    raise Unusable("no whole JSON object")


def _reply_in(text: str, names: list[str], cut_off: bool) -> Fields:
    with suppress(Unusable):
        fields = _object_in(text, ["reply"])
        reply = fields.get("reply")
        if isinstance(reply, list) and all(isinstance(line, str) for line in reply):
            reply = "\n".join(reply)
        if isinstance(reply, str):
            return {**fields, "reply": well_formed(reply)}
    opening = _REPLY_OPENS.search(text)
    fields = _salvaged(text, opening.end()) if opening else {"reply": _prose(text, names, cut_off)}
    if not (reply := well_formed(fields["reply"]).strip()):
        raise Unusable("no reply")
    return {**fields, "reply": reply}


def _salvaged(text: str, start: int) -> Fields:
    """The reply in broken JSON, with the fields after it that are whole. Half an action is never run."""
    body = _REPLY_BODY.match(text, start)
    assert body  # The pattern also matches an empty string.
    closed = text.startswith('"', body.end())
    written = body[0] if closed else re.sub(r"\\u\w{0,3}$", "", body[0])
    reply = _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), written)
    if not closed:
        return {"reply": whole_sentences(reply)}
    fields: Fields = {}
    position = body.end() + 1
    with suppress(*_NOT_JSON):
        while key := _NEXT_KEY.match(text, position):
            value, position = _DECODER.raw_decode(text, key.end())
            if position < len(text) or not isinstance(value, int | float):
                fields[key[1]] = value
    return {**fields, "reply": reply}


def _prose(text: str, names: list[str], cut_off: bool) -> str:
    text = re.sub(r"(?i)^reply\s*[:：]\s*", "", _unfenced(text))
    if text.startswith('"'):
        with suppress(*_NOT_JSON):
            text = _DECODER.decode(text)
    fields = "|".join(map(re.escape, names))
    if data := re.search(rf"""{_LOOKS_LIKE_JSON.pattern}|["'](?:{fields})["']\s*:|\n(?:{fields}):""", text):
        before = text[: data.start()].rstrip("`{ \n")
        # "Here is the JSON:" is no reply.
        return "" if before.endswith((":", "：")) else before
    return whole_sentences(text) if cut_off else text


def _unfenced(text: str) -> str:
    fenced = re.fullmatch(r"```\w*\s((?:(?!```).)*+)(?:```)?", text, re.DOTALL)
    return fenced[1].strip() if fenced else text


def _validated(fields: Fields, result: type[R], *, fill: bool = False) -> R:
    """Drop each broken list item or field. With `fill`, one that has no default becomes empty."""
    fields = {name: value for name, value in fields.items() if name in result.model_fields}
    had_any = bool(fields)
    blanks = {name: list(_BLANKS) for name in result.model_fields if fill and name != "reply"}
    while fields or not had_any:
        try:
            return result.model_validate_json(well_formed(json.dumps(fields, ensure_ascii=False)))
        except ValidationError as error:
            places = [problem["loc"] for problem in error.errors()]
        except RecursionError:
            places = [()]
        if not _drop_invalid(fields, places, blanks):
            break
    raise Unusable("the fields do not fit")


def _drop_invalid(fields: Fields, places: list[tuple[int | str, ...]], blanks: dict[str, list[object]]) -> bool:
    if not places[0]:
        # The error names no single field, so drop the last optional one.
        extras = [name for name in fields if name != "reply" and len(blanks.get(name, ())) == len(_BLANKS)]
        if extras:
            del fields[extras[-1]]
        return bool(extras)
    name = str(places[0][0])
    items = {place[1] for place in places if place[0] == name and len(place) > 1 and isinstance(place[1], int)}
    value = fields.get(name)
    if isinstance(value, list) and items & set(range(len(value))):
        fields[name] = [item for position, item in enumerate(value) if position not in items]
    elif name in fields:
        del fields[name]
    elif blanks.get(name):
        fields[name] = blanks[name].pop(0)
    else:
        return False
    return True
