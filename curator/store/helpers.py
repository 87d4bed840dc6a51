"""Spread batches of work over helper processes, while this one stores the results."""

import gc
import os
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import islice
from typing import IO, Any, TypeVar

from curator.model.errors import Refused
from curator.store import processes

Batch = TypeVar("Batch")
Result = TypeVar("Result")
_PATIENCE = 0.1  # seconds of work, after which starting helpers pays
_MOST_HELPERS = 4  # storing is serial, and keeps up with no more
_FIRST_BATCH = 32


def batched(items: Iterable[Batch], most: int) -> Iterator[list[Batch]]:
    """Batches that start small and double, so that a small job is spread too if it is slow."""
    rest, size = iter(items), min(_FIRST_BATCH, most)
    while batch := list(islice(rest, size)):
        yield batch
        size = min(2 * size, most)


def spread(work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
    """Like `map`, but once the work has proved slow, helpers do the rest.

    Each gets a pickled copy of `work`, and starts on a batch before its last is handed on.
    """
    pending, spent = iter(batches), 0.0
    while spent < _PATIENCE and (batch := next(pending, None)) is not None:
        started = time.process_time()
        result = work(batch)
        spent += time.process_time() - started
        yield result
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
