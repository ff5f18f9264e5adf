"""Checks requests against the platforms' own OpenAPI files, where a copy lies beside the repository."""

import json
import re
from functools import cache
from pathlib import Path

import yaml

SPECS = Path(__file__).parents[3] / "shared" / "specs"
_FILES = {"line": "line-messaging-api.yml", "discord": "discord-openapi.json"}
_PREFIXES = {"line": "/v2/", "discord": "/api/v10/"}


def check_calls(channel, calls):
    if not (SPECS / _FILES[channel]).exists():
        return
    for call in calls:
        if call.path.startswith(_PREFIXES[channel]):
            _check(channel, call.method.lower(), call.path.removeprefix("/api/v10"), json.dumps(call.json))


@cache
def _check(channel, method, path, body):
    from jsonschema import Draft202012Validator

    operations = [item[method] for pattern, item in _paths(channel) if method in item and pattern.fullmatch(path)]
    assert operations, f"{channel} has no {method} {path}"
    schema = operations[0].get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
    if schema and body != "null":
        Draft202012Validator({**schema, "components": _spec(channel)["components"]}).validate(json.loads(body))


@cache
def _paths(channel):
    """Literal paths first, so that `@original` isn't taken for an id."""
    paths = sorted(_spec(channel)["paths"].items(), key=lambda item: item[0].count("{"))
    return [(re.compile(re.sub(r"\{\w+\}", "[^/]+", path)), item) for path, item in paths]


@cache
def _spec(channel):
    text = (SPECS / _FILES[channel]).read_text("utf-8")
    if channel == "discord":
        return json.loads(text)
    spec = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    _spell_out_discriminators(spec["components"]["schemas"])
    return spec


def _spell_out_discriminators(schemas):
    """JSON Schema ignores `discriminator`, and so would check a text message only as a message."""
    for name, base in list(schemas.items()):
        if mapping := base.get("discriminator", {}).get("mapping"):
            field, cases = base["discriminator"]["propertyName"], []
            for value, target in mapping.items():
                variant = schemas[target.rpartition("/")[2]]
                own = [part for part in variant.get("allOf", ()) if "$ref" not in part]
                cases.append(
                    {"if": {"properties": {field: {"const": value}}}, "then": {**variant, "allOf": own or [{}]}}
                )
            schemas[name] = {**base, "allOf": [{"properties": {field: {"enum": list(mapping)}}}, *cases]}
