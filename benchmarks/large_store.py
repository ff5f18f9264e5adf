"""Time and peak memory of /export, and of a reply that finds no index, for one person with very many memories.

Each runs in a fresh process, through the real handlers on the local stack, whose own memory is included.
Memories are two sentences from a small pool, so a real export would compress less. The index has no embeddings.
"""

import argparse
import io
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from kodama.channels.terminal import collect
from kodama.memory import index_loader
from kodama.messages.incoming import Incoming, Kind
from kodama_cli.local.stack import AwsCall, LocalStack
from tests.rig.large import ME, fill, peak_megabytes

MOST_MEGABYTES = 300
QUESTIONS = {"export": "/export", "index": "きなこの手術はいつだった？"}
SIZES = {"export": 500_000, "index": 100_000}


def measure(task: str, folder: Path, memories: int) -> dict[str, float]:
    saved: list[float] = []

    @contextmanager
    def note_each_save(call: AwsCall) -> Iterator[None]:
        yield
        if call.operation == "PutObject" and call.params["Key"].endswith(("/state", "/index")) and call.params["Body"]:
            saved.append(time.perf_counter())

    with LocalStack(folder, {}) as stack:
        stack.watchers.append(note_each_save)
        for text in ("/help", QUESTIONS[task]):  # The first is for the reply function's imports.
            began = time.perf_counter()
            stack.app.queue.send(Incoming(text, Kind.MESSAGE, ME, stack.app.now(), ME.id, text))
            stack.drain(jobs=False)
        answered = time.perf_counter()
        stack.drain()
        figures = {
            "memories": memories,
            "reply_seconds": round(answered - began, 2),
            "job_seconds": round(time.perf_counter() - answered, 1),
            "pieces": len(saved),
            "longest_piece_seconds": round(max(end - start for start, end in pairwise([answered, *saved])), 1),
            "peak_mb": round(peak_megabytes()),
        }
        if stack.crashes:
            raise stack.crashes[0]
        return figures | (check_zip if task == "export" else check_index)(stack, memories)


def check_zip(stack: LocalStack, memories: int) -> dict[str, float]:
    body = stack.follow(collect(stack.app, ME)[-1].outgoing.bubbles[-1].text) or b""
    with ZipFile(io.BytesIO(body)) as archive:
        stored = sum(b'"shelf": "memory"' in line for line in archive.open("items.jsonl"))
        page = [line[:13] for line in archive.open(f"readable/{ME.scope}/memories.md")]
        unpacked = sum(member.file_size for member in archive.infolist())
    days = [line for line in page if line.startswith(b"## ")]
    if (stored, sum(line.startswith(b"**") for line in page), days) != (memories, memories, sorted(set(days))):
        sys.exit("the export is incomplete or out of order")
    return {"zip_mb": round(len(body) / 1e6), "unpacked_mb": round(unpacked / 1e6)}


def check_index(stack: LocalStack, memories: int) -> dict[str, float]:
    index = index_loader.downloaded(stack.app, ME.scope).index
    if not index.is_whole or len(index) < memories:
        sys.exit("the index in the bucket is incomplete")
    return {"index_mb": round(index.size / 1e6)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(SIZES))
    parser.add_argument("--memories", type=int, help=f"instead of {SIZES}")
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.folder:
        figures = measure(options.only, options.folder, options.memories)
        print(json.dumps({"task": options.only, **figures}))
        sys.exit(options.only == "export" and figures["peak_mb"] >= MOST_MEGABYTES)
    for task in [options.only] if options.only else SIZES:
        with tempfile.TemporaryDirectory() as folder:
            fill(Path(folder), memories := options.memories or SIZES[task])
            arguments = ["--only", task, "--memories", str(memories), "--folder", folder]
            subprocess.run([sys.executable, __file__, *arguments], check=True)


if __name__ == "__main__":
    main()
