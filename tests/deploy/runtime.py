"""Runs a built function under AWS's own runtime client, with a stand-in for the API that feeds it events."""

import subprocess
import time
from queue import Empty, Queue
from uuid import uuid4

from flask import jsonify, request

from kodama_cli.standins.server import StandIn

INVOCATIONS = "/2018-06-01/runtime/invocation"


class RuntimeApi(StandIn):
    def __init__(self, event):
        super().__init__()
        self.outcomes = Queue()
        self._events = [event]
        self.flask.get(f"{INVOCATIONS}/next")(self._next)
        self.flask.post("/2018-06-01/runtime/<path:path>")(self._report)

    def _next(self):
        if not self._events:
            return "", 410
        headers = {
            "Lambda-Runtime-Aws-Request-Id": str(uuid4()),
            "Lambda-Runtime-Deadline-Ms": str(int(time.time() + 90) * 1000),
            "Lambda-Runtime-Invoked-Function-Arn": "arn:aws:lambda:us-east-1:123456789012:function:kodama",
        }
        return jsonify(self._events.pop()), 200, headers

    def _report(self, path):
        self.outcomes.put((path.rpartition("/")[2], request.get_json(force=True)))
        return "", 202


def invoke(python, search_path, function_folder, handler, variables, event):
    """One cold start. `-S` keeps everything that is installed beside the interpreter off the path."""
    with RuntimeApi(event) as api:
        environ = {
            **variables,
            "AWS_LAMBDA_RUNTIME_API": api.url.removeprefix("http://"),
            "LAMBDA_TASK_ROOT": str(function_folder),
            "PYTHONPATH": ":".join(map(str, search_path)),
        }
        command = [python, "-S", "-B", "-m", "awslambdaric", handler]
        with subprocess.Popen(command, cwd=function_folder, env=environ) as process:
            try:
                kind, answer = api.outcomes.get(timeout=90)
            except Empty:
                kind, answer = "silence", None
            finally:
                process.kill()
    assert kind == "response", answer
    return answer
