"""Notes as bytes: the form in which they are stored, and passed between processes."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar
from zlib import crc32

import msgspec

from curator.model.claims import Finding, Passage
from curator.review.detect.keys import slots_of
from curator.review.detect.pairs import Pair
from curator.review.detect.postings import damage, numbers_in
from curator.review.detect.reading import Reading, read

_Stored = TypeVar("_Stored", Reading, Finding)


class Packed(NamedTuple):
    path: str
    digest: bytes
    size: float  # its keys, and a fraction that breaks ties whatever the order of the files
    slots: bytes
    reading: bytes


class Profile(NamedTuple):
    reading: bytes
    counts: bytes  # of the notes that have each of its keys


class Docket(NamedTuple):
    """Pairs of notes to judge, with all that judging them takes."""

    ids: list[tuple[int, int]]
    profiles: dict[int, Profile]

    def pairs(self) -> Iterator[Pair]:
        for both in self.ids:
            notes, counts = [], dict[int, int]()
            for reading, counted in map(self.profiles.__getitem__, both):
                notes.append(note := decode(reading, Reading))
                if len(note.keys) != len(numbers := numbers_in(counted)):
                    raise damage("a note has lost keys")
                counts.update(zip(note.keys, numbers.tolist(), strict=True))
            first, second = sorted(notes, key=lambda note: note.path)
            yield Pair(first, second, counts)


def pack(passages: list[Passage]) -> list[Packed]:
    return [
        Packed(
            reading.path,
            reading.digest,
            len(reading.keys) + crc32(reading.path.encode()) / 2**32,
            slots_of(reading.keys, reading.scope).tobytes(),
            msgspec.msgpack.encode(reading),
        )
        for reading in map(read, passages)
    ]


def decode(blob: bytes, kind: type[_Stored]) -> _Stored:
    try:
        return msgspec.msgpack.decode(blob, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, TypeError) as error:
        raise damage(error) from error
