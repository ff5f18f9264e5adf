"""The only way to call a model: each call is reserved against the day's budgets first, and settled after."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, Self, TypeVar

from pydantic import BaseModel

from kodama.app import App
from kodama.aws.errors import Overtaken, ServiceDown
from kodama.llm import attempts, client, health
from kodama.llm.answers import read_answer
from kodama.llm.budget import Allowance, Ledger, Reservation
from kodama.llm.client import dig
from kodama.llm.config import Endpoint, ModelConfig
from kodama.llm.dialect import ChatRequest
from kodama.llm.errors import ModelBusy, ModelError, ModelRejected, NoModel, OverBudget, Refused, Unusable
from kodama.llm.prices import TOKENS_A_SECOND, Tokens, price_of
from kodama.llm.prompt import Message, estimate_prompt, estimate_tokens, most_tokens, well_formed
from kodama.llm.schema import with_shape
from kodama.llm.usage import EMBEDDING_TOKENS, TOKENS, amounts_of
from kodama.log import log_failure
from kodama.provenance import Provenance

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

R = TypeVar("R", bound=BaseModel)

# OpenAI takes 8,192 tokens a text and 300,000 a request, and a rare kanji can be three tokens.
_EMBEDDED_CHARACTERS = 2500
_BATCH_TOKENS = 90_000
_BATCH_TEXTS = 2048
_MARKS_A_TEXT = 3  # An embedding model may add tokens at a text's start and end.
# Bytes in a second of speech: as is usual, and at the lowest rate that a recorder is likely to use.
_COMPRESSED_RATES = (4000, 1000)
_LOSSLESS_RATES = (32_000, 4000)


@dataclass
class _Bill:
    tokens: Tokens


class Meter:
    """Safe to use from several threads.

    Calls stop at `share` of a budget, so that chat outlives work in the background.
    Leaving the `with` block waits for usage writes, unless the caller passes `writes` and waits for those.
    With `settles_late`, they wait for the block's end, so that another meter's call within it can take them along.
    """

    def __init__(
        self,
        app: App,
        payer: str,
        purpose: str,
        *,
        allowance: Allowance | None = None,
        share: float = 1,
        writes: list[Future[None]] | None = None,
        settles_late: bool = False,
    ) -> None:
        self.config = ModelConfig.of(app.settings)
        self._app = app
        self._payer = payer
        self._purpose = purpose
        self._share = share
        self._ledger = app.shared(Ledger)
        self._offline = allowance is not None and allowance.offline
        self._settling: list[Future[None]] = []
        self._own_writes: list[Future[None]] = []
        self._writes = self._own_writes if writes is None else writes
        self._settles_late = settles_late
        self._has_put_off = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_put_off:
            self._store()
        wait(self._own_writes)

    def ask(
        self,
        messages: Sequence[Message],
        result: type[R],
        provenance: Provenance,
        *,
        strong: bool = False,
        model: str = "",
        timeout: float,
        max_tokens: int,
    ) -> R:
        """Raises ModelError, and Overtaken if something in the prompt may have been forgotten since it was read."""
        if not self.config.has_chat:
            raise NoModel
        model = model or (self.config.strong_model if strong else self.config.chat_model)
        attempt = partial(self._ask_once, messages, result, provenance, max_tokens)
        return attempts.answer(self._app, self.config, model, timeout, attempt)

    def _ask_once(
        self,
        messages: Sequence[Message],
        result: type[R],
        provenance: Provenance,
        max_tokens: int,
        endpoint: Endpoint,
        model: str,
        timeout: float,
    ) -> R:
        request = ChatRequest(model, with_shape(messages, result), result, max_tokens, self._payer, endpoint.is_openai)
        prompt = estimate_prompt(request.messages)
        quirks = frozenset(client.known_quirks(self._app, endpoint, model))
        cap = request.cap(quirks)
        self._writes.append(recording := self._app.start(provenance.record, self._app))  # Beside the reservation.
        with self._metered(model, TOKENS, Tokens(prompt, cap), most=request.most_tokens(quirks)) as bill:
            recording.result()
            answer = client.complete(self._app, endpoint, request, quirks, timeout)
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
            most = sum(most_tokens(text) + _MARKS_A_TEXT for text in batch)
            with self._metered(self.config.embedding_model, EMBEDDING_TOKENS, Tokens(size), most=most) as bill:
                left = timeout - (self._app.now() - started).total_seconds()
                answer = client.embed(self._app, self.config, batch, left)
                bill.tokens = Tokens(_count(answer, "usage", "prompt_tokens") or size)
            parts.append(client.unit_vectors(answer, len(batch)))
        return np.concatenate(parts) if parts else np.zeros((0, self.config.embedding_dimensions or 0), np.float32)

    def transcribe(self, data: bytes, media_type: str, *, timeout: float) -> str:
        if not self.config.transcription_model:
            raise NoModel
        rates = _LOSSLESS_RATES if "wav" in media_type or "flac" in media_type else _COMPRESSED_RATES
        seconds, longest = (ceil(len(data) / rate) or 1 for rate in rates)
        estimate, most = Tokens(seconds * TOKENS_A_SECOND), longest * TOKENS_A_SECOND
        with self._metered(self.config.transcription_model, TOKENS, estimate, most=most) as bill:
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
    def _metered(self, model: str, budget: str, estimate: Tokens, *, most: int) -> Iterator[_Bill]:
        """Reserve the most that a call can cost, and settle for what the caller puts on the bill.

        A call whose cost is never learnt keeps its whole reservation, and the history shows the estimate.
        """
        bill, price = _Bill(estimate), price_of(model, self._app.settings)
        reservation = self._reserve(budget, most)
        try:
            yield bill
        except Exception as error:
            if _may_be_billed(error):
                reservation.settle(most, amounts_of(self._purpose, budget, estimate, price))
            else:
                reservation.settle(0, {})
            if isinstance(error, ModelRejected):
                self._in_background(health.note_trouble, self._app, model, error.reason)
            raise
        else:
            amounts = amounts_of(self._purpose, budget, bill.tokens, price)
            reservation.settle(amounts.get(budget, 0), amounts)
            self._in_background(health.note_success, self._app, model)
        finally:
            if self._settles_late:
                self._has_put_off = True
            else:
                self._store()

    def _reserve(self, budget: str, tokens: int) -> Reservation:
        settling, self._settling = self._settling, []
        try:
            return self._ledger.reserve(self._payer, budget, tokens, share=self._share, offline=self._offline)
        except OverBudget:
            self._store()
            if not settling or self._offline:
                raise
        # The previous call's reservation may be what stands in the way. It is on its way back.
        wait([*settling, *self._settling])
        self._settling = []
        return self._reserve(budget, tokens)

    def _store(self) -> None:
        self._settling = [self._in_background(write) for write in self._ledger.writes()]

    def _in_background(self, write: Callable[..., None], *arguments: object) -> Future[None]:
        started = self._app.start(_logging_failures, write, *arguments)
        self._writes.append(started)
        return started


def _logging_failures(write: Callable[..., None], *arguments: object) -> None:
    try:
        write(*arguments)
    except Exception as error:
        log_failure("bookkeeping failed", error)


def _may_be_billed(error: Exception) -> bool:
    if isinstance(error, ModelBusy):
        return error.billed
    # The last two come from storing the origin, before any request is made.
    return not isinstance(error, ModelError | Overtaken | ServiceDown)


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
