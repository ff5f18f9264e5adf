"""The steps of setup, in order. One that fails keeps what worked before, and doesn't stop the others."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial

from kodama.features.health.tasks import owners
from kodama.settings import SERVICE_SECRETS, WEBHOOK_SECRETS
from kodama_cli.doctor.findings import Finding, findings_of, found
from kodama_cli.setup import discord, line, model, second_model
from kodama_cli.setup.guide import Guide
from kodama_cli.setup.invitations import withdraw_spare_codes
from kodama_cli.setup.pairing import pair_owner

NAMES = ("model", "second", "line", "discord", "search")


@dataclass(frozen=True)
class Step:
    name: str
    keys: tuple[str, ...]
    """Any of these, stored or in the environment, shows that the owner wants it."""
    run: Callable[[], Iterable[Finding]]
    usual: bool = True
    on_request: bool = False
    """It is never a question: it is taken when named, or when its settings are given and nothing is asked."""
    retry: Callable[[], Iterable[Finding]] | None = None
    """What runs after a failure, if that differs. A provider that was named is then only the suggested answer."""


def set_up(guide: Guide, only: Collection[str] = (), provider: str = "") -> bool:
    """Whether every step that was wanted went through."""
    first = partial(model.connect_model, guide, provider)
    second = partial(second_model.connect_second_model, guide, provider if only and "model" not in only else "")
    steps = (
        Step("model", (model.KEY, model.URL, "KODAMA_EMBEDDING_BASE_URL"), first, retry=partial(first, again=True)),
        Step("second", (second_model.MODEL,), second, on_request=True, retry=partial(second, again=True)),
        Step("line", line.KEYS, partial(line.connect_line, guide)),
        Step("discord", discord.KEYS, partial(discord.connect_discord, guide)),
        Step("search", ("TAVILY_API_KEY",), partial(model.connect_search, guide), usual=False),
    )
    guide.tell("welcome" if guide.stack else "welcome_local", stack=guide.stack)
    if guide.target.local and (lent := guide.offered((*WEBHOOK_SECRETS, *SERVICE_SECRETS))):
        guide.tell("environment_wins", names=", ".join(lent))
    named = {*only, *(["model"] if provider else [])}
    taken = [step for step in steps if not only or step.name in only]
    failed = [step.name for step in taken if not _run_step(guide, step, named=step.name in named)]
    _conclude(guide, failed)
    return not failed


def _run_step(guide: Guide, step: Step, *, named: bool) -> bool:
    if step.on_request and not named and (guide.interactive or not guide.offered(step.keys)):
        return True
    guide.tell(f"about_{step.name}" if guide.interactive else f"heading_{step.name}")
    known = bool(guide.offered(step.keys) or guide.stored().keys() & set(step.keys))
    likely = known or (step.usual and not _has_channel(guide))
    wanted = named or (guide.agrees(f"want_{step.name}", default=likely) if guide.interactive else known)
    if not wanted:
        guide.tell("skipped")
        return True
    run = step.run
    while True:
        failed = False
        for finding in findings_of(run):
            guide.show(finding)
            failed |= finding.status == "fail"
        if not (failed and guide.interactive and guide.agrees("try_again", default=True)):
            return not failed
        run = step.retry or step.run


def _has_channel(guide: Guide) -> bool:
    return bool(_channels(guide))


def _channels(guide: Guide) -> list[str]:
    stored = guide.stored().keys()
    return [name for name, keys in (("line", line.KEYS), ("discord", discord.KEYS)) if not stored.isdisjoint(keys)]


def _conclude(guide: Guide, failed: Collection[str]) -> None:
    outputs = guide.target.outputs
    if guide.stack and not guide.public_url:
        guide.tell("addresses", line=outputs["LineWebhookUrl"], discord=outputs["DiscordWebhookUrl"])
    if guide.stack and not _has_channel(guide):
        guide.show(found("warn", "no_channel"))
    closing = "finished"
    if owners(guide.app):
        withdraw_spare_codes(guide.app)
        guide.tell("has_owner")
    elif guide.stack or _has_channel(guide):
        working = [channel for channel in _channels(guide) if channel not in failed]
        closing = "finished" if pair_owner(guide, working) else "unpaired"
    guide.tell("unfinished" if failed else closing)
