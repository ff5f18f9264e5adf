"""Amazon Bedrock, called with AWS credentials instead of a key: signing for chat, and Titan's embeddings."""

import json
from collections.abc import Sequence
from concurrent.futures import wait
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from kodama.app import App
from kodama.llm.config import BEDROCK_PATH, Endpoint
from kodama.llm.errors import THROTTLED, ModelBusy, ModelError, ModelRejected, failure_of

if TYPE_CHECKING:
    from openai._provider import _Provider

_AT_ONCE = 4
_PAUSE_WHEN_THROTTLED = 2


def signer(endpoint: Endpoint) -> "_Provider":
    """The openai SDK's `provider`. Without `api_key=None`, a bearer token in the environment would replace the role."""
    from openai.providers import bedrock

    profile = endpoint.aws_profile or None
    return bedrock(endpoint="runtime", region=endpoint.aws_region, base_url=endpoint.url, profile=profile, api_key=None)


def check_role(app: App, model: str) -> None:
    if not app.host.allows("bedrock-runtime", "InvokeModel", {"modelId": model}):
        raise ModelRejected("permission")


def embed(app: App, endpoint: Endpoint, model: str, texts: Sequence[str], size: int | None, timeout: float) -> object:
    """An answer in OpenAI's form. Titan takes one text a request, so a few are sent side by side."""
    check_role(app, model)
    client = app.host.keep(("bedrock", endpoint), lambda: _client(endpoint))
    deadline = app.now() + timedelta(seconds=timeout)
    options = {"dimensions": size, "normalize": True} if size else {}
    answers: list[dict[str, Any]] = []
    for start in range(0, len(texts), _AT_ONCE):
        bodies = [{"inputText": text, **options} for text in texts[start : start + _AT_ONCE]]
        calls = [app.start(_invoke_patiently, app, client, model, body, deadline) for body in bodies]
        if wait(calls, max(0, (deadline - app.now()).total_seconds())).not_done:
            raise ModelBusy("timeout", billed=True)
        try:
            answers += [call.result() for call in calls]
        except ModelBusy as busy:
            busy.billed |= bool(answers) or not all(call.exception() for call in calls)
            raise
    tokens = sum(answer.get("inputTextTokenCount", 0) for answer in answers)
    return {"data": answers, "usage": {"prompt_tokens": tokens}}


def _client(endpoint: Endpoint) -> Any:
    import boto3
    from botocore.config import Config

    session = boto3.Session(region_name=endpoint.aws_region, profile_name=endpoint.aws_profile or None)
    config = Config(connect_timeout=2, read_timeout=8, retries={"total_max_attempts": 1}, signature_version="v4")
    return session.client("bedrock-runtime", endpoint_url=endpoint.url.removesuffix(BEDROCK_PATH), config=config)


def _invoke_patiently(app: App, client: Any, model: str, body: dict[str, Any], deadline: datetime) -> dict[str, Any]:
    """Titan is limited by requests a minute, which any import reaches. Waiting keeps the vectors made so far."""
    while True:
        try:
            return _invoke(client, model, body)
        except ModelBusy as busy:
            if busy.args != (THROTTLED,) or (deadline - app.now()).total_seconds() < 2 * _PAUSE_WHEN_THROTTLED:
                raise
        app.host.clock.sleep(_PAUSE_WHEN_THROTTLED)


def _invoke(client: Any, model: str, body: dict[str, Any]) -> dict[str, Any]:
    from botocore import exceptions

    failure: ModelError
    try:
        return dict(json.load(client.invoke_model(modelId=model, body=json.dumps(body))["body"]))
    except exceptions.ClientError as error:
        failure = failure_of(error.response["ResponseMetadata"]["HTTPStatusCode"], str(error).lower())
    except exceptions.NoCredentialsError:
        failure = ModelRejected("permission")
    except (exceptions.BotoCoreError, ValueError) as error:
        failure = ModelBusy(type(error).__name__, billed=not isinstance(error, exceptions.ConnectionError))
    raise failure
