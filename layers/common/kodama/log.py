"""Logs hold ids and timings, never what anyone wrote."""

import traceback
from pathlib import Path

from aws_lambda_powertools import Logger

logger = Logger(service="kodama")


def log_failure(what: str, error: BaseException, **ids: object) -> None:
    """Log an error's type and where it arose. Its message is left out, since that can quote a person's text."""
    frames = traceback.extract_tb(error.__traceback__)
    where = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames]
    logger.error(what, extra={"error": type(error).__name__, "where": where, **ids})
