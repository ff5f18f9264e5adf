"""What a stack holds, as text."""

import json
from io import BytesIO
from zipfile import ZipFile

from kodama.app import App
from kodama.aws.keys import Shelf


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
