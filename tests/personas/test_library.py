from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import pytest
from botocore.exceptions import EndpointConnectionError

from kodama.aws.keys import Folder
from kodama.personas import layout, templates
from kodama.personas.avatars import read_avatar
from kodama.personas.library import EDITS_PREFIX, PersonaLibrary

MINUTE = timedelta(seconds=60)


def core(text):
    return f"---\nname: Mio\n---\n{text}".encode()


class S3:
    def __init__(self):
        self.calls = []
        self.failing = ()

    @contextmanager
    def __call__(self, call):
        if call.service == "s3" and call.function:
            self.calls.append(call.operation)
            if call.operation in self.failing:
                raise EndpointConnectionError(endpoint_url="s3")
        yield


@pytest.fixture
def s3(stack):
    stack.watchers.append(watcher := S3())
    return watcher


@pytest.fixture
def library(stack):
    return PersonaLibrary(stack.app_of("reply"))


def test_an_edit_applies_within_a_minute_and_leaves_the_starters_other_files(app, library, clock):
    before = library.get("nimbo", "en")
    app.bucket.put("personas/nimbo/en/core.md", core("Edited."))
    clock.advance(MINUTE)
    after = library.get("nimbo", "en")
    assert (after.core, after.facets, after.has_avatar) == ("Edited.", before.facets, True)
    assert library.get("nimbo", "ja").name == "ニンボ"


def test_a_persona_in_one_language_speaks_in_both(app, library):
    app.bucket.put("personas/mio/en/core.md", core("Hello."))
    assert (library.get("mio", "ja").language, library.get("mio", "ja").core) == ("en", "Hello.")
    assert [library.get(each, "en") for each in ("nobody", "../echo", "")] == [None, None, None]


def test_a_warm_library_lists_once_when_stale_and_reads_only_what_changed(app, library, clock, s3):
    def use():
        s3.calls.clear()
        library.all("en")
        library.template("rules", "en")
        return s3.calls

    app.bucket.put("personas/mio/en/core.md", core("One."))
    app.bucket.put("prompts/en/rules.md", b"Be brief.")
    assert use() == ["ListObjectsV2", "GetObject", "GetObject"]
    assert use() == []
    clock.advance(MINUTE)
    assert use() == ["ListObjectsV2"]
    app.bucket.put("personas/mio/en/core.md", core("Two."))
    clock.advance(MINUTE)
    assert use() == ["ListObjectsV2", "GetObject"]


def test_the_one_listing_covers_nothing_but_personas_and_prompts():
    assert {folder for folder in Folder if folder.startswith(EDITS_PREFIX)} == {Folder.PERSONAS, Folder.PROMPTS}


def test_threads_share_one_load(app, library, s3):
    app.bucket.put("personas/mio/en/core.md", core("One."))
    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(lambda _: library.get("mio", "en").core, range(32))) == {"One."}
    assert s3.calls == ["ListObjectsV2", "GetObject"]


def test_a_cold_container_finds_the_last_good_version_behind_broken_edits(app, library, clock, s3):
    for body in (core("Old."), core("Good."), b"---\nname: [", b"", b"x" * 300_000):
        app.bucket.put("personas/mio/en/core.md", body)
    assert library.get("mio", "en").core == "Good."
    s3.calls.clear()
    clock.advance(MINUTE)
    assert library.get("mio", "en").core == "Good."
    assert s3.calls == ["ListObjectsV2"]


def test_a_file_that_was_never_good_leaves_the_starter_or_nothing(app, library):
    for path in ("nimbo/en/core.md", "nimbo/en/facets/new.md", "mio/en/core.md"):
        app.bucket.put(f"personas/{path}", b"broken")
    assert (library.get("nimbo", "en").name, len(library.get("nimbo", "en").facets)) == ("Nimbo", 4)
    assert library.get("mio", "en") is None


@pytest.mark.parametrize("failing", ["ListObjectsV2", "GetObject"])
def test_with_s3_down_the_cached_version_speaks_until_it_is_back(app, library, clock, s3, failing):
    app.bucket.put("personas/mio/en/core.md", core("One."))
    library.get("mio", "en")
    app.bucket.put("personas/mio/en/core.md", core("Two."))
    s3.failing = (failing,)
    clock.advance(MINUTE)
    assert (library.get("mio", "en").core, library.get("echo", "en").name) == ("One.", "Past self")
    s3.failing = ()
    clock.advance(MINUTE)
    assert library.get("mio", "en").core == "Two."


def test_a_broken_template_falls_back_to_the_shipped_one(app, library, clock):
    app.bucket.put("prompts/en/rules.md", b"Be brief.")
    assert library.template("rules", "en") == "Be brief."
    app.bucket.put("prompts/en/rules.md", b"Be {{nonsense}}.")
    clock.advance(MINUTE)
    assert library.template("rules", "en") == templates.shipped("rules", "en")


@pytest.mark.parametrize(
    ("base", "url"), [("https://example.com/", "https://example.com/avatars/echo.png"), ("http://127.0.0.1:1", "")]
)
def test_an_avatar_has_an_address_only_over_https(app, base, url):
    host = replace(app.host, environ={**app.host.environ, "KODAMA_PUBLIC_URL": base})
    library = PersonaLibrary(replace(app, host=host))
    assert (library.avatar_url("echo"), library.avatar_url("nobody")) == (url, "")


def test_the_webhook_serves_an_edited_avatar_or_else_the_starters(stack, app):
    bucket = stack.app_of("webhook").bucket
    crow, robot = (layout.starter_file(each, "avatar.png") for each in ("lenora", "nimbo"))
    app.bucket.put("personas/echo/avatar.png", crow)
    app.bucket.put("personas/nimbo/avatar.png", b"<html>")
    assert [read_avatar(bucket, each) for each in ("echo", "lenora", "nimbo")] == [crow, crow, robot]
    assert [read_avatar(bucket, each) for each in ("nobody", "../echo", "echo/ja")] == [None, None, None]
