"""A deployed stack, found through its CloudFormation outputs and reached with the owner's AWS credentials."""

import json
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from kodama.aws.errors import error_code
from kodama.aws.secrets import Secrets
from kodama.host import Host
from kodama.runtime.wiring import app_on
from kodama.texts import Problem

_REJECTED = {"ExpiredToken", "InvalidClientTokenId", "SignatureDoesNotMatch", "UnrecognizedClientException"}
_UNUSABLE = (
    exceptions.CredentialRetrievalError,
    exceptions.PartialCredentialsError,
    exceptions.ProfileNotFound,
    exceptions.SSOError,
    exceptions.TokenRetrievalError,
)
_CONFIGS = {
    # A job can run for ten minutes, and botocore's retry after a timeout would start it a second time.
    "lambda": Config(read_timeout=900, retries={"total_max_attempts": 1}),
    "s3": Config(signature_version="s3v4", max_pool_connections=32),
}


class DeployedTarget:
    local = None

    def __init__(self, name: str, environ: Mapping[str, str]) -> None:
        self._is_emulated = any(name.startswith("AWS_ENDPOINT_URL") for name in environ)
        self._clients: dict[str, Any] = {}
        self._creating = threading.Lock()
        stack = self._find(name, environ)
        self.outputs: Mapping[str, str] = {one["OutputKey"]: one["OutputValue"] for one in stack.get("Outputs", ())}
        if "ReplyFunction" not in self.outputs:
            raise Problem("local.not_ready", name=name, status=stack["StackStatus"])
        self.app = app_on(Host(self._variables("reply"), self._client))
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

    def _find(self, name: str, environ: Mapping[str, str]) -> dict[str, Any]:
        # SAM and the AWS CLI read AWS_REGION, which boto3 alone doesn't.
        region = environ.get("AWS_REGION") or environ.get("AWS_DEFAULT_REGION") or None
        try:
            self._session = boto3.Session(profile_name=environ.get("AWS_PROFILE") or None, region_name=region)
            return dict(self._client("cloudformation").describe_stacks(StackName=name)["Stacks"][0])
        except exceptions.NoCredentialsError:
            raise Problem("local.no_credentials") from None
        except exceptions.NoRegionError:
            raise Problem("local.no_region") from None
        except _UNUSABLE as error:
            raise Problem("local.bad_credentials", cause=error) from None
        except exceptions.ClientError as error:
            if error_code(error) == "ValidationError":
                raise Problem("local.no_stack", name=name, region=self._session.region_name) from None
            if error_code(error) in _REJECTED:
                raise Problem("local.bad_credentials", cause=error_code(error)) from None
            raise

    def _function(self, function: str) -> str:
        return self.outputs[f"{function.title()}Function"]

    def _variables(self, function: str) -> dict[str, str]:
        configuration = self._client("lambda").get_function_configuration(FunctionName=self._function(function))
        return dict(configuration["Environment"]["Variables"])

    def _client(self, service: str) -> Any:
        with self._creating:
            if service not in self._clients:
                config = _CONFIGS.get(service, Config(max_pool_connections=32))
                if service == "s3" and not self._is_emulated:
                    # The global endpoint redirects a new bucket's presigned addresses, which a browser won't follow.
                    config = config.merge(Config(s3={"addressing_style": "virtual"}))
                self._clients[service] = self._session.client(service, config=config)
            return self._clients[service]
