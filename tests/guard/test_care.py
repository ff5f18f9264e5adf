import pytest

from kodama.guard.care import care_message


@pytest.mark.parametrize("language", ["ja", "en"])
@pytest.mark.parametrize(
    ("zone", "helpline", "emergency"),
    [
        ("Asia/Tokyo", "0120-279-338", "119"),
        ("Japan", "0120-279-338", "119"),
        ("America/Indiana/Knox", "988 Suicide & Crisis Lifeline", "911"),
        ("US/Pacific", "988 Suicide & Crisis Lifeline", "911"),
        ("America/Toronto", "9-8-8", "911"),
        ("Europe/London", "116 123", "999"),
        ("Europe/Dublin", "1800 247 247", "112"),
        ("Australia/Perth", "13 11 14", "000"),
        ("Pacific/Auckland", "1737", "111"),
        ("Asia/Calcutta", "14416", "112"),
    ],
)
def test_help_is_that_of_the_persons_country_in_either_language(language, zone, helpline, emergency):
    message = care_message(language, zone)
    assert helpline in message
    assert emergency in message
    assert "findahelpline.com" in message


@pytest.mark.parametrize("zone", ["UTC", "America/Lima", "", "Not/AZone"])
def test_elsewhere_no_number_is_guessed(zone):
    message = care_message("en", zone)
    assert "findahelpline.com" in message
    assert "local emergency number" in message
    assert not any(character.isdigit() for character in message)
