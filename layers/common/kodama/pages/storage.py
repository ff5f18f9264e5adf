"""Where a browser reaches the bucket, so that large files and photos never pass through a function."""

from botocore.exceptions import BotoCoreError, ClientError

from kodama.app import App


def bucket_origin(app: App) -> str:
    """That of every presigned address. Empty while nothing can be signed, so that a page can still say why."""
    try:
        return app.bucket.origin()
    except (BotoCoreError, ClientError):  # The console's credentials may have expired.
        return ""
