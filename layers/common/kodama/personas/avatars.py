"""A character's picture, as the public avatar route serves it. The webhook uses this, so it imports no SDK."""

import struct
from typing import TYPE_CHECKING

from botocore.exceptions import ClientError

from kodama.aws.errors import BucketDown, error_code
from kodama.aws.keys import Folder
from kodama.personas.layout import AVATAR, AVATAR_BYTES, is_id, starter_file

if TYPE_CHECKING:
    from kodama.aws.bucket import Bucket

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def read_avatar(bucket: "Bucket", persona_id: str) -> bytes | None:
    if not is_id(persona_id):
        return None
    try:
        stored = bucket.get(Folder.PERSONAS.path(persona_id, AVATAR))
    except BucketDown:
        stored = None
    except ClientError as error:
        # To a role that may not list the bucket, S3 reports a missing key as AccessDenied.
        if error_code(error) != "AccessDenied":
            raise
        stored = None
    return stored.body if stored and png_size(stored.body) else starter_file(persona_id, AVATAR)


def png_size(data: bytes) -> tuple[int, int] | None:
    """Width and height, or None for anything but a PNG that is small enough to serve."""
    if not data.startswith(PNG_SIGNATURE) or data[12:16] != b"IHDR" or not 24 <= len(data) <= AVATAR_BYTES:
        return None
    width, height = struct.unpack(">II", data[16:24])
    return width, height
