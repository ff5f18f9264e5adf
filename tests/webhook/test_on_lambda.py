import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from flask import request

from kodama.aws.light import AwsFailure, LightClient
from kodama_cli.standins.server import StandIn
from tests.standins.scripted import Recorded

HANDLER_FOLDER = Path(__file__).parents[2] / "functions" / "webhook"
COLD_START = """
import json, sys
before = set(sys.modules)
from webhook import handler
status = handler(json.load(sys.stdin), None)["statusCode"]
print(json.dumps([status, sorted({name.split(".")[0] for name in set(sys.modules) - before})]))
"""


class Aws(Recorded, StandIn):
    def __init__(self):
        super().__init__()
        self.secrets, self.bodies = {}, []
        self.flask.post("/")(self.answer)

    def answer(self):
        self.bodies.append(request.get_data())
        return {"Parameters": [{"Value": json.dumps(self.secrets)}], "MessageId": "1"}

    def environ(self):
        keys = {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key", "AWS_SESSION_TOKEN": "session"}
        return keys | {"AWS_REGION": "ap-northeast-1", "AWS_ENDPOINT_URL": self.url}


@pytest.fixture
def aws():
    with Aws() as aws:
        yield aws


@pytest.fixture
def sqs(aws, clock):
    return LightClient("sqs", aws.environ(), clock)


@pytest.mark.parametrize(("channel", "allowed"), [("line", set()), ("discord", {"nacl", "_cffi_backend", "_sodium"})])
def test_a_cold_start_loads_only_the_standard_library_and_pynacl(request, aws, channel, allowed):
    standin = request.getfixturevalue(channel)
    aws.secrets, signed = standin.environ(), standin.say(standin.add_user("Aki"), "hello")
    event = {"rawPath": signed.path, "headers": signed.headers, "body": signed.body.decode()}
    environ = os.environ | aws.environ() | {"KODAMA_SECRETS": "/secrets", "KODAMA_QUEUE_URL": f"{aws.url}/queue"}
    command = [sys.executable, "-B", "-c", COLD_START]
    output = subprocess.check_output(command, input=json.dumps(event), env=environ, cwd=HANDLER_FOLDER, text=True)
    status, loaded = json.loads(output)
    assert status == 200
    assert [call.headers["x-amz-target"] for call in aws.calls] == ["AmazonSSM.GetParameters", "AmazonSQS.SendMessage"]
    assert set(loaded) - sys.stdlib_module_names - {"kodama", "webhook"} <= allowed
    assert not {"concurrent", "logging"} & set(loaded)


def test_requests_are_signed_as_botocore_signs_them(aws, sqs):
    sqs.send_message(QueueUrl="queue", MessageBody="日本語")
    sent = aws.calls[0].headers
    names = ("content-type", "x-amz-target", "x-amz-date", "x-amz-security-token")
    same = AWSRequest("POST", f"{aws.url}/", {name: sent[name] for name in names}, aws.bodies[0])
    same.context["timestamp"] = "20260610T030500Z"
    signer = SigV4Auth(Credentials("id", "key", "session"), "sqs", "ap-northeast-1")
    signature = signer.signature(signer.string_to_sign(same, signer.canonical_request(same)), same)
    assert sent["authorization"] == (
        "AWS4-HMAC-SHA256 Credential=id/20260610/ap-northeast-1/sqs/aws4_request, "
        f"SignedHeaders={signer.signed_headers(signer.headers_to_sign(same))}, Signature={signature}"
    )


def test_a_lost_answer_and_a_throttle_are_tried_again(aws, sqs):
    aws.drop_answer("POST /")
    aws.fail("POST /", 400, {"__type": "com.amazonaws.sqs#RequestThrottled"})
    assert sqs.send_message(MessageBody="hi")["MessageId"] == "1"


def test_a_refusal_is_raised_at_once_and_quotes_nothing(aws, sqs):
    aws.fail("POST /", 400, {"__type": "com.amazonaws.sqs#AccessDenied", "message": "private words"})
    with pytest.raises(AwsFailure, match=r"^SendMessage: AccessDenied$"):
        sqs.send_message(MessageBody="private words")
    assert len(aws.calls) == 1
