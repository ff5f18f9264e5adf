"""The imports that a reply function usually starts with, and nothing else."""

import boto3  # noqa: F401
import linebot.v3.messaging  # noqa: F401
import openai  # noqa: F401


def handler(event, context):
    return {}
