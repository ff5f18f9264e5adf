"""The template's resources on a moto server, as the stack named home."""

import io
from contextlib import contextmanager
from zipfile import ZipFile

import boto3

from kodama.host import Host, running_on
from kodama.webhook.routes import serve
from kodama_cli.local import gateway
from tests.deploy.test_deployed_target import ControlPlane


@contextmanager
def deployed_as_home(template, monkeypatch):
    """Deploys the stack, and gives the way to its webhook."""
    host = Host(deploy(template)["webhook"], boto3.client)

    def to_webhook(method, path, headers, body):
        event = gateway.to_event(gateway.find_route(template, method, path), path, headers, body, host.clock.now())
        with running_on(host):
            return gateway.to_response(serve(event))

    # moto's CloudFormation would import every service that it has.
    with ControlPlane() as cloudformation:
        cloudformation.stacks["home"] = template.outputs
        monkeypatch.setenv("AWS_ENDPOINT_URL_CLOUDFORMATION", cloudformation.url)
        yield to_webhook


def deploy(template):
    [(table, layout)] = template.resources("AWS::DynamoDB::Table").items()
    keys = {name: layout[name] for name in ("BillingMode", "AttributeDefinitions", "KeySchema")}
    boto3.client("dynamodb").create_table(TableName=table, **keys)
    s3, sqs, functions = (boto3.client(service) for service in ("s3", "sqs", "lambda"))
    region = s3.meta.region_name
    where = {} if region == "us-east-1" else {"CreateBucketConfiguration": {"LocationConstraint": region}}
    s3.create_bucket(Bucket="bucket", **where)
    s3.put_bucket_versioning(Bucket="bucket", VersioningConfiguration={"Status": "Enabled"})
    boto3.client("scheduler").create_schedule_group(Name="schedules")
    queues = {
        f"KODAMA_{name}_URL": sqs.create_queue(QueueName=f"{name}.fifo", Attributes={"FifoQueue": "true"})["QueueUrl"]
        for name in ("QUEUE", "DEAD_LETTER")
    }
    role = boto3.client("iam").create_role(RoleName="role", AssumeRolePolicyDocument="{}")["Role"]["Arn"]
    ZipFile(code := io.BytesIO(), "w").close()
    variables = {name: {**f.variables, **queues, "KODAMA_STACK": "home"} for name, f in template.functions.items()}
    for name, own in variables.items():
        runs = {"Runtime": "python3.13", "Handler": "x.handler", "Code": {"ZipFile": code.getvalue()}}
        functions.create_function(FunctionName=name, Role=role, Environment={"Variables": own}, **runs)
    return variables
