"""Every AWS call passes through here, to be watched and checked against its caller's role."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from botocore.exceptions import ClientError

from kodama_cli.local.backend import Backend
from kodama_cli.local.clients import PRESIGN, PRESIGN_POST, Answer, AwsCall, Request, ServiceError
from kodama_cli.local.permissions import Need, needs

Watcher = Callable[[AwsCall], AbstractContextManager[None]]
# A link or a form works only if its signer may do this.
_SIGNED_FOR = {PRESIGN: "GetObject", PRESIGN_POST: "PutObject"}


class Cloud:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.watchers: list[Watcher] = []
        self.denials: list[tuple[str, Need]] = []

    def send(self, call: AwsCall) -> Answer:
        with ExitStack() as watching:
            # Signing a link makes no request, so watchers don't see it.
            for watcher in tuple(self.watchers) if call.operation not in _SIGNED_FOR else ():
                watching.enter_context(watcher(call))
            try:
                self._authorize(call)
                return self.backend.call(call)
            except (ServiceError, ClientError) as error:
                response = ServiceError("AccessDenied", status=403).response if self._hides(call) else error.response
                raise ClientError(response, call.operation) from None
        raise RuntimeError("a watcher swallowed an error")

    @contextmanager
    def together(self) -> Iterator[None]:
        """One commit for this thread's calls. A watcher may stop a caller between any two, so then each has its own."""
        try:
            with nullcontext() if self.watchers else self.backend.together():
                yield
        except ServiceError as error:
            raise ClientError(error.response, "BatchWriteItem") from None

    def allows(self, function: str, service: str, operation: str, params: Request) -> bool:
        """The role's check alone, for a call that goes to a real service."""
        try:
            self._authorize(AwsCall(function, service, operation, params))
        except ServiceError:
            return False
        return True

    def _authorize(self, call: AwsCall) -> None:
        if call.operation == PRESIGN and "Key" not in call.params:  # Signed only to learn the bucket's address.
            return
        operation = _SIGNED_FOR.get(call.operation, call.operation)
        for need in needs(call.service, operation, call.params, self.backend.template.where) if call.function else ():
            if not self._allows(call.function, need):
                self.denials.append((call.function, need))
                code = "AccessDenied" if call.service in ("s3", "sqs") else "AccessDeniedException"
                raise ServiceError(code, f"{call.function} may not {need.action} on {need.resource}", status=403)

    def _hides(self, call: AwsCall) -> bool:
        """S3 reports a missing object as AccessDenied to a caller that may not list the bucket."""
        listing = Need("s3:ListBucket", f"arn:aws:s3:::{call.params.get('Bucket')}")
        return bool(call.function) and call.operation == "GetObject" and not self._allows(call.function, listing)

    def _allows(self, function: str, need: Need) -> bool:
        return self.backend.template.functions[function].role.allows(need)
