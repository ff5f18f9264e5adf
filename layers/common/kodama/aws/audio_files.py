"""The audio of spoken replies, kept in the bucket for a platform that fetches it by a link.

A file's path is also its public address. Its name holds when it expires, and 128 random bits that stand in for a login.
"""

import re
import secrets
from datetime import datetime

from botocore.exceptions import ClientError

from kodama.aws.bucket import Bucket
from kodama.aws.errors import error_code
from kodama.aws.keys import Folder

_PATH = re.compile(rf"{Folder.AUDIO}/[a-z2-7]{{17}}/(?P<expires>[0-9]{{10}})-[0-9a-f]{{32}}\.mp3")


def new_name(expires: datetime) -> str:
    return f"{int(expires.timestamp())}-{secrets.token_hex(16)}.mp3"


def is_live(path: str, now: datetime) -> bool:
    found = _PATH.fullmatch(path)
    return found is not None and now.timestamp() < int(found["expires"])


def read(bucket: Bucket, path: str, now: datetime) -> bytes | None:
    """None unless it is the path of a live audio file. Raises BucketDown."""
    try:
        stored = bucket.get(path) if is_live(path, now) else None
    except ClientError as error:
        # To a role that may not list the bucket, S3 reports a missing key as AccessDenied.
        if error_code(error) != "AccessDenied":
            raise
        return None
    return stored.body if stored else None
