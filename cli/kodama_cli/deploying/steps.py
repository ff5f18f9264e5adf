"""A deploy, in order: the checks, the questions, SAM, and setup. Each step can be stopped and taken again."""

import os
import shlex
import sys
import termios
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import click

from kodama.texts import LANGUAGES, Problem, say
from kodama_cli.deploying import questions, tools
from kodama_cli.deploying.account import SAMS_STACK, Account, Stack
from kodama_cli.deploying.parameters import named_in, unusual, with_saved
from kodama_cli.deploying.samconfig import SamConfig
from kodama_cli.deploying.workspace import Workspace, in_cloudshell
from kodama_cli.options import Invocation
from kodama_cli.setup.guide import Guide
from kodama_cli.setup.steps import set_up
from kodama_cli.target import with_zone


@dataclass(frozen=True)
class Destination:
    """Empty parts are not known yet."""

    stack: str = ""
    region: str = ""
    profile: str = ""

    def or_else(self, other: "Destination") -> "Destination":
        return Destination(self.stack or other.stack, self.region or other.region, self.profile or other.profile)


class Deployment:
    def __init__(
        self,
        invocation: Invocation,
        workspace: Workspace,
        config: SamConfig,
        given: Destination,
        for_sam: Sequence[str],
        *,
        provider: str,
        interactive: bool,
    ) -> None:
        self._invocation, self._workspace, self._config = invocation, workspace, config
        self._given, self._for_sam, self._provider = given, for_sam, provider
        self._interactive = interactive
        self._is_guided = not {"--guided", "-g"}.isdisjoint(for_sam)

    def run(self) -> bool:
        """Whether setup, which comes last, went through. SAM that was told not to deploy leaves nothing to set up."""
        if (saved := self._config.language()) in LANGUAGES and not self._invocation.environ.get("KODAMA_LANGUAGE"):
            self._invocation.language = saved
        where = self._destination()
        account = Account(where.profile, where.region)
        tools.require_lambdas_python(self._workspace, self._tell)
        if not self._config.path.exists():
            self._first_time(account, where)
        if not account.region:
            raise Problem("deploy.no_region")
        where = replace(where, region=account.region)
        self._refuse_anothers(account.stack(where.stack), where.stack)
        self._tell("deploy.starting", stack=where.stack, region=where.region, account=account.id)
        if in_cloudshell(os.environ):
            self._tell("deploy.cloudshell_sleeps")
        self._build_and_deploy(account, where)
        if self._is_guided:
            where = _saved(self._config.deploy_options()).or_else(where)
            account.region = where.region
        stack = account.stack(where.stack)
        return not stack or stack.is_empty or self._set_up(where, stack)

    def _destination(self) -> Destination:
        """As SAM would choose: the command line, then samconfig.toml, then the environment."""
        environ = self._invocation.environ
        region = environ.get("AWS_REGION") or environ.get("AWS_DEFAULT_REGION", "")
        usual = Destination("kodama", region, environ.get("AWS_PROFILE", ""))
        return self._given.or_else(_saved(self._config.deploy_options())).or_else(usual)

    def _first_time(self, account: Account, where: Destination) -> None:
        invocation, asks = self._invocation, self._interactive and not self._is_guided
        if asks and not invocation.environ.get("KODAMA_LANGUAGE"):
            invocation.language = questions.ask_language(invocation.language)
        if asks and not self._given.region:
            account.region = questions.ask_region(invocation.language, account.region, account.regions())
        elif self._is_guided:
            account.region = account.region or questions.TOKYO
        if not account.region:
            raise Problem("deploy.no_region")
        stack = account.stack(where.stack)
        self._refuse_anothers(stack, where.stack)
        if stack and not stack.is_empty:
            # The clone is new and the stack is not: CloudShell deletes a home that has gone unused.
            self._tell("deploy.found_stack", stack=where.stack)
            parameters = stack.parameters
        else:
            bedrock = self._provider == "bedrock"
            if asks and not self._provider:
                bedrock = questions.wants_bedrock(invocation.language)
            computers = with_zone(invocation.environ)["KODAMA_TIMEZONE"]
            zone = questions.likely_zone(computers, invocation.language, account.region)
            parameters = {"TimeZone": zone, "Bedrock": "on" if bedrock else "off"}
            parameters |= named_in(self._for_sam)
            self._tell("deploy.zone", zone=parameters["TimeZone"])
        self._config.create(where.stack, account.region, where.profile, unusual(parameters), invocation.language)

    def _refuse_anothers(self, stack: Stack | None, name: str) -> None:
        """Deploying over a stack deletes whatever our template lacks."""
        if stack and stack.status != "REVIEW_IN_PROGRESS" and not stack.description.startswith("Kodama"):
            raise Problem("deploy.not_kodama", stack=name)

    def _build_and_deploy(self, account: Account, where: Destination) -> None:
        workspace, saved = self._workspace, self._config.deploy_options()
        overrides = saved.get("parameter_overrides", "")
        if self._provider == "bedrock" and named_in(overrides).get("Bedrock") == "off":
            # The next deploy would take the permission away again.
            raise Problem("deploy.bedrock_saved_off", path=self._config.path)

        sam = tools.find_sam(workspace, self._tell)
        stack = account.clear_the_way(where.stack, self._waiting)
        deployed = stack.parameters if stack else {}
        more = {"Bedrock": "on"} if self._provider == "bedrock" else {}
        if self._is_guided:
            # SAM's questions would otherwise offer the template's defaults, and Enter would undo a setting.
            more = {name: it for name, it in unusual(deployed).items() if name not in str(overrides)} | more
        for_sam = with_saved(self._for_sam, overrides, more)
        has_bucket = "s3_bucket" in saved or any(it.startswith("--s3-bucket") for it in for_sam)
        if not has_bucket:
            account.clear_the_way(SAMS_STACK, self._waiting)
        common = ["--config-file", str(self._config.path), "--config-env", self._config.environment]
        common += ["--region", where.region, *(["--profile", where.profile] if where.profile else [])]

        self._tell("deploy.building")
        # A stack keeps the parameters that a deploy doesn't name.
        parameters = deployed | named_in(overrides) | named_in(for_sam)
        architecture = f"Architecture={parameters.get('Architecture', 'arm64')}"
        options = ["--build-dir", str(workspace.build), "--parameter-overrides", architecture]
        tools.run(workspace, "deploy.build_failed", sam, "build", *common, *options)

        self._tell("deploy.deploying")
        options = ["--template-file", str(workspace.build / "template.yaml"), "--stack-name", where.stack]
        options += ["--no-fail-on-empty-changeset", *([] if has_bucket else ["--resolve-s3"])]
        options += [] if "capabilities" in saved else ["--capabilities", "CAPABILITY_IAM"]
        tools.run(workspace, "deploy.deploy_failed", sam, "deploy", *common, *options, *for_sam)

    def _set_up(self, where: Destination, stack: Stack) -> bool:
        invocation = self._invocation
        settings = {"AWS_REGION": where.region, "AWS_PROFILE": where.profile, "KODAMA_LANGUAGE": invocation.language}
        settings = {name: value for name, value in settings.items() if value}
        exports = " ".join(f"{name}={shlex.quote(value)}" for name, value in settings.items())
        scripts = shlex.quote(str(self._workspace.clone / "scripts"))
        self._tell("deploy.deployed", stack=where.stack, line=f'export PATH={scripts}:"$PATH" {exports}')
        invocation.stack = where.stack
        invocation.environ |= {name: value for name, value in settings.items() if name.startswith("AWS_")}
        guide = Guide(invocation.target, invocation.environ, invocation.language, where.stack, self._interactive)
        if self._interactive:
            _drop_keys_pressed_meanwhile()
        has_model = not guide.stored().keys().isdisjoint(("OPENAI_API_KEY", "OPENAI_BASE_URL", "KODAMA_CHAT_MODEL"))
        chose_bedrock = stack.parameters.get("Bedrock") == "on" and not has_model
        return set_up(guide, provider=self._provider or ("bedrock" if chose_bedrock else ""))

    def _waiting(self, stack: str, status: str) -> None:
        self._tell("deploy.waiting", stack=stack, status=status)

    def _tell(self, key: str, /, **values: object) -> None:
        click.secho(say(self._invocation.language, key, **values), bold=True)


def _saved(options: Mapping[str, Any]) -> Destination:
    return Destination(*(str(options.get(name, "")) for name in ("stack_name", "region", "profile")))


def _drop_keys_pressed_meanwhile() -> None:
    """Those that kept CloudShell awake would otherwise answer setup's questions."""
    termios.tcflush(sys.stdin, termios.TCIFLUSH)
