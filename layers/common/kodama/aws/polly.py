"""Amazon Polly, which turns text into speech."""

from botocore.exceptions import ClientError

from kodama.aws.errors import error_code
from kodama.host import Host

# Engines differ in their default, and one answer's voices are joined into one file.
_SAMPLE_RATE = "24000"
_STANDARD_ONLY = ("Mizuki",)


class PollyRefused(Exception):
    """Polly answered with an error, so the request wasn't billed."""


def engine_of(voice: str) -> str:
    return "standard" if voice in _STANDARD_ONLY else "neural"


def synthesize(host: Host, text: str, voice: str) -> bytes:
    """An MP3. After any error but PollyRefused, the request may have been billed."""
    try:
        answer = host.client("polly").synthesize_speech(
            Text=text, VoiceId=voice, Engine=engine_of(voice), OutputFormat="mp3", SampleRate=_SAMPLE_RATE
        )
    except ClientError as error:
        raise PollyRefused(error_code(error)) from None
    return bytes(answer["AudioStream"].read())
