"""Errors from outside, put in words that say what to do."""

from kodama.texts import Problem


def explain(error: Exception) -> Problem | None:
    """None for what is a fault of ours, or click's own business."""
    if type(error).__module__.startswith("click.") or isinstance(error, BrokenPipeError):
        return None
    from botocore.exceptions import BotoCoreError, ClientError

    from kodama.aws.errors import ServiceDown

    if isinstance(error, ServiceDown | BotoCoreError | ClientError):
        return Problem("cli.aws_failed", cause=error)
    if isinstance(error, OSError):
        return Problem("cli.file_failed", path=error.filename or "", cause=error.strerror or error)
    return None
