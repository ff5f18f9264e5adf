"""What a release has promised stays: each line of interfaces.json must still be offered. Additions are free.

The lines were taken from commit 6b68567, by the same functions that take them from this code.
"""

import json
import re
from pathlib import Path

import click
import pytest

from kodama.channels.discord.registration import slash_commands
from kodama_cli.local.server import web_app
from kodama_cli.local.stack import LocalStack
from kodama_cli.local.template import read_template
from kodama_cli.main import cli

ROOT = Path(__file__).parents[2]
PROMISED = json.loads(Path(__file__).with_name("interfaces.json").read_text("utf-8"))


def check(section, offered):
    assert sorted(set(PROMISED[section]) - set(offered)) == []


def test_discords_commands_keep_their_names_aliases_and_options():
    offered = []
    for command in slash_commands():
        offered += [f"/{command['name']} /{alias}" for alias in command.get("name_localizations", {}).values()]
        offered += [
            f"/{command['name']} {option['name']} type={option['type']} required={option['required']}"
            for option in command["options"]
        ]
    check("chat commands", offered)


def test_each_chat_command_is_answered_and_its_alias_does_the_same(on_line):
    pairs = [line.split() for line in PROMISED["chat commands"] if " /" in line]
    assert len(pairs) == 35
    aki = on_line.person()
    aki.say("/language en")
    unknown = aki.say("/nonsense").text.partition("nonsense")[0]
    for name, alias in pairs:
        by_name, by_alias = aki.say(name).text, aki.say(alias).text
        assert by_name, name
        assert not by_name.startswith(unknown), name
        # Further on, some hold a new code or link.
        assert by_name[:12] == by_alias[:12], name


def command_line(command, path):
    yield path
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    for position, argument in enumerate(arguments, 1):
        yield f"{path} argument {position}"
        yield from [f"{path} argument {position} is optional"] * (not argument.required)
        yield from [f"{path} argument {position} repeats"] * (argument.nargs == -1)
        yield from (f"{path} argument {position} = {choice}" for choice in getattr(argument.type, "choices", ()))
    for option in (parameter for parameter in command.params if parameter not in arguments):
        for name in option.opts:
            yield f"{path} {name}{'' if option.is_flag else ' VALUE'}{' (required)' * option.required}"
            yield from [f"{path} {name} repeats"] * option.multiple
            yield from (f"{path} {name} = {choice}" for choice in getattr(option.type, "choices", ()))
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from command_line(command.get_command(None, name), f"{path} {name}")


def test_the_command_line_keeps_its_commands_arguments_and_options():
    check("command line", command_line(cli, "kodama"))


def fields_in(value, path):
    if isinstance(value, dict):
        for name, part in value.items():
            yield from fields_in(part, f"{path}.{name}")
    elif isinstance(value, list):
        yield f"{path}: list"
        for part in value:
            yield from fields_in(part, f"{path}[]")
    else:
        yield path
        yield from [f"{path}: {type(value).__name__}"] * (value is not None)


def test_json_output_keeps_its_fields_and_their_types(released, owner_runs, line, model):
    aki, ben, curious = (f"line:{line.add_user(name)}" for name in ("Aki", "Ben", "Curious"))
    Path("diary.jsonl").write_text('{"time": "2026-01-01T09:00:00+09:00", "text": "New year."}\n')
    Path("card.json").write_text('{"name": "Rin", "description": "A calm librarian.", "first_mes": "Hello."}')
    Path("broken/en").mkdir(parents=True)
    Path("broken/en/core.md").write_text("---\nname: [\n---\n")
    offered = []

    def run(command, *arguments, typing=None):
        ran = owner_runs(*command.split(), *arguments, "--json", on=released, typing=typing)
        assert ran.rows, (command, ran.err)
        offered.extend(field for row in ran.rows for field in fields_in(row, f"{command} "))
        return ran.rows

    run("memories", "--as", aki)
    run("recall", "zebra", "--as", aki)
    run("mission", "--as", aki)
    run("prompt", "Hello", "--as", aki)
    run("when", "tomorrow 7am", "--now", "2026-06-10T12:00", "--tz", "UTC")  # In the small hours, it would ask.
    run("when", "call the dentist")
    run("import", "diary.jsonl")
    run("import --undo", run("import --list")[0]["id"])
    run("persona list")
    run("persona new", "kai", "--name", "Kai")
    run("persona check", "broken")
    run("persona push", "kai")
    run("persona pull", "kai", "pulled")
    run("persona remove", "kai", "--yes")
    run("persona import", "card.json")
    run("life", "--as", curious)
    run("vault pull", "notes", "--as", ben)
    Path("notes/nimbo/Mine.md").write_text("A note of my own.")
    run("vault push", "notes", "--as", ben)
    run("wishes")
    run("doctor")
    run("invite")
    run("people list")
    for by in ("day", "purpose", "person"):
        run(f"usage --by {by}")
    run("export", "backup")
    run("restore", "backup")
    run("dlq list", "--text")
    run("dlq redrive")
    run("chat", typing=["/help"])
    answers = {
        "Wanting": {"topic": "moss", "outcome": "Know how moss drinks."},
        "Planning": {"steps": ["moss water"]},
        "Finding": {"summary": "Moss drinks through its leaves."},
    }
    model.respond = lambda request: answers.get(request.schema_name)
    run("life simulate", "--days", "1", "--made-up-search", "--as", ben)
    check("json", offered)


@pytest.mark.parametrize(("name", "value"), PROMISED["settings"].items())
def test_a_setting_reaches_the_functions_and_is_read_there(name, value, clock):
    with LocalStack(None, {name: value}, clock=clock) as stack:
        assert value in (stack.app_of("reply").settings.get(name), stack.webhook_secrets.values().get(name))
    # The lists of what is stored as a secret name a setting without reading it.
    source = "".join(path.read_text("utf-8") for path in (ROOT / "layers/common/kodama").rglob("*.py"))
    assert name in re.findall(r"""["'](\w+)["']""", re.sub(r"(?m)^\w+_SECRETS = \([^)]*\)", "", source))


def test_the_webhook_and_serve_keep_their_routes(stack, line, discord):
    web = web_app(stack).test_client()
    for stand_in in (line, discord):
        signed = stand_in.say(stand_in.add_user("Aki"), "Hello")
        assert web.post(f"/{stand_in.channel}", headers=dict(signed.headers), data=signed.body).status_code == 200
    assert web.get("/health").json["pending"] == 2
    assert web.get("/avatars/nimbo.png").data.startswith(b"\x89PNG")


def test_the_console_keeps_its_routes(console_site):
    rules = console_site.url_map.iter_rules()
    routes = ((method, re.sub("<[^>]+>", "*", rule.rule)) for rule in rules for method in rule.methods)
    check("console", (f"{method} {path}" for method, path in routes if method not in ("HEAD", "OPTIONS")))


def test_the_template_keeps_its_parameters_and_outputs():
    template = read_template()
    offered = [f"output {name}" for name in template["Outputs"]]
    for name, parameter in template["Parameters"].items():
        offered.append(f"parameter {name}: {parameter['Type']}{', optional' * ('Default' in parameter)}")
        offered += [f"parameter {name} = {value}" for value in parameter.get("AllowedValues", ())]
    check("template", offered)


def test_the_makefile_keeps_its_targets():
    check("make", re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text("utf-8")))
