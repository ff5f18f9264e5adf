"""A deployed stack, found through its CloudFormation outputs and reached with the owner's AWS credentials."""

import json
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from kodama.aws.secrets import Secrets
from kodama.host import Host
from kodama.runtime.wiring import app_on
from kodama.texts import Problem
from kodama_cli.aws_account import AwsAccount


class DeployedTarget:
    local = None

    def __init__(self, name: str, environ: Mapping[str, str]) -> None:
        account = AwsAccount(environ)
        self._client = account.client
        if (stack := account.stack(name)) is None:
            raise Problem("local.no_stack", name=name, region=account.region)
        self.outputs: Mapping[str, str] = {one["OutputKey"]: one["OutputValue"] for one in stack.get("Outputs", ())}
        if "ReplyFunction" not in self.outputs:
            raise Problem("local.not_ready", name=name, status=stack["StackStatus"])
        # Requests to Bedrock are signed outside these clients, and must be by the same profile.
        variables = self._variables("reply") | (
            {"AWS_PROFILE": profile} if (profile := environ.get("AWS_PROFILE", "")) else {}
        )
        self.app = app_on(Host(variables, self._client))
        parameter = self._variables("webhook")["KODAMA_SECRETS"]
        self.webhook_secrets = Secrets(self._client("ssm"), parameter, self.app.host.clock)

    def drain(self) -> None:
        pass

    def working(self) -> AbstractContextManager[None]:
        return nullcontext()

    def invoke(self, function: str, event: Any) -> Any:
        answer = self._client("lambda").invoke(FunctionName=self._function(function), Payload=json.dumps(event))
        result = json.load(answer["Payload"])
        if "FunctionError" in answer:
            error = result.get("errorType", answer["FunctionError"])
            raise Problem("local.job_failed", function=function, error=error, log=self.outputs["LogGroup"])
        return result

    def close(self) -> None:
        self.app.host.executor.shutdown(wait=False, cancel_futures=True)

    def _function(self, function: str) -> str:
        return self.outputs[f"{function.title()}Function"]

    def _variables(self, function: str) -> dict[str, str]:
        configuration = self._client("lambda").get_function_configuration(FunctionName=self._function(function))
        return dict(configuration["Environment"]["Variables"])
