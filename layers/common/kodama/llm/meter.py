"""The only way to call a model: each call is checked against the day's budgets first, and recorded after."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from math import ceil
from threading import Lock
from typing import TYPE_CHECKING, Self, TypeVar

from pydantic import BaseModel

from kodama.app import App
from kodama.aws.errors import TableDown
from kodama.llm import client, health
from kodama.llm.answers import read_answer
from kodama.llm.budget import BACKGROUND_SHARE, Allowance, Ledger
from kodama.llm.client import dig
from kodama.llm.config import ModelConfig
from kodama.llm.dialect import ChatRequest
from kodama.llm.errors import ModelBusy, ModelError, ModelRejected, NoModel, Refused, Unusable
from kodama.llm.prices import TOKENS_A_SECOND, Price, Tokens, price_of
from kodama.llm.prompt import Message, estimate_prompt, estimate_tokens, well_formed
from kodama.llm.schema import with_shape
from kodama.llm.usage import EMBEDDING_TOKENS, TOKENS, amounts_of, today
from kodama.log import log_failure

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

R = TypeVar("R", bound=BaseModel)

# OpenAI takes 8,192 tokens a text and 300,000 a request, and a rare kanji can be three tokens.
_EMBEDDED_CHARACTERS = 2500
_BATCH_TOKENS = 90_000
_BATCH_TEXTS = 2048


@dataclass
class _Bill:
    tokens: Tokens


class Meter:
    """Safe to use from several threads.

    Leaving the `with` block waits for usage writes, unless the caller passes `writes` and waits for those.
    """

    def __init__(
        self,
        app: App,
        payer: str,
        purpose: str,
        *,
        allowance: Allowance | None = None,
        background: bool = False,
        writes: list[Future[None]] | None = None,
    ) -> None:
        self.config = ModelConfig.of(app.settings)
        self._app = app
        self._payer = payer
        self._purpose = purpose
        self._share = BACKGROUND_SHARE if background else 1
        self._ledger = app.shared(Ledger)
        self._checked_on = (allowance.day or today(app)) if allowance else None
        self._checking = Lock()
        self._own_writes: list[Future[None]] = []
        self._writes = self._own_writes if writes is None else writes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        wait(self._own_writes)

    def ask(
        self,
        messages: Sequence[Message],
        result: type[R],
        *,
        strong: bool = False,
        model: str = "",
        timeout: float,
        max_tokens: int,
    ) -> R:
        if not self.config.has_chat:
            raise NoModel
        endpoint = self.config.endpoint
        model = model or (self.config.strong_model if strong else self.config.chat_model)
        request = ChatRequest(model, with_shape(messages, result), result, max_tokens, self._payer, endpoint.is_openai)
        prompt = estimate_prompt(request.messages)
        cap = request.cap(frozenset(client.known_quirks(self._app, endpoint, model)))
        with self._metered(model, TOKENS, Tokens(prompt, cap)) as bill:
            answer = client.complete(self._app, endpoint, request, timeout)
            bill.tokens = Tokens(
                input=_count(answer.usage, "prompt_tokens") or prompt,
                output=_output(answer.usage) or (cap if answer.cut_off else estimate_tokens(answer.text)),
                cached=_count(answer.usage, "prompt_tokens_details", "cached_tokens"),
                cache_written=_count(answer.usage, "prompt_tokens_details", "cache_write_tokens"),
            )
        if answer.refused:
            raise Refused
        return read_answer(answer.text, result, cut_off=answer.cut_off)

    def embed(self, texts: Sequence[str], *, timeout: float) -> "NDArray[np.float32]":
        """One unit row for each text. Many texts take several requests, which share the timeout."""
        if not self.config.embedding_model:
            raise NoModel
        import numpy as np

        client.warm_up()
        started = self._app.now()
        parts = []
        for batch, size in _batches(texts):
            left = timeout - (self._app.now() - started).total_seconds()
            with self._metered(self.config.embedding_model, EMBEDDING_TOKENS, Tokens(size)) as bill:
                answer = client.embed(self._app, self.config, batch, left)
                bill.tokens = Tokens(_count(answer, "usage", "prompt_tokens") or size)
            parts.append(client.unit_vectors(answer, len(batch)))
        return np.concatenate(parts) if parts else np.zeros((0, self.config.embedding_dimensions or 0), np.float32)

    def transcribe(self, data: bytes, media_type: str, *, timeout: float) -> str:
        if not self.config.transcription_model:
            raise NoModel
        bytes_a_second = 32_000 if "wav" in media_type or "flac" in media_type else 4000
        seconds = ceil(len(data) / bytes_a_second) or 1
        with self._metered(self.config.transcription_model, TOKENS, Tokens(seconds * TOKENS_A_SECOND)) as bill:
            answer = client.transcribe(self._app, self.config, data, media_type, timeout)
            bill.tokens = Tokens((_count(answer, "usage", "seconds") or seconds) * TOKENS_A_SECOND)
        if not isinstance(text := dig(answer, "text"), str):
            raise Unusable("no transcript")
        return well_formed(text).strip()

    def moderate(self, text: str, *, timeout: float) -> frozenset[str]:
        """The flagged categories. It costs nothing, so a spent budget does not stop it."""
        if not self.config.has_moderation or not text.strip():
            return frozenset()
        try:
            return client.moderate(self._app, self.config.endpoint, text, timeout)
        except ModelError as error:
            log_failure("moderation failed", error)
            return frozenset()

    @contextmanager
    def _metered(self, model: str, budget: str, estimate: Tokens) -> Iterator[_Bill]:
        """Reserve the estimate, then record it as spent, unless the caller puts the real usage on the bill."""
        price, day, bill = price_of(model, self._app.settings), self._checked_day(), _Bill(estimate)
        with self._ledger.reserving(self._payer, day, budget, estimate.total, self._share):
            try:
                yield bill
            except ModelRejected as error:
                self._in_background(health.note_trouble, self._app, model, error.reason)
                raise
            except ModelBusy as error:
                if error.billed:
                    self._record(day, budget, estimate, price)
                raise
            self._record(day, budget, bill.tokens, price)
            self._in_background(health.note_success, self._app, model)

    def _checked_day(self) -> date:
        day = today(self._app)
        with self._checking:
            if self._checked_on != day:
                with suppress(TableDown):
                    Allowance.load(self._app, self._payer)
                self._checked_on = day
        return day

    def _record(self, day: date, budget: str, tokens: Tokens, price: Price | None) -> None:
        for key in self._ledger.charge(self._payer, day, amounts_of(self._purpose, budget, tokens, price)):
            self._in_background(self._ledger.write, key)

    def _in_background(self, write: Callable[..., None], *arguments: object) -> None:
        self._writes.append(self._app.start(_logging_failures, write, *arguments))


def _logging_failures(write: Callable[..., None], *arguments: object) -> None:
    try:
        write(*arguments)
    except Exception as error:
        log_failure("bookkeeping failed", error)


def _count(answer: object, *path: str) -> int:
    value = dig(answer, *path)
    return ceil(value) if isinstance(value, int | float) and 0 < value < 1e9 else 0


def _output(usage: object) -> int:
    # Gemini bills thinking, but shows it only in the total.
    prompt = _count(usage, "prompt_tokens")
    return max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - prompt if prompt else 0)


def _batches(texts: Sequence[str]) -> Iterator[tuple[list[str], int]]:
    batch: list[str] = []
    size = 0
    for whole in texts:
        text = whole.strip()[:_EMBEDDED_CHARACTERS] or "-"  # An empty text fails the whole request.
        tokens = estimate_tokens(text)
        if len(batch) == _BATCH_TEXTS or size + tokens > _BATCH_TOKENS:
            yield batch, size
            batch, size = [], 0
        batch.append(text)
        size += tokens
    if batch:
        yield batch, size
