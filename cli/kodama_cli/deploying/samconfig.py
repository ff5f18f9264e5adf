"""samconfig.toml. It is written once, for a plain `sam deploy` too, and is the owner's from then on."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kodama.texts import Problem
from kodama_cli.deploying.parameters import as_overrides


@dataclass(frozen=True)
class SamConfig:
    path: Path
    environment: str = "default"

    def deploy_options(self) -> dict[str, Any]:
        commands = self._read().get(self.environment, {})
        shared, own = (commands.get(name, {}).get("parameters", {}) for name in ("global", "deploy"))
        return {**shared, **own}

    def language(self) -> str:
        return str(self._read().get("kodama", {}).get("language", ""))

    def create(self, stack: str, region: str, profile: str, parameters: Mapping[str, str], language: str) -> None:
        options = {
            "stack_name": stack,
            "region": region,
            "profile": profile,
            "resolve_s3": True,
            "s3_prefix": stack,
            "capabilities": "CAPABILITY_IAM",
            "parameter_overrides": as_overrides(parameters),
        }
        lines = [
            "version = 0.1",
            f"\n[{self.environment}.deploy.parameters]",
            *(f"{name} = {_quoted(value)}" for name, value in options.items() if value),
            "\n[kodama]",
            f"language = {_quoted(language)}\n",
        ]
        # Half a file would be taken for the owner's own.
        draft = self.path.with_suffix(".part")
        draft.write_text("\n".join(lines), "utf-8")
        draft.replace(self.path)

    def _read(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.path.read_text("utf-8")) if self.path.exists() else {}
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise Problem("deploy.bad_config", path=self.path, cause=error) from None


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
