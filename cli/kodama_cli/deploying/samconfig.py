"""samconfig.toml. It serves a plain `sam deploy` too, and whatever the owner has written in it is kept."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from kodama.texts import Problem
from kodama_cli.deploying.parameters import as_overrides, without_bedrock
from kodama_cli.deploying.workspace import in_cloudshell
from kodama_cli.local.template import ROOT

USUAL_PATH = ROOT / "samconfig.toml"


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

    def settings_for(self, stack: str, environ: Mapping[str, str]) -> dict[str, str]:
        """What deploying saved for this stack, as the variables that the environment leaves open."""
        saved = self.deploy_options()
        if saved.get("stack_name") != stack:
            return {}
        regions = set(filter(None, map(environ.get, ("AWS_REGION", "AWS_DEFAULT_REGION"))))
        # CloudShell sets both to its own region, so there only a difference between them is the owner's doing.
        names_region = len(regions) > (1 if in_cloudshell(environ) else 0)
        names_sign_in = any(map(environ.get, ("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_ACCESS_KEY_ID")))
        settings = {
            "AWS_REGION": "" if names_region else saved.get("region"),
            "AWS_PROFILE": "" if names_sign_in else saved.get("profile"),
            "KODAMA_LANGUAGE": "" if environ.get("KODAMA_LANGUAGE") else self.language(),
        }
        return {name: str(value) for name, value in settings.items() if value}

    def change(self, options: Mapping[str, object]) -> None:
        document = tomlkit.parse(self.path.read_text("utf-8"))
        table: Any = document
        for name in (self.environment, "deploy", "parameters"):
            if name not in table:
                table[name] = tomlkit.table(is_super_table=name != "parameters")
            table = table[name]
        table.update(options)
        self._write(tomlkit.dumps(document))

    def forget_bedrock(self) -> None:
        overrides = self.deploy_options().get("parameter_overrides", "")
        if (rest := without_bedrock(overrides)) != overrides:
            self.change({"parameter_overrides": rest})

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
        self._write("\n".join(lines))

    def _write(self, text: str) -> None:
        # Half a file would be taken for the owner's own.
        draft = self.path.with_suffix(".part")
        draft.write_text(text, "utf-8")
        draft.replace(self.path)

    def _read(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.path.read_text("utf-8")) if self.path.exists() else {}
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise Problem("deploy.bad_config", path=self.path, cause=error) from None


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
