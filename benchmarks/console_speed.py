"""What each page reads and how long it takes, through the web function of a local stack, at two sizes of journal.

Fails if a page reads more of the larger one. A cold search is the exception: it downloads the index.
"""

import argparse
import json
import sys
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from kodama.ids import digest
from kodama.memory import index_publisher, store
from kodama.pages.door import COOKIE, make_served_site
from kodama.people import sign_ins
from kodama.people.directory import change_person
from kodama_cli.local.stack import LocalStack
from tests.rig.large import ME, fill
from tests.rig.reading import Reads, reads_of

SEARCH = f"/memories?q={quote('た')}"
VIEWS = [
    *(f"/memories?{view}" for view in ("page=20", "year=2000", "month=2000-01", "day=2000-01-05", "pinned=1")),
    *("/memories?category=work", f"/memories?id={digest(7)}", f"/memories/{digest(7)}/edit", SEARCH),
]


def prepare(stack: LocalStack) -> str:
    """Publishes the index, leaves a change in the log, and returns the owner's cookie."""
    app = stack.app
    change_person(app, ME.scope, lambda person: person.but(owner=True))
    store.change_many(app, ME.scope, map(digest, range(100)), lambda it: it.but(pinned=True, category="work"))
    index_publisher.publish_whole(app, ME.scope)
    newest = store.get_many(app, ME.scope, [digest(0)])[0].but(id="just-said", time=app.now() - timedelta(minutes=1))
    store.add(app, [newest])
    sign_ins.offer(app, ME.scope, "benchmark")
    return sign_ins.trade(app, sign_ins.link_token(app, ME.scope, "benchmark"), source="127.0.0.1")


def measure(memories: int) -> dict[tuple[str, str], Reads]:
    results = {}
    with TemporaryDirectory() as folder:
        fill(Path(folder), memories)
        with LocalStack(Path(folder), {}) as stack:
            headers = {"cookie": f"{COOKIE}={prepare(stack)}", "host": "127.0.0.1"}
            rules = make_served_site(stack.app).url_map.iter_rules()
            pages = [it.rule for it in rules if it.endpoint.endswith((".page", ".new")) and not it.arguments]
            for path in [*(page for page in pages if page != "/"), *VIEWS]:
                stack.restart()
                for container in ("cold", "warm"):
                    began = time.process_time()
                    with reads_of(stack) as reads:
                        answer = stack.request("GET", f"/web{path}", headers, b"")
                    if answer.status != 200:
                        sys.exit(f"{path}: {answer.status}")
                    results[path, container] = reads
                    row = {"memories": memories, "page": path, "container": container, **vars(reads)}
                    cpu = round(1000 * (time.process_time() - began))
                    print(json.dumps(row | {"cpu_ms": cpu}), flush=True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000, help="the larger size; the smaller is 1,000")
    small, large = measure(1000), measure(parser.parse_args().memories)
    large[SEARCH, "cold"] = replace(large[SEARCH, "cold"], s3_bytes=0)
    if grown := [page for page, reads in large.items() if not reads.within(small[page])]:
        sys.exit(f"these read more: {grown}")


if __name__ == "__main__":
    main()
