import pytest


@pytest.fixture
def aki(english, on_line):
    """It is Wednesday, 12:05."""
    return on_line.person("Aki")
