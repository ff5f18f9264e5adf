"""Functions log to standard output, which here belongs to the command. This sends their lines elsewhere."""

import logging
from collections import deque
from contextlib import suppress
from pathlib import Path

from kodama.log import logger

FILE_NAME = "functions.log"
_MAX_BYTES = 5 * 1024 * 1024


class Logs(logging.Handler):
    """The latest lines stay in `lines`; a stack with a folder also keeps them in a file there."""

    def __init__(self, folder: Path | None) -> None:
        super().__init__()
        self.lines: deque[str] = deque(maxlen=10_000)
        self.path = folder and folder / FILE_NAME
        self.setFormatter(logger.registered_formatter)
        logger.registered_handler.addFilter(self._drop)
        logger.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(line := self.format(record))
        if self.path:
            # Opened for each line, since another process may have rotated it. A full disk must not fail a reply.
            with suppress(OSError):
                with self.path.open("a", encoding="utf-8") as file:
                    file.write(f"{line}\n")
                if self.path.stat().st_size > _MAX_BYTES:
                    self.path.replace(self.path.with_suffix(".old.log"))

    def detach(self) -> None:
        logging.getLogger(logger.name).removeHandler(self)
        logger.registered_handler.removeFilter(self._drop)

    def _drop(self, record: logging.LogRecord) -> bool:
        return False
