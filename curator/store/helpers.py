"""Spread batches of work over helper processes, while this one stores the results."""

import gc
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import islice
from typing import IO, Any, TypeVar

from curator.model.errors import Refused
from curator.store import processes

Batch = TypeVar("Batch")
Result = TypeVar("Result")
WORTHWHILE = 2000  # notes; for fewer, starting helpers costs more than it saves
_MOST_HELPERS = 4  # storing is serial, and keeps up with no more


def batched(items: Iterable[Batch], size: int) -> Iterator[list[Batch]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def spread(work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
    """Like `map`. A helper starts on its next batch before its last result is handed on.

    Each helper gets its own pickled copy of `work`.
    """
    pending = iter(batches)
    with ExitStack() as running:
        busy: deque[_Helper] = deque()
        for batch in islice(pending, min(os.cpu_count() or 1, _MOST_HELPERS)):
            busy.append(helper := running.enter_context(closing(_Helper())))
            helper.send(work, batch)
        for batch in pending:
            result = (helper := busy.popleft()).receive()
            helper.send(batch)
            busy.append(helper)
            yield result
        for helper in busy:
            yield helper.receive()


class _Helper:
    def __init__(self) -> None:
        self._process = processes.start(__name__)

    def send(self, *messages: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # `receive` reports a helper that has gone
            for message in messages:
                _send(self._process.stdin, message)

    def receive(self) -> Any:
        assert self._process.stdout
        try:
            result, error = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise Refused("a process that was reading the vault has stopped; try again") from None
        if error:
            raise error
        return result

    def close(self) -> None:
        with suppress(OSError), self._process as process:
            process.kill()


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    stream.flush()


def _serve() -> None:
    gc.set_threshold(50_000)
    work = pickle.load(sys.stdin.buffer)
    while True:  # until it is killed, or its parent's pipe closes
        batch = pickle.load(sys.stdin.buffer)
        try:
            _send(sys.stdout.buffer, (work(batch), None))
        except Exception as error:
            _send(sys.stdout.buffer, (None, error))


if __name__ == "__main__":
    _serve()
