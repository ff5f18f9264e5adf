import pytest
from jsonschema import ValidationError

from tests.channels.specs import SPECS, check_calls
from tests.standins.scripted import Call


@pytest.mark.skipif(not SPECS.exists(), reason="the platforms' OpenAPI files are not here")
@pytest.mark.parametrize(
    ("channel", "path", "body"),
    [
        ("line", "/v2/bot/message/push", {"to": "U1", "messages": [{"type": "text", "text": 1}]}),
        ("discord", "/api/v10/channels/1/messages", {"content": "hi", "nonce": "x" * 26}),
    ],
)
def test_a_request_that_breaks_the_spec_is_caught(channel, path, body):
    with pytest.raises(ValidationError):
        check_calls(channel, [Call("POST", path, {}, {}, body)])
