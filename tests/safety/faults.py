"""Make the nth file operation go wrong."""

import io
import os
import signal
from contextlib import contextmanager

import pytest

from curator.store import files

_OS_CALLS = "open read fsync rename replace unlink mkdir rmdir chown chmod utime".split()
_OPERATIONS = [(io, "open"), (files, "_rename_with"), *((os, name) for name in _OS_CALLS)]


@contextmanager
def before_each_operation(act):
    """Call `act(number)` before each file operation. Yields the list of their names so far."""
    seen, acting = [], False

    def watched(name, real):
        def operation(*arguments, **options):
            nonlocal acting
            if not acting:
                seen.append(name)
                acting = True
                try:
                    act(len(seen) - 1)
                finally:
                    acting = False
            return real(*arguments, **options)

        return operation

    with pytest.MonkeyPatch.context() as patch:
        for module, name in _OPERATIONS:
            patch.setattr(module, name, watched(name, getattr(module, name)))
        yield seen


def killed_at(wanted, work):
    """Do the work in a child that gets SIGKILL at an operation. False if it finished first."""

    def die(number):
        if number == wanted:
            os.kill(os.getpid(), signal.SIGKILL)

    if not (child := os.fork()):
        try:
            with before_each_operation(die):
                work()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return bool(code)


def leave_pending(folder, plan):
    """Leave things as a crash does that comes after a plan's last step."""
    folder.vault.apply(plan)
    journal = folder.root / ".curator/journal"
    max(journal.glob("0*.json")).rename(journal / "pending.json")


def contents(folder):
    """The bytes of each file, without folders."""
    return {path: content for path, content in folder.files().items() if content is not None}
