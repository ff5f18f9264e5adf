"""The S3 bucket. It keeps old versions, so only `purge` really removes text."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from shutil import copyfileobj
from typing import IO, Any
from urllib.parse import urlsplit

from botocore.exceptions import ClientError

from kodama.aws.errors import BucketDown, Conflict, error_code, outages_as
from kodama.aws.keys import Folder
from kodama.records import FORMAT

SMALLEST_PART = 5 << 20
"""In bytes, for every part of an upload but its last."""
_PURGE_ROUNDS = 8


@dataclass(frozen=True)
class Stored:
    body: bytes
    etag: str
    modified: datetime
    format: int = FORMAT
    """For `records.upgrade`, where the object is a record. The files that people write have no versions."""


@dataclass(frozen=True)
class Listed:
    path: str
    etag: str
    modified: datetime
    size: int
    version: str = ""


@dataclass(frozen=True)
class Form:
    """What a browser posts to store one file: these fields, and then the file."""

    url: str
    fields: dict[str, str]


class Bucket:
    def __init__(self, client: Any, name: str) -> None:
        self._client = client
        self._name = name

    def get(self, path: str, *, version: str = "", span: tuple[int, int] | None = None) -> Stored | None:
        """`span` is a start and a length, in bytes. None also if the object ends before that start."""
        options = {"VersionId": version} if version else {}
        options |= {"Range": f"bytes={span[0]}-{sum(span) - 1}"} if span else {}
        try:
            with outages_as(BucketDown):
                answer = self._call("get_object", Key=path, **options)
                body = answer["Body"].read()
        except ClientError as error:
            if error_code(error) in ("NoSuchKey", "NoSuchVersion", "InvalidRange"):
                return None
            raise
        return Stored(body, answer["ETag"], answer["LastModified"], int(answer["Metadata"].get("format", FORMAT)))

    def download(self, path: str, into: IO[bytes]) -> bool:
        """Copy an object without holding it in memory, and say whether there was one."""
        try:
            with outages_as(BucketDown):
                copyfileobj(self._call("get_object", Key=path)["Body"], into, 1 << 20)
        except ClientError as error:
            if error_code(error) == "NoSuchKey":
                return False
            raise
        return True

    def put(self, path: str, body: bytes, *, content_type: str = "application/octet-stream") -> str:
        return self._put(path, body, ContentType=content_type)

    def swap(self, path: str, body: bytes, *, etag: str | None) -> str:
        """Write only over the version with this ETag, or with None only where nothing is. Raises Conflict."""
        try:
            return self._put(path, body, **({"IfMatch": etag} if etag else {"IfNoneMatch": "*"}))
        except ClientError as error:
            if error_code(error) in ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"):
                raise Conflict(path) from None
            raise

    def begin_upload(self, path: str, *, content_type: str) -> str:
        """Only for exports, which is the one folder where `purge` looks for unfinished uploads."""
        return str(self._call("create_multipart_upload", Key=path, ContentType=content_type)["UploadId"])

    def upload_part(self, path: str, upload: str, number: int, body: bytes) -> str:
        """Returns the part's ETag. Raises Conflict if the upload has been purged."""
        return str(self._call_on_upload("upload_part", path, upload, PartNumber=number, Body=body)["ETag"])

    def finish_upload(self, path: str, upload: str, etags: Sequence[str]) -> None:
        """Raises Conflict if the upload has been purged."""
        parts = [{"PartNumber": number, "ETag": etag} for number, etag in enumerate(etags, 1)]
        self._call_on_upload("complete_multipart_upload", path, upload, MultipartUpload={"Parts": parts})

    def listing(self, prefix: str) -> list[Listed]:
        return [_listed(entry) for entry in self._entries("list_objects_v2", prefix, "Contents")]

    def paths(self, prefix: str, *, after: str, most: int) -> list[str]:
        """Fewer than `most` only at the end of the listing, though S3 may give a short page before then."""
        request = {"Bucket": self._name, "Prefix": prefix, **({"StartAfter": after} if after else {})}
        with outages_as(BucketDown):
            pages = self._client.get_paginator("list_objects_v2").paginate(**request, MaxKeys=most)
            return list(islice((entry["Key"] for page in pages for entry in page.get("Contents", ())), most))

    def versions(self, prefix: str) -> list[Listed]:
        """Every version that still has a body, each object's newest first."""
        return [_listed(entry) for entry in self._entries("list_object_versions", prefix, "Versions")]

    def deleted(self, prefix: str) -> dict[str, datetime]:
        """When each object that is hidden now was deleted."""
        markers = self._entries("list_object_versions", prefix, "DeleteMarkers")
        return {marker["Key"]: marker["LastModified"] for marker in markers if marker["IsLatest"]}

    def delete(self, path: str) -> None:
        """Hide an object. Its versions stay."""
        self._call("delete_object", Key=path)

    def purge(self, path: str, *, keep_current: bool = False) -> None:
        """Remove every version of an object, or of all objects in a folder if the path ends with a slash."""
        if not (path.startswith(f"{Folder.EXPORTS}/") and path.endswith("/")):
            self._delete_versions(path, keep_current=keep_current)
            return
        # An export that is being packed can write between our listing and our deleting, so go on until none is found.
        for _ in range(_PURGE_ROUNDS):
            if not self._abort_uploads(path) + self._delete_versions(path, keep_current=keep_current):
                return
        raise BucketDown("too much contention")

    def link(self, path: str, *, seconds: int, cached: bool = True) -> str:
        """Without `cached`, S3 tells the browser to keep no copy."""
        where = {"Bucket": self._name, "Key": path} | ({} if cached else {"ResponseCacheControl": "no-store"})
        return str(self._client.generate_presigned_url("get_object", Params=where, ExpiresIn=seconds))

    def form(self, path: str, *, size: int, seconds: int) -> Form:
        """Lets its holder store exactly `size` bytes at `path`. It can't be withdrawn, and works more than once."""
        sized = [["content-length-range", size, size]]
        signed = self._client.generate_presigned_post(Bucket=self._name, Key=path, Conditions=sized, ExpiresIn=seconds)
        return Form(signed["url"], signed["fields"])

    def origin(self) -> str:
        """The scheme and host of every link and form. It makes no request."""
        link = self._client.generate_presigned_url("head_bucket", Params={"Bucket": self._name}, ExpiresIn=1)
        return "{}://{}".format(*urlsplit(link))

    def _abort_uploads(self, prefix: str) -> int:
        uploads = self._entries("list_multipart_uploads", prefix, "Uploads")
        for upload in uploads:
            with suppress(Conflict):
                self._call_on_upload("abort_multipart_upload", upload["Key"], upload["UploadId"])
        return len(uploads)

    def _delete_versions(self, path: str, *, keep_current: bool) -> int:
        unwanted = [
            {"Key": entry["Key"], "VersionId": entry["VersionId"]}
            for entry in self._entries("list_object_versions", path, "Versions", "DeleteMarkers")
            if (path.endswith("/") or entry["Key"] == path) and not (keep_current and entry["IsLatest"])
        ]
        for start in range(0, len(unwanted), 1000):
            answer = self._call("delete_objects", Delete={"Objects": unwanted[start : start + 1000], "Quiet": True})
            if answer.get("Errors"):
                raise BucketDown(answer["Errors"][0]["Code"])
        return len(unwanted)

    def _call_on_upload(self, operation: str, path: str, upload: str, **request: Any) -> Any:
        try:
            return self._call(operation, Key=path, UploadId=upload, **request)
        except ClientError as error:
            if error_code(error) == "NoSuchUpload":
                raise Conflict(path) from None
            raise

    def _put(self, path: str, body: bytes, **options: str) -> str:
        return str(self._call("put_object", Key=path, Body=body, Metadata={"format": str(FORMAT)}, **options)["ETag"])

    def _entries(self, operation: str, prefix: str, *fields: str) -> list[dict[str, Any]]:
        with outages_as(BucketDown):
            pages = self._client.get_paginator(operation).paginate(Bucket=self._name, Prefix=prefix)
            return [entry for page in pages for name in fields for entry in page.get(name, ())]

    def _call(self, operation: str, **request: Any) -> Any:
        with outages_as(BucketDown):
            return getattr(self._client, operation)(Bucket=self._name, **request)


def _listed(entry: dict[str, Any]) -> Listed:
    return Listed(entry["Key"], entry["ETag"], entry["LastModified"], entry["Size"], entry.get("VersionId", ""))
