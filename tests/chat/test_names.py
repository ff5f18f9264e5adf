import pytest

from kodama.chat.names import named_in
from kodama.personas.library import PersonaLibrary


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("ニンボはどう思う？ レノーラも", ["nimbo", "lenora"]),
        ("ＬＥＮＯＲＡ, then Nimbo", ["lenora", "nimbo"]),
        ("こだま、教えて", ["lenora", "nimbo"]),
        ("ニンボウ寺に行った", []),
        ("Nimbostratus again", []),
        ("こだまで名古屋へ", []),
    ],
)
def test_a_name_counts_only_as_a_word_of_its_own(app, text, named):
    assert named_in(text, app.shared(PersonaLibrary), ["lenora", "nimbo"], or_kodama=True) == named
