"""Real boto3 clients whose every request is answered by moto. They open no socket."""

import json
import re
from collections import defaultdict
from copy import copy
from functools import cache

import boto3
from botocore import UNSIGNED, xform_name
from botocore.awsrequest import AWSResponse
from botocore.config import Config
from moto.backends import get_backend
from moto.core import DEFAULT_ACCOUNT_ID, responses
from moto.core.botocore_stubber import MockRawResponse
from moto.core.exceptions import JsonRESTError
from moto.core.request import normalize_request
from moto.dynamodb.models.table import Table
from moto.dynamodb.responses import DynamoHandler

REGION = "us-east-1"
_FREQUENT = {"GetItem", "BatchGetItem", "Query", "PutItem", "UpdateItem", "TransactWriteItems"}

# moto lists a handler's methods again for every request.
responses.method_names_from_class = cache(responses.method_names_from_class)


def _backup_of(table, _):
    """moto copies every item for each action of a transaction. Ours only replace whole items, so they can be shared."""
    backup = copy(table)
    backup.items = defaultdict(dict, {partition: dict(items) for partition, items in table.items.items()})
    return backup


Table.__deepcopy__ = _backup_of


@cache
def client_of(service):
    """Made once for each process, since making one takes longer than most tests."""
    # moto checks no signature. Only its S3 asks that there be one.
    config = Config(retries={"total_max_attempts": 1}, signature_version="s3v4" if service == "s3" else UNSIGNED)
    client = _session().client(service, config=config)
    client.meta.events.register_first("before-send", lambda request, **_: ask_moto(service, request))
    return client


def ask_moto(service, request):
    """Hand an HTTP request to moto's handler. `mock_aws` does the same, but rebuilds its routes for each request."""
    if service == "dynamodb" and (operation := request.headers["X-Amz-Target"].decode().partition(".")[2]) in _FREQUENT:
        return _ask_dynamodb(operation, request)
    address = request.url.partition("?")[0]
    handler = next(handler for pattern, handler in _routes(service) if pattern.match(address))
    received = normalize_request(request)
    status, headers, body = handler(received, received.raw_url, received.headers)
    return AWSResponse(request.url, status, headers, MockRawResponse(body))


def _ask_dynamodb(operation, request):
    """Most requests are these, and moto's generic HTTP layer takes longer over them than its DynamoDB does."""
    handler = DynamoHandler()
    handler.current_account, handler.region, handler.body = DEFAULT_ACCOUNT_ID, REGION, json.loads(request.body)
    try:
        status, body = 200, json.dumps(getattr(handler, xform_name(operation))().result)
    except JsonRESTError as error:
        status, body = error.code, error.description
    return AWSResponse(request.url, status, {}, MockRawResponse(body))


@cache
def _session():
    return boto3.Session("testing", "testing", region_name=REGION)


@cache
def _routes(service):
    backend = get_backend(service)[DEFAULT_ACCOUNT_ID]["aws" if service == "s3" else REGION]
    return [(re.compile(pattern), handler) for pattern, handler in backend.urls.items()]
