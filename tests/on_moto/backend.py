import json
import threading
from contextlib import contextmanager, nullcontext
from itertools import count

from botocore.awsrequest import AWSRequest
from moto.core.base_backend import BackendDict
from moto.core.model_instances import reset_model_data
from moto.ssm.models import ssm_backends

from kodama_cli.local.clients import PRESIGN, PRESIGN_POST, AwsCall
from kodama_cli.local.database import Closed
from kodama_cli.local.services import polly
from kodama_cli.local.services.scheduler import check_schedule
from tests.on_moto.clients import ask_moto, client_of
from tests.on_moto.clock import moto_following
from tests.on_moto.queues import MotoQueues
from tests.on_moto.resources import MotoTemplate, create_resources
from tests.on_moto.timers import MotoTimers

# moto isn't thread-safe, and its state is global.
_LOCK = threading.RLock()


@contextmanager
def moto_account(clock):
    """Yields a `backend` for `LocalStack`. The account is emptied afterwards."""
    numbers = count()
    with moto_following(clock):
        try:
            yield lambda _folder, environ, _clock: MotoBackend(environ, clock, next(numbers))
        finally:
            with _LOCK:
                BackendDict.reset()
                reset_model_data()


class MotoBackend:
    together = nullcontext

    def __init__(self, environ, clock, number):
        self.template = MotoTemplate(environ, number)
        self._clock = clock
        self._closed = False
        self._link_expiries = {}
        with self._lock():
            create_resources(self.template, environ, client_of)
            self.poller = MotoQueues(self.template, clock, self._lock)
            self._timers = MotoTimers(self.template, clock, self.poller)

    def client(self, function, service, send):
        """A boto3 client whose calls go by way of the stack's watchers and role check, and then to `call`."""

        def call(operation, params):
            return send(AwsCall(function, service, operation, params))

        def presign(method, **options):
            return call(PRESIGN, {**options["Params"], "ExpiresIn": options["ExpiresIn"]})["Url"]

        client = object.__new__(type(client_of(service)))
        vars(client).update(vars(client_of(service)), _make_api_call=call, generate_presigned_url=presign)
        client.generate_presigned_post = lambda **params: call(PRESIGN_POST, params)
        return client

    def call(self, call):
        ours = {
            PRESIGN: self._presign,
            PRESIGN_POST: lambda params: client_of("s3").generate_presigned_post(**params),
            "SendMessage": self.poller.send_message,
            "ReceiveMessage": self.poller.receive_message,
            "CreateSchedule": self._create_schedule,
            "SynthesizeSpeech": polly.synthesize_speech,  # moto has none.
        }
        with self._lock():
            if call.operation in ours:
                return ours[call.operation](call.params)
            return client_of(call.service)._make_api_call(call.operation, call.params)

    def secrets(self, parameter):
        with self._lock():
            found = ssm_backends[self.template.account][self.template.region].get_parameter(parameter)
            return json.loads(found.decrypt(found.value)) if found else {}

    def follow(self, link):
        if self._clock.now().timestamp() > self._link_expiries.get(link, 0):
            return None
        with self._lock():
            response = ask_moto("s3", AWSRequest("GET", link).prepare())
        return response.content if response.status_code == 200 else None

    def next_due(self):
        with self._lock():
            return self._timers.next_due()

    def fire_due(self):
        with self._lock():
            self._timers.fire_due()

    def close(self):
        with _LOCK:
            self._closed = True

    @contextmanager
    def _lock(self):
        with _LOCK:
            # A thread that outlives its test must not write into the next one's account.
            if self._closed:
                raise Closed
            yield

    def _create_schedule(self, request):
        """moto takes any name, time and role."""
        check_schedule(self.template, request, self._clock.now())
        return client_of("scheduler").create_schedule(**request)

    def _presign(self, request):
        """moto serves a link for ever."""
        where = {name: request[name] for name in ("Bucket", "Key") if name in request}
        method = "get_object" if "Key" in where else "head_bucket"
        link = client_of("s3").generate_presigned_url(method, Params=where, ExpiresIn=request["ExpiresIn"])
        self._link_expiries[link] = self._clock.now().timestamp() + request["ExpiresIn"]
        return {"Url": link}
