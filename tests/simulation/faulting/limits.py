"""Input beyond each stated limit, read in a child process that has little memory and time to spare. Linux only."""

import io
import json
import os
import resource
import signal
import struct
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kodama.chat.answers import Answer
from kodama.clock import SystemClock
from kodama.features.research.feeds import parse_feed
from kodama.llm.answers import read_answer
from kodama.memory.mission import parse_mission
from kodama.pages.conversation import Conversation
from kodama.personas.avatars import PNG_SIGNATURE
from kodama.personas.parsing import parse_core, parse_facet
from kodama.personas.pictures import as_avatar
from kodama.texts import Problem
from kodama_cli.archive.disk import read_export
from kodama_cli.folders.diaries import input_at
from kodama_cli.folders.personas import read_card
from kodama_cli.local.stack import LocalStack
from kodama_cli.standins.line import LineStandIn
from tests.importers.helpers import entries

SPARE_MEGABYTES = 150
_CPU_SECONDS = 10
_MEGABYTE = 1 << 20
_BOMB_MEGABYTES = 300
_YAML_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
_XML_BOMB = "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(12))


class Case(NamedTuple):
    name: str
    read: Callable[[], object]
    refusal: str
    """A Problem's key, another error's class, or an HTTP status."""


def outcomes() -> Iterator[tuple[Case, str, float]]:
    """How each case was refused, and the seconds of CPU that it took."""
    line = LineStandIn(SystemClock())
    with TemporaryDirectory() as folder, LocalStack(None, {"LINE_CHANNEL_SECRET": line.secret}) as stack:
        yield from ((case, *_outcome_of(case)) for case in _cases(Path(folder), stack, line))


def _cases(folder: Path, stack: LocalStack, line: LineStandIn) -> Iterator[Case]:
    def file(name: str, content: bytes, size: int = 0) -> Path:
        (folder / name).write_bytes(content)
        os.truncate(folder / name, size or len(content))
        return folder / name

    def post(body: bytes) -> int:
        return line.deliver(line.sign(body), stack.request).status

    def card(name: str, content: bytes, size: int = 0) -> Callable[[], object]:
        return partial(read_card, file(name, content, size))

    def core(text: str) -> Callable[[], object]:
        return partial(parse_core, text.encode(), "core.md", "test", "en")

    def imported(name: str, content: bytes, size: int = 0) -> Callable[[], object]:
        return partial(entries, input_at(file(name, content, size)))

    deep = b"[" * 100_000
    long_event = line.say("U1", "x" * 300_000).body
    yield Case("webhook: a body over 2 MiB", partial(post, b" " * (2 * _MEGABYTE + 1)), "413")
    yield Case("webhook: an event over 256 KiB", partial(post, long_event), "413")
    yield Case("webhook: 33 levels", partial(post, b'{"a":' * 33 + b"1" + b"}" * 33), "400")
    yield Case("webhook: 100,000 levels", partial(post, deep), "400")
    yield Case("terminal: a 10 MB message", partial(_typed, stack, "x" * 10**7), "terminal.too_long")

    yield Case("persona: a 10 MB file", core("x" * 10**7), "personas.file_too_large")
    yield Case("persona: a core over its limit", core("---\nname: A\n---\n" + "x" * 24_001), "personas.too_long")
    facet = b"---\nkeys: [tea]\n---\n" + b"x" * 2001
    yield Case("persona: a facet over its limit", partial(parse_facet, facet, "tea.md"), "personas.too_long")
    yield Case("persona: a YAML bomb", core(f"---\n{_YAML_BOMB}---\nx"), "personas.yaml_too_many")
    yield Case("persona: deep YAML", core(f"---\nname: {'[' * 100_000}\n---\nx"), "personas.yaml_too_deep")
    yield Case("mission: a 10 MB file", partial(parse_mission, "x" * 10**7, "m"), "mission.too_long")
    yield Case("mission: a YAML bomb", partial(parse_mission, _YAML_BOMB, "m"), "personas.yaml_too_many")
    yield Case("mission: deep JSON", partial(parse_mission, "[" * 19_000, "m"), "personas.yaml_too_deep")

    lore = {"description": "x", "character_book": {"entries": [{"keys": ["a"], "content": "b"}] * 501}}
    yield Case("card: a file over 100 MB", card("big.png", b"PK", 10**9), "personas.card_too_large")
    yield Case("card: a zip bomb", card("bomb.charx", _zip_bomb("card.json")), "personas.card_part_too_large")
    yield Case("card: one that hides its size", card("lie.charx", _lying("card.json")), "personas.card_bad_zip")
    yield Case("card: 20,001 files", card("many.charx", b"PK\1\2" * 20_001), "personas.card_too_many_files")
    png = PNG_SIGNATURE + _header(1) + _chunk(b"zTXt", b"chara\0\0" + _deflated()) + _chunk(b"IEND", b"")
    yield Case("card: a bomb in a PNG's text", card("bomb.png", png), "personas.card_part_too_large")
    yield Case("card: deep JSON", card("deep.json", deep), "personas.card_too_deep")
    yield Case("card: 501 lorebook entries", card("lore.json", json.dumps(lore).encode()), "personas.too_many_facets")
    picture = PNG_SIGNATURE + _header(10_000) + _chunk(b"IDAT", _deflated()) + _chunk(b"IEND", b"")
    yield Case("avatar: 100 million pixels", partial(as_avatar, picture, "a.png"), "personas.picture_too_large")

    yield Case("import: a file over 256 MB", imported("big.txt", b"x", 10**9), "importing.too_large")
    yield Case("import: deep JSON", imported("deep.jsonl", b'{"text":' + deep), "importing.bad_json")
    yield Case("import: a zip bomb", imported("bomb.zip", _zip_bomb("card.json")), "importing.too_large")
    for name, content, refusal in (
        ("a zip bomb", _zip_bomb("manifest.json"), "archive.zip_too_large"),
        ("one that hides its size", _lying("manifest.json"), "archive.bad_zip"),
    ):
        yield Case(f"restore: {name}", partial(read_export, file(f"{name}.zip", content), "en"), refusal)

    feed = f'<!DOCTYPE r [<!ENTITY a0 "x">{_XML_BOMB}]><r>&a12;</r>'.encode()
    yield Case("feed: an XML bomb", partial(parse_feed, feed), "EntitiesForbidden")
    yield Case("model: 10 MB of open objects", partial(read_answer, '{"a":' * 2_000_000, Answer), "Unusable")


def _outcome_of(case: Case) -> tuple[str, float]:
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.write(writing, json.dumps(_capped(case.read)).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        written = pipe.read()
    os.waitpid(child, 0)
    return tuple(json.loads(written)) if written else ("killed", _CPU_SECONDS)


def report() -> int:
    """Print the outcome of each case, and return an exit status."""
    wrong = 0
    for case, outcome, seconds in outcomes():
        wrong += outcome != case.refusal
        print(f"{seconds * 1000:6.0f} ms  {case.name:38} {outcome}{'  WRONG' * (outcome != case.refusal)}")
    return bool(wrong)


def _capped(read: Callable[[], object]) -> tuple[str, float]:
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_MEGABYTES * _MEGABYTE,) * 2)
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS)
    started = time.process_time()
    try:
        outcome = str(read())[:40]
    except Problem as problem:
        outcome = problem.key
    except Exception as error:
        outcome = type(error).__name__
    return outcome, time.process_time() - started


def _typed(stack: LocalStack, text: str) -> object:
    return Conversation(stack.app, "local:me", "en").send(text)


@cache
def _deflated() -> bytes:
    deflater = zlib.compressobj()
    first, block = (deflater.compress(bytes(_MEGABYTE)) + deflater.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + block * (_BOMB_MEGABYTES - 1)


def _zip_bomb(name: str, claimed: int = _BOMB_MEGABYTES * _MEGABYTE) -> bytes:
    """Stored as it is, and then relabelled as deflated, which spares compressing it."""
    with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
        archive.writestr(name, _deflated()[2:] + b"\3\0")
        entry = archive.getinfo(name)
        entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, claimed
    return written.getvalue()


def _lying(name: str) -> bytes:
    return _zip_bomb(name, claimed=1000)


def _header(side: int) -> bytes:
    return _chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
