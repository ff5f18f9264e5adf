"""Links that a person pastes: finding them in a message, downloading them safely, and extracting their text."""
