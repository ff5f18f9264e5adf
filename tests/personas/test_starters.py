import pytest

from kodama.guard.screen import Verdict, screen
from kodama.personas import layout
from kodama.personas.avatars import png_size
from kodama.personas.library import PersonaLibrary
from kodama.personas.mistakes import mistakes_in
from kodama.texts import LANGUAGES, say


@pytest.mark.parametrize("persona_id", layout.starters())
def test_a_starter_has_no_mistakes_and_a_small_square_avatar(persona_id):
    files = {name: path.read_bytes() for name, path in layout.starters()[persona_id].items()}
    assert mistakes_in(persona_id, files, persona_id) == []
    assert png_size(files["avatar.png"]) == (512, 512)
    assert len(files["avatar.png"]) < 100_000


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_fresh_stack_has_the_past_self_and_three_companions(app, language):
    echo, *companions = everyone = app.shared(PersonaLibrary).all(language)
    assert [persona.id for persona in everyone] == ["echo", "gonroku", "lenora", "nimbo"]
    assert (echo.name, echo.max_chars) == ({"ja": "過去の自分", "en": "Past self"}[language], 200)
    assert all(persona.facets and persona.interests and persona.tagline for persona in companions)
    for persona in everyone:
        assert persona.language == language
        assert say(language, "personas.examples_note") in persona.core
        assert screen(" ".join([persona.core, *(facet.text for facet in persona.facets)])) == Verdict.OK
