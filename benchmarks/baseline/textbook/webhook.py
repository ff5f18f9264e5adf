"""The webhook as each library's own guide would have it: fetch the secret, verify, enqueue, acknowledge."""

import json
import os
from functools import cache

import boto3
from aws_lambda_powertools.event_handler import APIGatewayHttpResolver
from aws_lambda_powertools.event_handler.exceptions import UnauthorizedError
from linebot.v3 import WebhookParser
from linebot.v3.exceptions import InvalidSignatureError
from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey

app = APIGatewayHttpResolver()
ssm = boto3.client("ssm")
sqs = boto3.client("sqs")


@cache
def secrets():
    return json.loads(ssm.get_parameter(Name=os.environ["KODAMA_SECRETS"], WithDecryption=True)["Parameter"]["Value"])


def enqueue(body, group, event_id):
    queue = os.environ["KODAMA_QUEUE_URL"]
    sqs.send_message(QueueUrl=queue, MessageBody=body, MessageGroupId=group, MessageDeduplicationId=event_id)


@app.post("/line")
def line():
    request = app.current_event
    try:
        events = WebhookParser(secrets()["LINE_CHANNEL_SECRET"]).parse(
            request.body, request.headers["x-line-signature"]
        )
    except InvalidSignatureError:
        raise UnauthorizedError("bad signature") from None
    for event in events:
        enqueue(event.to_json(), event.source.user_id, event.webhook_event_id)
    return {}


@app.post("/discord")
def discord():
    request = app.current_event
    signed = (request.headers["x-signature-timestamp"] + request.body).encode()
    try:
        key = VerifyKey(bytes.fromhex(secrets()["DISCORD_PUBLIC_KEY"]))
        key.verify(signed, bytes.fromhex(request.headers["x-signature-ed25519"]))
    except BadSignatureError:
        raise UnauthorizedError("bad signature") from None
    interaction = request.json_body
    enqueue(request.body, interaction["channel_id"], interaction["id"])
    return {"type": 5}


def handler(event, context):
    return app.resolve(event, context)
