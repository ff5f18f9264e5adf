"""What a stack holds, as text."""

import json
from io import BytesIO
from zipfile import ZipFile

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.pieces.store import waiting


def everything(app: App) -> dict[str, str]:
    """Each item and each version of each object, by where it is. Zip files are opened."""
    items = app.host.client("dynamodb").scan(TableName=app.host.environ["KODAMA_TABLE"])["Items"]
    found = {f"{item['pk']['S']} {item['sk']['S']}": json.dumps(item) for item in items}
    for entry in app.bucket.versions(""):
        body = app.bucket.get(entry.path, version=entry.version).body
        if entry.path.endswith(".zip"):
            with ZipFile(BytesIO(body)) as archive:
                body = b"\n".join(map(archive.read, archive.namelist()))
        found[f"{entry.path} {entry.version}"] = body.decode("latin1")
    return found


def on_shelf(app: App, shelf: Shelf, scope: str) -> str:
    return json.dumps(list(app.table.items(shelf.of(scope))))


def unfinished_work(app: App) -> list[str]:
    """The summarize function's pieces, and the drafts and uploads of exports."""
    pieces = [piece.job for piece in waiting(app, "summarize", holder="")]
    drafts = [entry.path for entry in app.bucket.versions("exports/") if not entry.path.endswith(".zip")]
    uploads = app.host.client("s3").list_multipart_uploads(Bucket=app.host.environ["KODAMA_BUCKET"])
    return [*pieces, *drafts, *(upload["Key"] for upload in uploads.get("Uploads", ()))]
