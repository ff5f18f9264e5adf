"""A program on a pseudo-terminal, read and answered as a person would."""

import os
import pty
import re
import select
import signal
import subprocess
from contextlib import contextmanager, suppress

PATIENCE = 600
"""Seconds of silence after which the program is taken to have hung."""


class Terminal:
    def __init__(self, process, descriptor):
        self._process, self._descriptor = process, descriptor
        self._raw, self._read_to = b"", 0

    @property
    def screen(self):
        return re.sub(r"\x1b\[[\d;?]*[a-zA-Z]|\r", "", self._raw.decode(errors="ignore"))

    def wait_for(self, pattern):
        """The next match, in what has not been matched before."""
        while not (found := re.compile(pattern).search(self.screen, self._read_to)):
            assert self._read(), f"it ended before {pattern!r}:\n{self.screen}"
        self._read_to = found.end()
        return found

    def type(self, line):
        os.write(self._descriptor, f"{line}\n".encode())

    def status(self):
        while self._read():
            pass
        return self._process.wait()

    def _read(self):
        assert select.select([self._descriptor], [], [], PATIENCE)[0], f"it hung:\n{self.screen}"
        with suppress(OSError):  # Linux reports the end as an error.
            self._raw += (more := os.read(self._descriptor, 65536))
            return bool(more)
        return False


@contextmanager
def on_a_terminal(command, folder, environ):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, cwd=folder, env=environ, start_new_session=True, **streams) as process:
        os.close(theirs)
        terminal = Terminal(process, ours)
        try:
            yield terminal
        finally:
            print(terminal.screen)
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            os.close(ours)
