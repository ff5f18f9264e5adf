"""A deploy, in order: the checks, the questions, SAM, and setup. Each step can be stopped and taken again."""

import os
import shlex
import sys
import termios
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import click

from kodama.texts import LANGUAGES, Language, Problem, say
from kodama_cli import target
from kodama_cli.deploying import questions, tools
from kodama_cli.deploying.account import SAMS_STACK, Account, Stack
from kodama_cli.deploying.bedrock_permission import has_model, uses_bedrock
from kodama_cli.deploying.parameters import named_in, unusual, with_saved
from kodama_cli.deploying.samconfig import SamConfig
from kodama_cli.deploying.workspace import Workspace, in_cloudshell
from kodama_cli.options import Invocation
from kodama_cli.setup.guide import Guide
from kodama_cli.setup.steps import set_up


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
        """Whether all that was asked for went through."""
        if (saved := self._config.language()) in LANGUAGES and not self._invocation.environ.get("KODAMA_LANGUAGE"):
            self._speak(saved)
        where = self._destination()
        account = Account(where.profile, where.region)
        tools.require_lambdas_python(self._workspace, self._tell)
        if not self._config.path.exists():
            self._first_time(account, where)
        if not account.region:
            raise Problem("deploy.no_region")
        where = replace(where, region=account.region)
        before = account.stack(where.stack)
        self._refuse_anothers(before, where.stack)
        had_bedrock = before is not None and before.parameters.get("Bedrock") == "on"
        self._save_destination(where)
        self._tell("deploy.starting", stack=where.stack, region=where.region, account=account.id)
        if in_cloudshell(os.environ):
            self._tell("deploy.cloudshell_sleeps")
        self._build_and_deploy(account, where)
        if self._is_guided:
            where = _saved(self._config.deploy_options()).or_else(where)
            account.region = where.region
        stack = account.stack(where.stack)
        if not stack or stack.is_empty or account.has_unapplied_changes(where.stack):
            self._tell("deploy.not_applied", stack=where.stack)
            return "--no-execute-changeset" in self._for_sam
        succeeded = self._set_up(where, stack)
        if stack.parameters.get("Bedrock") == "on":
            self._withdraw_unused_bedrock(account, where, was_on=had_bedrock)
        return succeeded

    def _speak(self, language: Language) -> None:
        """The owner's own answer, which setup also takes for LINE's menu."""
        self._invocation.language = self._invocation.environ["KODAMA_LANGUAGE"] = language

    def _save_destination(self, where: Destination) -> None:
        """Or the next plain run would go back to the earlier place, and make a stack there."""
        given, saved = self._given, _saved(self._config.deploy_options())
        if given.or_else(saved) == saved:
            return
        options = {"stack_name": given.stack, "region": given.region, "profile": given.profile}
        self._config.change({name: value for name, value in options.items() if value})
        self._tell("deploy.destination_saved", path=self._config.path)
        earlier = saved.or_else(where)
        if (earlier.stack, earlier.region) != (where.stack, where.region):
            profile = f"AWS_PROFILE={shlex.quote(earlier.profile)} " if earlier.profile else ""
            line = f"{profile}scripts/kodama --stack {earlier.stack} --region {earlier.region} remove"
            self._tell("deploy.earlier_stack_stays", line=line)

    def _destination(self) -> Destination:
        """As SAM would choose: the command line, then samconfig.toml, then the environment."""
        environ = self._invocation.environ
        region = environ.get("AWS_REGION") or environ.get("AWS_DEFAULT_REGION", "")
        usual = Destination("kodama", region, environ.get("AWS_PROFILE", ""))
        return self._given.or_else(_saved(self._config.deploy_options())).or_else(usual)

    def _first_time(self, account: Account, where: Destination) -> None:
        invocation, asks = self._invocation, self._interactive and not self._is_guided
        if asks:
            _drop_keys_pressed_meanwhile()
        if asks and not invocation.environ.get("KODAMA_LANGUAGE"):
            self._speak(questions.ask_language(invocation.language))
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
            computers = target.with_zone(invocation.environ)["KODAMA_TIMEZONE"]
            zone = questions.likely_zone(computers, invocation.language, account.region)
            parameters = {"TimeZone": zone, "Bedrock": "on" if bedrock else "off"}
            parameters |= named_in(self._for_sam)
            self._tell("deploy.zone", zone=parameters["TimeZone"])
        chosen = invocation.language if invocation.environ.get("KODAMA_LANGUAGE") else ""
        self._config.create(where.stack, account.region, where.profile, unusual(parameters), chosen)
        if asks:
            self._tell("deploy.answers_saved", path=self._config.path)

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
        # A stack keeps the parameters that a deploy doesn't name.
        parameters = deployed | named_in(overrides) | named_in(for_sam)
        if (deployed.get("Bedrock"), parameters.get("Bedrock")) == ("on", "off"):
            with self._guide(where) as guide:
                if uses_bedrock(guide.stored()):
                    raise Problem("deploy.bedrock_in_use", stack=where.stack)
        if not self._has_bucket():
            account.clear_the_way(SAMS_STACK, self._waiting)

        self._tell("deploy.building")
        architecture = f"Architecture={parameters.get('Architecture', 'arm64')}"
        options = ["--build-dir", str(workspace.build), "--parameter-overrides", architecture]
        tools.run(workspace, "deploy.build_failed", sam, "build", *self._common(where), *options)

        self._tell("deploy.deploying")
        self._deploy(where, for_sam)

    def _deploy(self, where: Destination, for_sam: Sequence[str]) -> None:
        workspace, saved = self._workspace, self._config.deploy_options()
        options = ["--template-file", str(workspace.build / "template.yaml"), "--stack-name", where.stack]
        # SAM's question takes a stray Enter for a no. The owner's options come later, and can ask for it.
        options += ["--no-confirm-changeset", "--no-fail-on-empty-changeset"]
        options += [] if self._has_bucket() else ["--resolve-s3"]
        options += [] if "capabilities" in saved else ["--capabilities", "CAPABILITY_IAM"]
        if self._interactive:
            _drop_keys_pressed_meanwhile()
        sam = tools.find_sam(workspace, self._tell)
        tools.run(workspace, "deploy.deploy_failed", sam, "deploy", *self._common(where), *options, *for_sam)

    def _common(self, where: Destination) -> list[str]:
        options = ["--config-file", str(self._config.path), "--config-env", self._config.environment]
        return [*options, "--region", where.region, *(["--profile", where.profile] if where.profile else [])]

    def _has_bucket(self) -> bool:
        return "s3_bucket" in self._config.deploy_options() or any(it.startswith("--s3-bucket") for it in self._for_sam)

    def _set_up(self, where: Destination, stack: Stack) -> bool:
        kodama = str(self._workspace.clone / "scripts/kodama")
        line = shlex.join([kodama, "--stack", where.stack, "--region", where.region, "doctor"])
        self._tell("deploy.deployed", stack=where.stack, line=line)
        if self._interactive:
            _drop_keys_pressed_meanwhile()
        with self._guide(where) as guide:
            chose_bedrock = stack.parameters.get("Bedrock") == "on" and not has_model(guide.stored())
            return set_up(guide, provider=self._provider or ("bedrock" if chose_bedrock else ""))

    def _withdraw_unused_bedrock(self, account: Account, where: Destination, *, was_on: bool) -> None:
        """This follows setup, since Bedrock answers until another model is stored."""
        if self._provider == "bedrock" or self._is_guided or "Bedrock" in named_in(self._for_sam):
            return
        with self._guide(where) as guide:
            stored = guide.stored()
        # A permission that is new, or that no model has followed yet, is there for a setup still to come.
        if uses_bedrock(stored) or not (self._provider or (was_on and has_model(stored))):
            return
        self._tell("deploy.withdrawing_bedrock")
        self._config.forget_bedrock()
        overrides = self._config.deploy_options().get("parameter_overrides", "")
        self._deploy(where, with_saved(self._for_sam, overrides, {"Bedrock": "off"}))
        if account.has_unapplied_changes(where.stack):
            raise Problem("deploy.not_applied", stack=where.stack)
        self._tell("deploy.bedrock_withdrawn")

    @contextmanager
    def _guide(self, where: Destination) -> Iterator[Guide]:
        invocation = self._invocation
        settings = {"AWS_REGION": where.region, "AWS_PROFILE": where.profile}
        environ = invocation.environ | {name: value for name, value in settings.items() if value}
        with closing(target.open_target(None, where.stack, environ)) as opened:
            yield Guide(opened, environ, invocation.language, where.stack, self._interactive)

    def _waiting(self, stack: str, status: str) -> None:
        self._tell("deploy.waiting", stack=stack, status=status)

    def _tell(self, key: str, /, **values: object) -> None:
        click.secho(say(self._invocation.language, key, **values), bold=True)


def _saved(options: Mapping[str, Any]) -> Destination:
    return Destination(*(str(options.get(name, "")) for name in ("stack_name", "region", "profile")))


def _drop_keys_pressed_meanwhile() -> None:
    """Those that kept CloudShell awake would otherwise answer the next questions."""
    termios.tcflush(sys.stdin, termios.TCIFLUSH)
