"""Clients with boto3's methods, checks and errors, but no endpoint, credentials or socket: they can't reach AWS."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from botocore import xform_name
from botocore.exceptions import ParamValidationError
from botocore.loaders import Loader
from botocore.model import ServiceModel
from botocore.paginate import Paginator
from botocore.validate import ParamValidator

from kodama_cli.local.plain_items import is_plain

Request = Mapping[str, Any]
Answer = dict[str, Any]

PRESIGN = "GeneratePresignedUrl"
PRESIGN_POST = "GeneratePresignedPost"
_LOADER = Loader()


@dataclass(frozen=True)
class AwsCall:
    function: str
    """Empty for the owner's own calls."""
    service: str
    operation: str
    """As AWS spells it: `PutItem`."""
    params: Request = field(repr=False)


class ServiceError(Exception):
    """A service's error response. `Cloud.send` turns it into botocore's ClientError."""

    def __init__(self, code: str, message: str = "", *, status: int = 400, **details: Any) -> None:
        super().__init__(code)
        error = {"Code": code, "Message": message}
        self.response = {"Error": error, "ResponseMetadata": {"HTTPStatusCode": status}, **details}


class _Validator(ParamValidator):  # type: ignore[misc]
    """botocore's own checks, less those of plain items."""

    def _validate(self, param: Any, shape: Any, errors: Any, name: str) -> None:
        match shape.name, param:
            case ("WriteRequest", {"PutRequest": {"Item": item, **more}, **others}) if not (more or others):
                is_fine = is_plain(item)
            case _:
                is_fine = shape.name == "Key" and is_plain(param)
        if not is_fine:
            super()._validate(param, shape, errors, name)


class LocalClient:
    def __init__(self, function: str, service: str, send: Callable[[AwsCall], Answer]) -> None:
        self._function = function
        self._service = service
        self._send = send

    def __getattr__(self, method: str) -> Callable[..., Answer]:
        if method not in _operations(self._service):
            raise AttributeError(method)
        return lambda **params: self._call(_operations(self._service)[method], params)

    def get_paginator(self, method: str) -> Any:
        operation = _operations(self._service)[method]
        paging = _LOADER.load_service_model(self._service, "paginators-1")["pagination"][operation]
        return Paginator(getattr(self, method), paging, _model(self._service).operation_model(operation))

    def generate_presigned_url(self, method: str, **options: Any) -> str:
        params = {**options["Params"], "ExpiresIn": options["ExpiresIn"]}
        return str(self._send(AwsCall(self._function, self._service, PRESIGN, params))["Url"])

    def generate_presigned_post(self, **params: Any) -> Answer:
        return self._send(AwsCall(self._function, self._service, PRESIGN_POST, params))

    def _call(self, operation: str, params: Request) -> Answer:
        report = _Validator().validate(params, _model(self._service).operation_model(operation).input_shape)
        if report.has_errors():
            raise ParamValidationError(report=report.generate_report())
        return self._send(AwsCall(self._function, self._service, operation, params))


def require_supported(request: Request, *known: str) -> None:
    """Fail loudly on an option that would otherwise be ignored here and honoured on AWS."""
    if unknown := request.keys() - known:
        raise NotImplementedError(f"the local stack doesn't support {sorted(unknown)}")


@cache
def _model(service: str) -> Any:
    return ServiceModel(_LOADER.load_service_model(service, "service-2"), service)


@cache
def _operations(service: str) -> dict[str, str]:
    return {xform_name(name): name for name in _model(service).operation_names}
