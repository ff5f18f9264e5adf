import pytest

from kodama.people.directory import change_person
from kodama.personas import layout, transfer
from kodama.texts import say


@pytest.fixture(params=["en", "ja"])
def language(request):
    return request.param


@pytest.fixture
def environ(request):
    chosen = getattr(request.node, "callspec", None) and request.node.callspec.params.get("language")
    return {"KODAMA_LANGUAGE": chosen or "en"}


@pytest.fixture
def text(environ):
    return lambda key, **values: say(environ["KODAMA_LANGUAGE"], key, **values)


def owner_on(platform):
    user = platform.person("Aki")
    change_person(platform.stack.app, user.person_id, lambda person: person.but(owner=True))
    return user


@pytest.fixture
def owner(platform):
    return owner_on(platform)


@pytest.fixture
def phone(on_line):
    """The owner, on LINE."""
    return owner_on(on_line)


@pytest.fixture
def added(app):
    """The ids of the characters that didn't ship with the code."""
    return lambda: [it for it in transfer.persona_ids(app) if it not in layout.starters()]
