"""A program in a real pseudo-terminal, timed from outside. Linux only."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

DOWN, UP = "\x1b[B", "\x1b[A"


class Terminal:
    def __init__(self, command):
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self._started = time.perf_counter()
        self._process = subprocess.Popen(
            command,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=environment,
            start_new_session=True,
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    def _read(self, patience):
        ready = select.select([self._ours], [], [], patience)[0]
        return os.read(self._ours, 1 << 16) if ready else b""

    def until(self, text):
        """Seconds from the start, or from the last key, until `text` is drawn."""
        seen = b""
        while text.encode() not in seen:
            if not (more := self._read(120)):
                raise TimeoutError(f"{text!r} never appeared in {seen[-2000:]!r}")
            seen = seen[-4000:] + more
        return time.perf_counter() - self._started

    def type(self, keys):
        self._started = time.perf_counter()
        os.write(self._ours, keys.encode())

    def settle(self, quiet=0.15):
        """Seconds from the last key to the last byte before a silence."""
        last = self._started
        while self._read(quiet):
            last = time.perf_counter()
        return last - self._started

    def press(self, keys, quiet=0.15):
        self.type(keys)
        return max(self.until("\x1b"), self.settle(quiet))

    def pids(self):
        tasks = Path(f"/proc/{self._process.pid}/task").glob("*/children")
        return [
            self._process.pid,
            *(int(pid) for task in tasks for pid in task.read_text().split()),
        ]

    def megabytes(self):
        """Of the program and its children, with shared pages counted once."""
        lines = (
            line
            for pid in self.pids()
            for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        )
        return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024

    def wait_until_idle(self):
        """Until neither the program nor its children have used the processor for a second."""

        def ticks():
            fields = (
                Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
                for pid in self.pids()
            )
            return sum(int(field[11]) + int(field[12]) for field in fields)

        before = -100
        while (now := ticks()) - before > 5:
            before, end = now, time.perf_counter() + 1
            while time.perf_counter() < end:
                self._read(0.1)
