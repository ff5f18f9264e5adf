"""The owner's AWS account, reached with their credentials in one region."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from kodama.aws.errors import error_code
from kodama.texts import Problem

_REJECTED = {"ExpiredToken", "InvalidClientTokenId", "SignatureDoesNotMatch", "UnrecognizedClientException"}
_UNUSABLE = (
    exceptions.CredentialRetrievalError,
    exceptions.LoginError,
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


class AwsAccount:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._is_emulated = any(name.startswith("AWS_ENDPOINT_URL") for name in environ)
        self._clients: dict[str, Any] = {}
        self._creating = threading.Lock()
        # SAM and the AWS CLI read AWS_REGION, which boto3 alone doesn't.
        region = environ.get("AWS_REGION") or environ.get("AWS_DEFAULT_REGION") or None
        with _signing_in():
            self._session = boto3.Session(profile_name=environ.get("AWS_PROFILE") or None, region_name=region)

    @property
    def region(self) -> str:
        return str(self._session.region_name)

    def stack(self, name: str) -> dict[str, Any] | None:
        """CloudFormation's description of it. Ask this first: it names what is wrong with the sign-in."""
        try:
            with _signing_in():
                return dict(self.client("cloudformation").describe_stacks(StackName=name)["Stacks"][0])
        except exceptions.ClientError as error:
            if error_code(error) == "ValidationError":
                return None
            raise

    def client(self, service: str) -> Any:
        with self._creating:
            if service not in self._clients:
                config = _CONFIGS.get(service, Config(max_pool_connections=32))
                if service == "s3" and not self._is_emulated:
                    # The global endpoint redirects a new bucket's presigned addresses, which a browser won't follow.
                    config = config.merge(Config(s3={"addressing_style": "virtual"}))
                self._clients[service] = self._session.client(service, config=config)
            return self._clients[service]


@contextmanager
def _signing_in() -> Iterator[None]:
    try:
        yield
    except exceptions.NoCredentialsError:
        raise Problem("local.no_credentials") from None
    except exceptions.NoRegionError:
        raise Problem("local.no_region") from None
    except _UNUSABLE as error:
        raise Problem("local.bad_credentials", cause=error) from None
    except exceptions.ClientError as error:
        if error_code(error) in _REJECTED:
            raise Problem("local.bad_credentials", cause=error_code(error)) from None
        raise
