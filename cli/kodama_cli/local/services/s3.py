"""One versioned bucket. A version with no ETag is a delete marker."""

import hashlib
import io
import json
import sqlite3
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import groupby, pairwise
from shutil import copyfileobj
from typing import IO, Any
from urllib.parse import parse_qsl, unquote
from uuid import uuid4

from kodama.clock import Clock
from kodama_cli.local.clients import Answer, Request, ServiceError, require_supported
from kodama_cli.local.database import Database
from kodama_cli.local.services.presigning import Presigner
from kodama_cli.local.services.uploads import Uploads

_DAY = 86400


class S3(Uploads):
    def __init__(self, database: Database, clock: Clock, properties: Mapping[str, Any]) -> None:
        super().__init__(database, clock)
        self._rules = properties["LifecycleConfiguration"]["Rules"]
        self.cors_rules = properties.get("CorsConfiguration", {}).get("CorsRules", [])
        self.presigner = Presigner(clock)

    def get_object(self, request: Request) -> Answer:
        require_supported(request, "Bucket", "Key", "VersionId", "Range")
        with self._database.transaction(write=False) as sql:
            row = sql.execute(
                "SELECT version, key, modified, etag, size, headers FROM objects"
                " WHERE key = ? AND version = coalesce(?, version) ORDER BY version DESC LIMIT 1",
                [request["Key"], request.get("VersionId")],
            ).fetchone()
            if not row or not row["etag"]:
                raise ServiceError("NoSuchVersion" if "VersionId" in request else "NoSuchKey", status=404)
            first, _, last = request.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
            with sql.blobopen("objects", "body", row["version"], readonly=True) as stored:
                stored.seek(min(int(first), len(stored)))
                body = stored.read(int(last) + 1 - int(first) if last else -1)
        return {**_entry(row), **json.loads(row["headers"]), "Body": io.BytesIO(body)}

    def put_object(self, request: Request) -> Answer:
        require_supported(request, "Bucket", "Key", "Body", "ContentType", "Metadata", "IfMatch", "IfNoneMatch")
        if len(request["Key"].encode()) > 1024:
            raise ServiceError("KeyTooLongError")
        body = request["Body"].encode() if isinstance(request["Body"], str) else bytes(request["Body"])
        etag = f'"{hashlib.md5(body, usedforsecurity=False).hexdigest()}"'
        headers = {"ContentType": request.get("ContentType", "binary/octet-stream")}
        headers["Metadata"] = request.get("Metadata", {})
        with self._database.transaction() as sql:
            latest = "SELECT etag FROM objects WHERE key = ? ORDER BY version DESC LIMIT 1"
            (current,) = sql.execute(latest, [request["Key"]]).fetchone() or [None]
            if "IfMatch" in request and not current:
                raise ServiceError("NoSuchKey", status=404)
            if request.get("IfMatch", current) != current or ("IfNoneMatch" in request and current):
                raise ServiceError("PreconditionFailed", status=412)
            added = sql.execute(
                "INSERT INTO objects (key, modified, etag, size, headers, body) VALUES (?, ?, ?, ?, ?, ?)",
                [request["Key"], self._now(), etag, len(body), json.dumps(headers), body],
            )
        return {"ETag": etag, "VersionId": str(added.lastrowid)}

    def delete_object(self, request: Request) -> Answer:
        require_supported(request, "Bucket", "Key", "VersionId")
        with self._database.transaction() as sql:
            if "VersionId" in request:
                sql.execute("DELETE FROM objects WHERE key = ? AND version = ?", [request["Key"], request["VersionId"]])
            else:
                sql.execute("INSERT INTO objects (key, modified) VALUES (?, ?)", [request["Key"], self._now()])
        return {}

    def delete_objects(self, request: Request) -> Answer:
        if not 0 < len(request["Delete"]["Objects"]) <= 1000:
            raise ServiceError("MalformedXML")
        with self._database.transaction():
            for entry in request["Delete"]["Objects"]:
                self.delete_object(entry)
        return {}

    def list_objects_v2(self, request: Request) -> Answer:
        require_supported(request, "Bucket", "Prefix", "StartAfter", "MaxKeys")
        latest = (versions[0] for versions in self._histories(request.get("Prefix", "")))
        found = [row for row in latest if row["etag"] and row["key"] > request.get("StartAfter", "")]
        return _listing(Contents=[_entry(row, with_version=False) for row in found[: request.get("MaxKeys")]])

    def list_object_versions(self, request: Request) -> Answer:
        require_supported(request, "Bucket", "Prefix")
        histories = self._histories(request.get("Prefix", ""))
        entries = [{**_entry(row), "IsLatest": row is versions[0]} for versions in histories for row in versions]
        return _listing(
            Versions=[entry for entry in entries if "ETag" in entry],
            DeleteMarkers=[entry for entry in entries if "ETag" not in entry],
        )

    def generate_presigned_url(self, request: Request) -> Answer:
        return {"Url": self.presigner.link(request.get("Key", ""), request["ExpiresIn"])}

    def generate_presigned_post(self, request: Request) -> Answer:
        return self.presigner.form(request)

    def post_object(self, fields: Mapping[str, str], file: IO[bytes]) -> None:
        """Store what a browser has sent with a presigned form."""
        size = file.seek(0, io.SEEK_END)
        self.presigner.check_form(fields, size)
        file.seek(0)
        etag, headers = f'"{uuid4().hex}"', json.dumps({"ContentType": "binary/octet-stream", "Metadata": {}})
        with self._database.transaction() as sql:
            added = sql.execute(
                "INSERT INTO objects (key, modified, etag, size, headers, body) VALUES (?, ?, ?, ?, ?, zeroblob(?))",
                [fields["key"], self._now(), etag, size, headers, size],
            )
            with sql.blobopen("objects", "body", added.lastrowid or 0) as body:
                copyfileobj(file, body)

    def follow(self, link: str) -> bytes | None:
        """What a presigned link leads to, while it lasts."""
        address, _, query = link.partition("?")
        key = unquote(address.removeprefix(f"{self.presigner.address}/"))
        try:
            self.presigner.check_link(key, dict(parse_qsl(query)))
            return bytes(self.get_object({"Key": key})["Body"].read())
        except ServiceError:
            return None

    def expire(self) -> None:
        """Apply the template's lifecycle rules."""
        with self._database.transaction():
            for rule in self._rules:
                if abort := rule.get("AbortIncompleteMultipartUpload"):
                    self.abort_older_than(abort["DaysAfterInitiation"] * _DAY)
                if "Prefix" in rule:
                    for versions in self._histories(rule["Prefix"]):
                        self._expire(versions, rule)

    def _expire(self, versions: list[sqlite3.Row], rule: Mapping[str, Any]) -> None:
        def is_older(row: sqlite3.Row, days: float | None) -> bool:
            return days is not None and bool(row["modified"] + days * _DAY <= self._now())

        for successor, row in pairwise(versions):
            if is_older(successor, rule.get("NoncurrentVersionExpiration", {}).get("NoncurrentDays")):
                self.delete_object({"Key": row["key"], "VersionId": row["version"]})
        latest = versions[0]
        if latest["etag"] and is_older(latest, rule.get("ExpirationInDays")):
            self.delete_object({"Key": latest["key"]})
        elif not latest["etag"] and len(versions) == 1:
            self.delete_object({"Key": latest["key"], "VersionId": latest["version"]})

    def _histories(self, prefix: str) -> list[list[sqlite3.Row]]:
        with self._database.transaction(write=False) as sql:
            rows = sql.execute(
                "SELECT key, version, modified, etag, size FROM objects WHERE key >= ? AND key < ? "
                "ORDER BY key, version DESC",
                [prefix, prefix + "\U0010ffff" * 2],
            )
            return [list(versions) for _, versions in groupby(rows, lambda row: row["key"])]


def _entry(row: sqlite3.Row, *, with_version: bool = True) -> Answer:
    return {
        "Key": row["key"],
        "LastModified": datetime.fromtimestamp(int(row["modified"]), UTC),
        **({"VersionId": str(row["version"])} if with_version else {}),
        **({"ETag": row["etag"], "Size": row["size"]} if row["etag"] else {}),
    }


def _listing(**lists: list[Answer]) -> Answer:
    # S3 leaves an empty list out.
    return {"IsTruncated": False, **{name: entries for name, entries in lists.items() if entries}}
