"""How much is read from the local stack's table and bucket."""

from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock
from unittest.mock import patch


@dataclass
class Reads:
    requests: int = 0
    items: int = 0
    s3_bytes: int = 0

    def within(self, other):
        return all(mine <= vars(other)[name] for name, mine in vars(self).items())


@contextmanager
def reads_of(stack):
    """A watcher sees each request but not its answer, so the sizes are taken from the backend."""
    reads, lock, call_backend = Reads(), Lock(), stack.backend.call

    @contextmanager
    def count(_call):
        with lock:
            reads.requests += 1
        yield

    def weigh(call):
        answer = call_backend(call)
        batches = answer.get("Responses", {}).values()
        with lock:
            reads.items += len(answer.get("Items", ())) + ("Item" in answer) + sum(map(len, batches))
            reads.s3_bytes += len(answer["Body"].getvalue()) if call.operation == "GetObject" else 0
        return answer

    stack.watchers.append(count)
    try:
        with patch.object(stack.backend, "call", weigh):
            yield reads
    finally:
        stack.watchers.remove(count)
