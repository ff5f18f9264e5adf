"""`kodama when`: the time reader on its own. It opens no stack and calls no model."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import click

from kodama.people.language import language_of
from kodama.texts import Problem
from kodama.when.grammar.fields import Unclear
from kodama.when.grammar.request import overheard_request
from kodama.when.grammar.when import When, read_fields, resolve
from kodama.when.wording import moment_text, problem_text, rule_text
from kodama.when.zones import find_zone
from kodama_cli.options import Invocation, emit, json_option, pass_invocation, plain


@click.command("when")
@click.argument("text", nargs=-1, required=True)
@click.option("--now", metavar="ISO", help="Read it as if at this time.")
@click.option("--tz", metavar="ZONE", help="The time zone (by default KODAMA_TIMEZONE, or this computer's).")
@json_option
@pass_invocation
def command(invocation: Invocation, text: tuple[str, ...], now: str | None, tz: str | None, as_json: bool) -> None:
    """Show how a reminder's time is read: the time, the next three if it repeats, or a question.

    \b
    kodama when 明日の朝7時
    kodama when "remind me every other Tuesday at 8 to water the plants"
    kodama when "毎月末の20時" --now 2026-03-04T21:30:00+09:00 --tz Asia/Tokyo --json
    """
    written = " ".join(text)
    zone = _zone(tz or invocation.environ.get("KODAMA_TIMEZONE"))
    language = language_of(written) or invocation.language
    try:
        when = _read(written, _moment(now, zone), zone)
    except Unclear as unclear:
        question = problem_text(unclear, language)
        return emit({"ask": question}) if as_json else click.echo(plain(question))
    coming = when.coming(zone, 3)
    if as_json:
        return emit({"next": [moment.isoformat() for moment in coming]})
    if when.rule:
        click.echo(rule_text(when.rule, language))
    for moment in coming:
        click.echo(f"{moment_text(moment, zone, language)} ({zone.key})")
    return None


def _read(text: str, now: datetime, zone: ZoneInfo) -> When:
    request = overheard_request(text)
    if request and request.doubt:
        raise request.doubt
    return resolve(request.fields if request else read_fields(text), now, zone)


def _zone(name: str | None) -> ZoneInfo:
    if not name:
        from tzlocal import get_localzone_name

        name = get_localzone_name() or "UTC"
    if not (found := find_zone(name)):
        raise Problem("when.bad_zone", value=name)
    return ZoneInfo(found)


def _moment(written: str | None, zone: ZoneInfo) -> datetime:
    if written is None:
        return datetime.now(UTC)
    try:
        moment = datetime.fromisoformat(written)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(zone)
    except (ValueError, OverflowError):
        raise Problem("when.bad_now", value=written) from None
