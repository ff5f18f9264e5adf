"""The parts of S3's unfinished multipart uploads. Part 0 stands for the upload itself, and holds its headers."""

import hashlib
import json
import sqlite3
from uuid import uuid4

from kodama.clock import Clock
from kodama_cli.local.clients import Answer, Request, ServiceError, require_supported
from kodama_cli.local.database import Database

_SMALLEST_PART = 5 << 20


class Uploads:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    def create_multipart_upload(self, request: Request) -> Answer:
        require_supported(request, "Bucket", "Key", "ContentType")
        upload, headers = uuid4().hex, json.dumps({"ContentType": request.get("ContentType"), "Metadata": {}})
        self._store(upload, request["Key"], 0, headers.encode())
        return {"UploadId": upload}

    def upload_part(self, request: Request) -> Answer:
        require_supported(request, "Bucket", "Key", "UploadId", "PartNumber", "Body")
        with self._database.transaction():
            self._parts(request)
            return {"ETag": self._store(request["UploadId"], request["Key"], request["PartNumber"], request["Body"])}

    def complete_multipart_upload(self, request: Request) -> Answer:
        require_supported(request, "Bucket", "Key", "UploadId", "MultipartUpload")
        with self._database.transaction() as sql:
            stored, listed = self._parts(request), request["MultipartUpload"]["Parts"]
            parts = [stored.get(part["PartNumber"]) for part in listed]
            chosen = [row for row, part in zip(parts, listed, strict=True) if row and row["etag"] == part["ETag"]]
            if len(chosen) < len(listed):
                raise ServiceError("InvalidPart")
            if any(row["size"] < _SMALLEST_PART for row in chosen[:-1]):
                raise ServiceError("EntityTooSmall")
            size, etag = sum(row["size"] for row in chosen), _etag("".join(row["etag"] for row in chosen).encode())
            added = sql.execute(
                "INSERT INTO objects (key, modified, etag, size, headers, body) VALUES (?, ?, ?, ?, ?, zeroblob(?))",
                [request["Key"], self._now(), etag, size, _body(sql, stored[0]).decode(), size],
            )
            # A part at a time, since the whole may be larger than a function's memory.
            with sql.blobopen("objects", "body", added.lastrowid or 0) as body:
                for row in chosen:
                    body.write(_body(sql, row))
            self.abort_multipart_upload(request)
        return {"ETag": etag}

    def abort_multipart_upload(self, request: Request) -> Answer:
        with self._database.transaction() as sql:
            self._parts(request)
            sql.execute("DELETE FROM parts WHERE upload = ?", [request["UploadId"]])
        return {}

    def list_multipart_uploads(self, request: Request) -> Answer:
        require_supported(request, "Bucket", "Prefix")
        with self._database.transaction(write=False) as sql:
            rows = sql.execute("SELECT key, upload FROM parts WHERE number = 0 ORDER BY key").fetchall()
        found = [{"Key": key, "UploadId": upload} for key, upload in rows if key.startswith(request.get("Prefix", ""))]
        return {"IsTruncated": False, **({"Uploads": found} if found else {})}

    def abort_older_than(self, seconds: float) -> None:
        with self._database.transaction() as sql:
            old = "SELECT upload FROM parts WHERE number = 0 AND modified <= ?"
            sql.execute(f"DELETE FROM parts WHERE upload IN ({old})", [self._now() - seconds])

    def _parts(self, request: Request) -> dict[int, sqlite3.Row]:
        with self._database.transaction(write=False) as sql:
            select = "SELECT rowid, number, etag, size FROM parts WHERE upload = ? AND key = ?"
            parts = {row["number"]: row for row in sql.execute(select, [request["UploadId"], request["Key"]])}
        if not parts:
            raise ServiceError("NoSuchUpload", status=404)
        return parts

    def _store(self, upload: str, key: str, number: int, body: bytes) -> str:
        with self._database.transaction() as sql:
            add = "REPLACE INTO parts (upload, key, number, modified, etag, size, body) VALUES (?, ?, ?, ?, ?, ?, ?)"
            sql.execute(add, [upload, key, number, self._now(), etag := _etag(body), len(body), body])
        return etag

    def _now(self) -> float:
        return self._clock.now().timestamp()


def _body(sql: sqlite3.Connection, part: sqlite3.Row) -> bytes:
    return bytes(sql.execute("SELECT body FROM parts WHERE rowid = ?", [part["rowid"]]).fetchone()[0])


def _etag(body: bytes) -> str:
    return f'"{hashlib.md5(body, usedforsecurity=False).hexdigest()}"'
