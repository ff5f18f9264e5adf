"""Which processes have a data folder open. Each holds a file lock, which the system releases even on `kill -9`."""

from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout


class Processes:
    def __init__(self, folder: Path | None) -> None:
        self.id = uuid4().hex
        self._folder = folder and folder / "running"
        self._lock = None
        if self._folder:
            self._folder.mkdir(exist_ok=True)
            self._lock = FileLock(self._folder / self.id, thread_local=False)
            self._lock.acquire()

    def is_running(self, process: str) -> bool:
        if process == self.id or not self._folder:
            return process == self.id
        path = self._folder / process
        try:
            if path.exists():
                with FileLock(path, blocking=False):
                    pass
                path.unlink(missing_ok=True)
        except Timeout:
            return True
        return False

    def close(self) -> None:
        if self._lock:
            self._lock.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)
