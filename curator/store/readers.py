"""Read many files in helper processes, while this one stores what they have read."""

import gc
import os
import pickle
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import islice
from typing import IO, Any

from curator.formats.registry import Reader
from curator.formats.tree import Tree
from curator.model.errors import Refused
from curator.model.settings import Settings
from curator.store import processes, rows
from curator.store.answers import Answer, NotedSurroundings
from curator.store.rows import Read, Wanted

_MOST_HELPERS = 3  # storing is serial, and keeps up with no more
Result = tuple[list[Read], list[Answer]]


class Readers:
    def __init__(self, tree: Tree, settings: Settings) -> None:
        self._vault = tree, settings
        self.reader = Reader(tree, settings)
        self.reader.surroundings = self.surroundings = NotedSurroundings(tree, settings)

    def here(self, batch: list[Wanted]) -> Result:
        return [
            rows.read_file(self.reader, wanted) for wanted in batch
        ], self.surroundings.take_new()

    def elsewhere(self, batches: Iterable[list[Wanted]]) -> Iterator[Result]:
        """Each batch's result, in order. A helper starts its next before the last is handed on."""
        pending = iter(batches)
        with ExitStack() as running:
            busy: deque[_Helper] = deque()
            for batch in islice(pending, min(os.cpu_count() or 1, _MOST_HELPERS)):
                busy.append(helper := running.enter_context(closing(_Helper())))
                helper.send(self._vault, batch)
            while busy:
                result = (helper := busy.popleft()).receive()
                if batch := next(pending, []):
                    helper.send(batch)
                    busy.append(helper)
                yield result


class _Helper:
    def __init__(self) -> None:
        self._process = processes.start(__name__)

    def send(self, *messages: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # `receive` reports a helper that has gone
            for message in messages:
                _send(self._process.stdin, message)

    def receive(self) -> Result:
        assert self._process.stdout
        try:
            reads, answers = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise Refused("a process that was reading the vault has stopped; try again") from None
        return list(map(Read._make, reads)), answers

    def close(self) -> None:
        with suppress(OSError), self._process as process:
            process.kill()


def _send(stream: IO[bytes], message: Any) -> None:
    stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    stream.flush()


def _serve() -> None:
    gc.set_threshold(50_000)
    readers = Readers(*pickle.load(sys.stdin.buffer))
    while True:  # until it is killed, or its parent's pipe closes
        reads, answers = readers.here(pickle.load(sys.stdin.buffer))
        _send(sys.stdout.buffer, (list(map(tuple, reads)), answers))


if __name__ == "__main__":
    _serve()
