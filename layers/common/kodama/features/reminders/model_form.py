"""For a time that the grammar can't read, the model fills in fields. Code still checks them and computes the time."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from kodama.chat.context import ChatContext
from kodama.chat.recording import own_words
from kodama.llm.errors import ModelError
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.log import log_failure
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill
from kodama.when.grammar.fields import Clock, Fields, Unclear
from kodama.when.grammar.request import Request

_LONGEST_CALL = 15
_SHORTEST_CALL = 2
_LONGEST_TEXT = 1000


class Form(BaseModel):
    is_request: bool = Field(description="The person asks to be reminded or told of something later.")
    words: str = Field(description="What they are to do, not just why, copied letter for letter from the message.")
    complete: bool = Field(description="The fields below hold everything that was said about when, with no guess.")
    in_minutes: int | None = Field(None, description="For a wait of minutes or hours.")
    days_ahead: int | None = Field(None, description="0 for today, 1 for tomorrow.")
    weeks_ahead: int | None = Field(None, description="With weekdays: 0 for this week, 1 for next.")
    year: int | None = None
    month: int | None = None
    day: int | None = Field(None, description="Of the month; -1 for its last.")
    weekdays: list[int] = Field([], description="Monday is 0.")
    nths: list[int] = Field([], description="Which of those weekdays in the month; -1 for the last.")
    hour: int | None = Field(None, description="0 to 23.")
    minute: int | None = None
    every: Literal["day", "week", "month", "year"] | None = None
    interval: int | None = Field(None, description="2 for every other.")
    skip_holidays: bool = False
    until: str = Field("", description="A repeat's last day, as YYYY-MM-DD.")


def filled_by_model(ctx: ChatContext, text: str) -> Request | None:
    """None if the model says that it is not a request. Raises ModelError."""
    now = ctx.time.astimezone(ctx.zone)
    template = ctx.app.shared(PersonaLibrary).template("reminder_fields", ctx.language)
    messages = [
        Message("system", fill(template, now=f"{now:%Y-%m-%d %A %H:%M}")),
        Message("user", text[:_LONGEST_TEXT]),
    ]
    with Meter(ctx.app, ctx.payer, "reminder") as meter:
        patient = meter.config.timeout_is_set
        longest = meter.config.timeout if patient else _LONGEST_CALL
        timeout = max(_SHORTEST_CALL, min(longest, ctx.seconds_left(for_ticket=not patient)))
        form = meter.ask(messages, Form, ctx.provenance(own_words(ctx)), timeout=timeout, max_tokens=600)
    if not form.is_request:
        return None
    # Only what the person wrote may come back as their words.
    words = form.words.strip()
    words = words if words and words in text and len(text) <= _LONGEST_TEXT else text
    try:
        return Request(_fields(form), words) if form.complete else Request(Fields(), words, Unclear("unread_time"))
    except ValueError:
        return Request(Fields(), words, Unclear("unread_time"))


def with_the_models_help(ctx: ChatContext, request: Request, text: str) -> Request:
    """The request as it is, unless the grammar met words that it doesn't know and the model can read them."""
    if not request.doubt or request.doubt.name not in ("unread", "unread_time"):
        return request
    try:
        filled = filled_by_model(ctx, text)
    except ModelError as error:
        log_failure("no help with a time", error, event=ctx.request)
        return request
    return filled if filled and filled.fields.said else request


def _fields(form: Form) -> Fields:
    until = date.fromisoformat(form.until) if form.until else None
    return Fields(
        **form.model_dump(include={"days_ahead", "weeks_ahead", "year", "weekdays", "nths", "every"}),
        interval=form.interval if form.every else None,
        later_seconds=form.in_minutes * 60 if form.in_minutes else None,
        months=(form.month,) if form.month else (),
        days=(form.day,) if form.day else (),
        clocks=() if form.hour is None else (Clock(hour=form.hour, minute=abs(form.minute or 0), exact=True),),
        skip_holidays=form.skip_holidays or None,
        until=Fields(year=until.year, months=(until.month,), days=(until.day,)) if until else None,
    )
