"""What keeps a cold reply quick, as far as it can be counted. benchmarks/cold_start.py times it."""

import gc
import json
import shutil
import subprocess
import sys
from pathlib import Path

import botocore.session
import pytest
from botocore.loaders import Loader

from kodama.collector import loading_for_good
from kodama_cli.local.template import ROOT
from layers.common.build_layer import SERVICES, shorten_service_models

PLAIN_REPLY = """
import json, ssl, sys
from kodama.conversation.talk import choose
from tests.rig.world import World

read, load = [], ssl.SSLContext.load_verify_locations
ssl.SSLContext.load_verify_locations = lambda *given, **named: (read.append(1), load(*given, **named))
with World(sys.argv[1]) as world:
    person = world.person()
    choose(world.stack.app, person.place, cast=("gonroku",))
    assert world.say(person).sends
print(json.dumps({"modules": list(sys.modules), "readings of the certificates": len(read)}))
"""
COLLECTIONS = """
import gc, sys, typing
import kodama.collector
handler = compile(open(sys.argv[1]).read(), sys.argv[1], "exec")
gc.collect()
before = sum(generation["collections"] for generation in gc.get_stats())
exec(handler, {})
print(sum(generation["collections"] for generation in gc.get_stats()) - before, gc.isenabled())
"""


def run(script, *arguments):
    return subprocess.check_output([sys.executable, "-c", script, *arguments], cwd=ROOT, text=True).splitlines()[-1]


@pytest.fixture(scope="module", params=["line", "discord"])
def reply(request):
    return json.loads(run(PLAIN_REPLY, request.param))


def inside(package, reply):
    return [name for name in reply["modules"] if f"{name}.".startswith(f"{package}.")]


def test_a_plain_reply_goes_through_the_openai_sdk_and_loads_few_of_its_types(reply):
    assert "openai._base_client" in reply["modules"]
    assert len(inside("openai.types", reply)) <= 20


def test_it_loads_neither_lines_older_api_nor_its_asynchronous_one(reply):
    assert len(inside("linebot", reply)) <= 120
    assert [name for name in inside("linebot", reply) if "async" in name or name.startswith("linebot.models")] == []


def test_it_loads_one_languages_stemmer(reply):
    assert [name for name in reply["modules"] if name.endswith("_stemmer")] == ["snowballstemmer.english_stemmer"]


def test_it_loads_nothing_that_only_forgetting_needs(reply):
    assert not {"kodama.forgetting.sweep", "kodama.forgetting.pruning"} & set(reply["modules"])


def test_it_reads_the_root_certificates_at_most_once(reply):
    assert reply["readings of the certificates"] <= 1


@pytest.mark.parametrize("function", ["webhook", "reply", "summarize", "research", "web"])
def test_no_garbage_is_collected_while_a_function_loads(function):
    assert run(COLLECTIONS, f"functions/{function}/{function}.py") == "0 True"


def test_garbage_is_not_kept_when_there_was_nothing_to_load():
    frozen = gc.get_freeze_count()
    with loading_for_good():
        pass
    assert gc.get_freeze_count() <= frozen


def test_the_collector_runs_again_after_an_import_that_fails():
    with pytest.raises(ImportError), loading_for_good():
        raise ImportError
    assert gc.isenabled()


@pytest.fixture(scope="module")
def shortened(tmp_path_factory):
    """A session that has only the layer's descriptions of the services."""
    whole, data = Path(Loader.BUILTIN_DATA_PATH), tmp_path_factory.mktemp("botocore") / "data"
    others = {path.name for path in whole.iterdir() if path.is_dir()} - SERVICES
    shutil.copytree(whole, data, ignore=lambda folder, _: others if Path(folder) == whole else ())
    shorten_service_models(data)
    session = botocore.session.Session()
    session.register_component("data_loader", Loader([str(data)], include_default_search_paths=False))
    return session


def described(session, service):
    client = session.create_client(service, "ap-northeast-1", aws_access_key_id="a", aws_secret_access_key="b")
    model = client.meta.service_model
    shapes = {name: list(getattr(model.shape_for(name), "members", ())) for name in model.shape_names}
    options = [option.name for option in model.client_context_parameters]
    return (client.meta.endpoint_url, model.operation_names, shapes, options), model.documentation


@pytest.mark.parametrize("service", sorted(SERVICES))
def test_the_layers_description_of_a_service_lacks_only_its_documentation(shortened, service):
    whole, _ = described(botocore.session.Session(), service)
    assert described(shortened, service) == (whole, "")
