"""The template's parameters, as SAM's command line and samconfig.toml give them."""

import json
import re
from collections.abc import Mapping, Sequence

from kodama_cli.local.template import read_template

OVERRIDES = "--parameter-overrides"


def named_in(overrides: object) -> dict[str, str]:
    """The three that deploying itself goes by, from a string, a list or a table of overrides."""
    pattern = r"\b(Architecture|Bedrock|TimeZone)(?:=|,ParameterValue=|': )\W*([\w/+-]+)"
    return dict(re.findall(pattern, str(overrides)))


def without_bedrock(overrides: str | list[str] | dict[str, object]) -> str | list[str] | dict[str, object]:
    if isinstance(overrides, dict):
        return {name: value for name, value in overrides.items() if name != "Bedrock"}
    if isinstance(overrides, list):
        return [rest for it in overrides if (rest := str(without_bedrock(it)))]
    return re.sub(r"(^|\s+)(Bedrock=|ParameterKey=Bedrock,)\S+", "", overrides).strip()


def unusual(parameters: Mapping[str, str]) -> dict[str, str]:
    """A saved value is set again by every deploy, so defaults are not saved."""
    known = read_template()["Parameters"]
    return {name: it for name, it in parameters.items() if name in known and it != str(known[name]["Default"])}


def as_overrides(parameters: Mapping[str, object]) -> str:
    return " ".join(f"{name}={json.dumps(str(value), ensure_ascii=False)}" for name, value in parameters.items())


def with_saved(
    for_sam: Sequence[str], saved: str | list[str] | dict[str, object], more: Mapping[str, str]
) -> list[str]:
    """SAM's options, with `more` overrides.

    Overrides on SAM's command line displace all the saved ones, so those go there too. The last value of a name wins.
    """
    options = [part for it in for_sam for part in (it.split("=", 1) if it.startswith(f"{OVERRIDES}=") else [it])]
    if OVERRIDES not in options:
        if not more:
            return options
        options.append(OVERRIDES)
    first = saved if isinstance(saved, list) else [saved if isinstance(saved, str) else as_overrides(saved)]
    at = options.index(OVERRIDES) + 1
    return [*options[:at], *filter(None, [*first, as_overrides(more)]), *options[at:]]
