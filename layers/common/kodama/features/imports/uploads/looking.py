"""Reading an upload through. It ends in a question, a refusal, or parts that are ready to store."""

import heapq
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import islice

from kodama.app import App
from kodama.clipping import clipped
from kodama.features.imports.choosing import alone
from kodama.features.imports.entries import Entry
from kodama.features.imports.files import File
from kodama.features.imports.questions import Unclear
from kodama.features.imports.reading import Reading, read
from kodama.features.imports.storing import conversation_of, earlier_import
from kodama.features.imports.uploads.upload import Part, Sample, Store, Taste, Upload
from kodama.features.imports.wording import for_a_page
from kodama.forgetting.uploads import discard_upload
from kodama.guard.screen import Verdict, screen
from kodama.memory.forgettings import forgotten_among
from kodama.people.model import Person
from kodama.sources import joined, quoting
from kodama.texts import LANGUAGES, Problem

_SAMPLES, _SAMPLED_FROM, _SAMPLE_CHARS = 2, 50, 120
_MOST_ON_THIS_DAY = 30
_LONG_ENOUGH = 120
# The command line's words for these name its options.
_IN_OUR_WORDS = ("bad_bytes", "unknown_encoding", "other_me", "wrong_order")
_ABOUT_THE_ENCODING = ("importing.bad_bytes", "importing.unknown_encoding")


def look(app: App, person: Person, upload: Upload, file: File) -> Upload | None:
    """The upload as it is afterwards. None if it has been cancelled or forgotten meanwhile."""
    try:
        with read(alone(file), upload.options, person) as reading:
            after = _ready(app, person, upload, reading)
    except Unclear as unclear:
        speakers = tuple(unclear.choices) if unclear.option == "me" else upload.speakers
        about = str(unclear.values.get("value") or unclear.values.get("file", "")).rpartition(".zip/")[2]
        after = upload.but(stage="asking", question=unclear.option, choices=dict(unclear.choices), about=about)
        after = after.but(speakers=speakers)
    except Problem as problem:
        after = _stopped_on_a_page(upload, problem) if upload.on_a_page else _refused(person, upload, problem)
    return settle(app, person, upload, after)


def settle(app: App, person: Person, before: Upload, after: Upload) -> Upload | None:
    """Store the outcome, unless a later answer has overtaken it."""
    stored = Store(app, person.id).change(before.id, lambda it: after if it == before else it)
    if stored is None or stored.is_over:
        discard_upload(app, person.id, before.id)
    return stored


def _refused(person: Person, upload: Upload, problem: Problem) -> Upload:
    cause = problem.key.removeprefix("importing.")
    worded = Problem(f"uploads.{cause}", **problem.values) if cause in _IN_OUR_WORDS else problem
    return upload.but(stage="refused", refusal=worded.say(person.language))


def _stopped_on_a_page(upload: Upload, problem: Problem) -> Upload:
    """A page has room for a list of encodings, so there an unclear one is a question."""
    worded = upload.but(page_refusal={language: for_a_page(problem).say(language) for language in LANGUAGES})
    if problem.key in _ABOUT_THE_ENCODING:
        return worded.but(stage="asking", question="encoding", choices={})
    return worded.but(stage="refused")


def _ready(app: App, person: Person, upload: Upload, reading: Reading) -> Upload:
    store, parts = Store(app, person.id), 0
    is_repeat = earlier_import(app, person.id, reading) is not None
    for source in reading.sources:
        conversation = conversation_of(app, person.id, source)
        for entries in reading.parts(source):
            store.put_part(upload, parts, Part(conversation=conversation, entries=entries))
            parts += 1
    shown = _samples(app, person, reading)
    return upload.but(
        stage="ready",
        summary=reading.summary,
        samples=tuple(Sample(time=it.time, speaker=it.speaker, text=clipped(it.text, _SAMPLE_CHARS)) for it in shown),
        # They may be memories already, and forgetting one must reach this copy.
        sources=joined((upload, quoting(it.id for it in shown))).sources,
        taste=_taste(reading, app.now().astimezone(person.zone).date()),
        is_repeat=is_repeat,
        parts=parts,
    )


def _samples(app: App, person: Person, reading: Reading) -> list[Entry]:
    """The person's own if there are any, so that a wrong answer to "which is you?" shows."""
    early = list(islice(_own(reading) if reading.summary.own else reading.entries(), _SAMPLED_FROM))
    forgotten = forgotten_among(app, person.id, [it for entry in early for it in (entry.id, entry.former_id) if it])
    return list(
        islice(
            (it for it in early if forgotten.isdisjoint((it.id, it.former_id)) and screen(it.text) is Verdict.OK),
            _SAMPLES,
        )
    )


def _taste(reading: Reading, today: date) -> Taste:
    months: Counter[str] = Counter()

    def anniversaries() -> Iterator[Entry]:
        for entry in _own(reading):
            day = entry.time.date()
            if day < today:
                months[f"{day:%Y-%m}"] += 1
            if day < today and (day.month, day.day) == (today.month, today.day):
                yield entry

    best = heapq.nlargest(_MOST_ON_THIS_DAY, anniversaries(), key=lambda it: min(len(it.text), _LONG_ENOUGH))
    ends = {min(months), max(months)} if months else set()
    busiest = [month for month, _ in months.most_common(3) if month not in ends][:1]
    return Taste(on_this_day=tuple(entry.id for entry in best), months=tuple(sorted((*ends, *busiest))))


def _own(reading: Reading) -> Iterator[Entry]:
    return filter(reading.is_own, reading.entries())
