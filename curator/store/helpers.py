"""Spread batches of work over helper processes, while this one stores the results."""

import gc
import math
import pickle
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import islice
from typing import IO, Generic, TypeVar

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


def spread(
    work: Callable[[Batch], Result], batches: Iterable[Batch], *, gently: bool = False
) -> Iterator[Result]:
    """Like `map`, but once the work has proved slow, helpers do the rest. Not if `gently`.

    Each gets a pickled copy of `work`, and starts on a batch before its last is handed on.
    """
    pending, spent = iter(batches), 0.0
    processors = min(processes.processors(), _MOST_HELPERS)
    patience = math.inf if gently or processors == 1 else _PATIENCE
    while spent < patience and (batch := next(pending, None)) is not None:
        started = time.process_time()
        result = work(batch)
        spent += time.process_time() - started
        yield result
    with ExitStack() as running:
        busy: deque[_Helper[Batch, Result]] = deque()
        for batch in islice(pending, processors):
            busy.append(helper := running.enter_context(closing(_Helper(work))))
            helper.start(batch)
        for batch in pending:
            result = (helper := busy.popleft()).finish()
            helper.start(batch)
            busy.append(helper)
            yield result
        for helper in busy:
            yield helper.finish()


class _Helper(Generic[Batch, Result]):
    """If its process fails in any way, the work is done in this one, which meets the real error."""

    def __init__(self, work: Callable[[Batch], Result]) -> None:
        self._work, self._process = work, None
        with suppress(OSError):
            self._process = processes.start(__name__)
        self._send(work)

    def start(self, batch: Batch) -> None:
        self._batch = batch
        self._send(batch)

    def finish(self) -> Result:
        if self._process and self._process.stdout:
            with suppress(Exception):  # unpickling what is no pickle may raise anything
                result: Result = pickle.load(self._process.stdout)
                return result
        self.close()
        return self._work(self._batch)

    def close(self) -> None:
        if running := self._process:
            self._process = None
            with suppress(OSError), running:
                running.kill()

    def _send(self, message: object) -> None:
        if self._process and self._process.stdin:
            with suppress(OSError):
                _send(self._process.stdin, message)


def _send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    stream.flush()


def _serve() -> None:
    gc.set_threshold(50_000)
    work = pickle.load(sys.stdin.buffer)
    while True:  # until it is killed, or its parent's pipe closes
        _send(sys.stdout.buffer, work(pickle.load(sys.stdin.buffer)))


if __name__ == "__main__":
    _serve()
