"""Where kept photos are in the bucket, and the links by which a platform fetches them.

A link is a small object that names a memory, so it stops working the moment that the photo is purged. Its path is also
its public address. Its name holds when it expires, and 128 random bits that stand in for a login.
"""

import re
import secrets
from datetime import datetime
from pathlib import PurePosixPath

from botocore.exceptions import ClientError

from kodama.aws.bucket import Bucket
from kodama.aws.errors import error_code
from kodama.aws.keys import Folder

_PASSING = re.compile(rf"{Folder.PICTURES}/(?P<scope>[a-z2-7]{{17}})/(?P<expires>[0-9]{{10}})-[0-9a-z]{{32}}\.[a-z]+")


def path_of(scope: str, memory_id: str) -> str:
    return Folder.PHOTOS.path(scope, f"{memory_id}.jpg")


def memory_of(path: str) -> str:
    return PurePosixPath(path).stem


def passing_path(scope: str, expires: datetime, name: str) -> str:
    """For an object that the hourly job is to remove. `name` is 32 characters and a suffix."""
    return Folder.PICTURES.path(scope, f"{int(expires.timestamp())}-{name}")


def is_live(path: str, now: datetime) -> bool:
    found = _PASSING.fullmatch(path)
    return found is not None and now.timestamp() < int(found["expires"])


def new_link(bucket: Bucket, scope: str, memory_id: str, expires: datetime) -> str:
    path = passing_path(scope, expires, f"{secrets.token_hex(16)}.jpg")
    bucket.put(path, memory_id.encode(), content_type="text/plain")
    return path


def follow_link(bucket: Bucket, path: str, now: datetime) -> bytes | None:
    """None unless it is the path of a live link to a photo that is still kept. Raises BucketDown."""
    try:
        link = bucket.get(path) if path.endswith(".jpg") and is_live(path, now) else None
        photo = link and bucket.get(path_of(path.split("/")[1], link.body.decode()))
    except ClientError as error:
        # To a role that may not list the bucket, S3 reports a missing key as AccessDenied.
        if error_code(error) != "AccessDenied":
            raise
        return None
    return photo.body if photo else None
