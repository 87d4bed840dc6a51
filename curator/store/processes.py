"""Run some of curator's own code in a process of its own, joined by pipes.

`multiprocessing` would run a library user's main module a second time.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_WHOLE = b"\0that is all"
_PACKAGE_HOME = Path(__file__).parents[2]
# -P keeps the current folder, often a vault, off the path. This copy of curator goes first on
# it, since another one would keep an index of its own.
_START = (
    "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); import curator; sys.path.pop(0);"
    " runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


def start(module: str, *arguments: str | os.PathLike[str]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, _PACKAGE_HOME, module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def processors() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def can_fork() -> bool:
    """Whether a copy of this process would be safe, and have a processor to run on."""
    threads = "/proc/self/task"  # Linux lists those of native libraries too
    return os.path.isdir(threads) and len(os.listdir(threads)) == 1 and processors() > 1


@contextmanager
def forked(work: Callable[[], bytes]) -> Iterator[Callable[[], bytes]]:
    """Do work in a copy of this process, which starts a hundred times sooner than a new one.

    Gives a function that waits for the result. Should the copy fail, that does the work itself.
    """
    ours, theirs = os.pipe()
    with open(ours, "rb") as incoming, open(theirs, "wb") as outgoing:
        copy = None
        with suppress(OSError):
            copy = os.fork()
        if copy == 0:
            try:
                incoming.close()
                outgoing.write(work() + _WHOLE)
                outgoing.flush()
            finally:
                os._exit(0)
        outgoing.close()

        def result() -> bytes:
            sent = incoming.read()
            return sent.removesuffix(_WHOLE) if sent.endswith(_WHOLE) else work()

        try:
            yield result
        finally:
            incoming.close()
            if copy:
                with suppress(ChildProcessError):
                    os.waitpid(copy, 0)
