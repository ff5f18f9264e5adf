"""A stand-in for Polly that can't speak. It answers with silence, about as long as the speech would be."""

import io
from math import ceil

from kodama.log import logger
from kodama_cli.local.clients import Answer, Request, ServiceError, require_supported

VARIABLES = {"KODAMA_POLLY_IS_A_STAND_IN": "1"}
"""Given to every local function, so that `/voice` tells people not to expect a voice."""

_MAX_CHARACTERS = 3000
# 24 milliseconds of MPEG-2 Layer III, in mono at 24 kHz and 48 kbit/s.
_SILENT_FRAME = b"\xff\xf3\x64\xc0".ljust(144, b"\0")
_FRAMES_A_BYTE = 2.5


def synthesize_speech(request: Request) -> Answer:
    require_supported(request, "Text", "VoiceId", "Engine", "OutputFormat", "SampleRate")
    if (request["OutputFormat"], request.get("SampleRate")) != ("mp3", "24000"):
        raise NotImplementedError("the local stack makes only MP3 at 24 kHz")
    text = request["Text"]
    if len(text) > _MAX_CHARACTERS:
        raise ServiceError("TextLengthExceededException")
    logger.warning("the local stack has no Polly, so this audio is silence")
    # By bytes, since a Japanese character takes about three times as long to say as a letter.
    silence = _SILENT_FRAME * ceil(len(text.encode()) * _FRAMES_A_BYTE)
    return {"AudioStream": io.BytesIO(silence), "ContentType": "audio/mpeg", "RequestCharacters": len(text)}
