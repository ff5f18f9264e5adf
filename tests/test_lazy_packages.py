"""Importing a package's names on demand: on made-up packages, and on the SDKs as they are installed."""

import subprocess
import sys
from importlib import import_module

import pytest

from kodama.lazy_packages import import_on_demand, put_off_index

INDEX = '"""An index."""\nfrom __future__ import annotations\nfrom .cat import Cat as Pet\nfrom .dog import Dog\n'
EVERY_NAME = """
import sys
from kodama.channels.line.api import load_sdk
load_sdk()
for package in sys.argv[1:]:
    index = __import__(package, fromlist=["__name__"])
    assert "__getattr__" in vars(index), f"{package} is no longer a plain index, and is imported whole"
    for name in reversed(index.__all__):
        getattr(index, name)
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    name = tmp_path.name

    def make(index, only=""):
        (tmp_path / name).mkdir()
        for module, source in {"__init__": index, "cat": "class Cat: ...", "dog": "class Dog: ...\ndog = 1"}.items():
            (tmp_path / name / f"{module}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        if only:
            put_off_index(name)
            import_module(f"{name}.{only}")
        else:
            import_on_demand(name)
        return sys.modules[name] if only else import_module(name)

    yield make
    for module in [module for module in sys.modules if module.split(".")[0] == name]:
        del sys.modules[module]


def loaded(package):
    return {name.split(".")[1] for name in sys.modules if name.startswith(f"{package.__name__}.")}


def test_a_name_is_imported_when_it_is_asked_for_and_no_other(package):
    pets = package(INDEX)
    assert loaded(pets) == set()
    assert pets.Pet.__name__ == "Cat"
    assert loaded(pets) == {"cat"}


def test_every_name_is_listed_and_a_wrong_one_is_the_usual_error(package):
    pets = package(INDEX)
    assert pets.__all__ == ["Pet", "Dog"]
    assert {"Pet", "Dog"} <= set(dir(pets))
    with pytest.raises(AttributeError, match="has no attribute 'Cat'"):
        _ = pets.Cat


@pytest.mark.parametrize(
    "line", ["LEGS = 4", "import os", "from . import dog", "from .dog import *", "from .dog import dog"]
)
def test_a_package_that_is_more_than_an_index_is_imported_as_usual(package, line):
    pets = package(INDEX + line)
    assert loaded(pets) == {"cat", "dog"}
    assert {"Pet", "Dog"} <= vars(pets).keys()


def test_one_module_can_be_had_alone_and_its_package_still_works(package):
    pets = package(INDEX + "LEGS = 4", only="dog")
    assert loaded(pets) == {"dog"}
    assert (pets.LEGS, pets.Pet.__name__) == (4, "Cat")


def test_every_class_that_lines_sdk_offers_can_still_be_had():
    subprocess.run(
        [sys.executable, "-c", EVERY_NAME, "linebot.v3.messaging", "linebot.v3.messaging.models"], check=True
    )
