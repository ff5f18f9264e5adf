"""Turns an error from AWS or the disk into a Problem that says what to do."""

from kodama.texts import Problem


def explain(error: Exception) -> Problem | None:
    """A Problem is returned as it is. None means that the error is a bug, which the caller should raise."""
    if isinstance(error, Problem):
        return error
    from botocore.exceptions import BotoCoreError, ClientError

    from kodama.aws.errors import ServiceDown

    if isinstance(error, ServiceDown | BotoCoreError | ClientError):
        return Problem("cli.aws_failed", cause=error)
    if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
        return Problem("cli.file_failed", path=error.filename or "", cause=error.strerror or error)
    return None
