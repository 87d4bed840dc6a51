"""Turn files into the index's rows. Pure reading, so it can run in another process."""

import math
import re
import zlib
from typing import Any, NamedTuple

import msgspec

from curator.formats.registry import Reader, unreadable
from curator.formats.tree import Tree, read_bytes
from curator.model.claims import CLAIM_KEYS, CONTEXT_KEYS, Passage
from curator.model.note import IN_PLAY, Note, State
from curator.model.relations import BINDING, EVIDENCE
from curator.model.settings import Settings
from curator.model.words import fold
from curator.notes.document import decode, parse
from curator.notes.limits import Unreadable
from curator.store import names
from curator.store.answers import Answer, NotedSurroundings
from curator.store.scan import UNSURE, is_sidecar

_encode = msgspec.msgpack.Encoder().encode
_UNSPACED = "[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]"  # slow to compile
_GAP = "\x1f"  # parts words as a space does, but can be taken out again
_RAISING_RELATIONS = frozenset((*BINDING, EVIDENCE))
NOTE_COLUMNS = 19


class Wanted(NamedTuple):
    path: str
    signature: int
    digest: int | None  # of the content that the index has
    fault: str | None


class Read(msgspec.Struct, array_like=True, gc=False):
    """A file as read. Without `columns`, it is unchanged or no note; `digest` tells which."""

    path: str
    signature: int
    digest: int
    columns: tuple[Any, ...] | None = None
    facts: bytes = b""
    text: tuple[str, ...] = ()
    passage: bytes = b""  # without its body, which ends `text`
    names: tuple[tuple[str, int], ...] = ()
    labels: tuple[tuple[str, str], ...] = ()


unpack = msgspec.msgpack.Decoder(tuple[list[Read], list[Answer]]).decode


class BatchReader:
    def __init__(self, tree: Tree, settings: Settings) -> None:
        self.reader = Reader(tree, settings)
        self.reader.surroundings = self.surroundings = NotedSurroundings(tree, settings)

    def __call__(self, batch: bytes) -> bytes:
        """Bytes both ways, since pickling the rows would cost a tenth of reading them."""
        wanted = msgspec.msgpack.decode(batch, type=list[Wanted])
        reads = [msgspec.Raw(_encode(read_file(self.reader, file))) for file in wanted]
        return _encode((reads, self.surroundings.take_new()))


def searchable(text: str) -> str:
    """Scripts without spaces are indexed by the character, and found as phrases."""
    return text if text.isascii() else re.sub(_UNSPACED, rf"{_GAP}\g<0>{_GAP}", text)


def as_written(searched: str) -> str:
    return searched if searched.isascii() else re.sub(f"{_GAP}({_UNSPACED}){_GAP}", r"\1", searched)


def read_file(reader: Reader, wanted: Wanted) -> Read:
    path, signature, known_digest, fault = wanted
    if not fault and is_sidecar(path):
        return Read(path, signature, 0)
    digest, text = 0, ""
    try:
        if fault:
            raise Unreadable(fault)
        content = read_bytes(f"{reader.surroundings.tree.root}/{path}")
        digest = zlib.crc32(content) << 31 | zlib.adler32(content) >> 1
        if digest == known_digest:
            return Read(path, signature, digest)
        text = decode(content)
        if not reader.is_knowledge(path, text):
            return Read(path, signature, digest)
        document = parse(text)
        return _rows(reader.note(path, document), signature, digest, document.body, document.fields)
    except FileNotFoundError:
        return Read(path, UNSURE, 0)
    except OSError as error:
        retried = wanted._replace(signature=UNSURE)  # the cause may pass with the file unchanged
        return _failed(retried, Unreadable(f"it cannot be read: {error.strerror}"), 0, "")
    except Unreadable as error:
        return _failed(wanted, error, digest, text)
    except Exception as error:  # no one file may keep the rest of the vault from being read
        return _failed(wanted, Unreadable(f"curator failed to read it: {error!r}"), digest, text)


def _failed(wanted: Wanted, error: Unreadable, digest: int, text: str) -> Read:
    digest = digest or zlib.crc32(str(error).encode())
    if digest == wanted.digest:
        return Read(wanted.path, wanted.signature, digest)
    return _rows(
        unreadable(wanted.path, str(error), error.line), wanted.signature, digest, text, {}
    )


def labels_of(note: Note) -> set[tuple[str, str]]:
    kinds = (
        ("tag", note.tags),
        ("domain", note.domains),
        ("entity", note.entities),
        ("origin", (note.author, *note.origins)),
    )
    return {(kind, fold(value)) for kind, values in kinds for value in values if value}


def _texts(fields: dict[str, Any], keys: tuple[str, ...]) -> tuple[str, ...]:
    if fields.keys().isdisjoint(keys):
        return ()
    return tuple(text for key in keys if isinstance(text := fields.get(key), str))


def _rows(note: Note, signature: int, digest: int, body: str, fields: dict[str, Any]) -> Read:
    freshness, standing = note.freshness, names.standing_of(note)
    wakes_at = min(
        [freshness.stale_at if freshness else math.inf, *(s.since for s in note.signals)]
    )
    in_play = note.state in IN_PLAY
    raises = (
        note.state in (State.INBOX, State.PROPOSED, State.CHALLENGED)
        or bool(note.problems or note.topic)
        or any(link.relation in _RAISING_RELATIONS for link in note.links)
    )
    columns = (
        note.state.value,
        note.path,
        note.home,
        note.scope,
        standing,
        note.id or "",
        fold(note.id) if note.id and note.id_line and not standing else None,
        note.topic if note.topic and in_play else None,
        note.format,
        note.type,
        note.title,
        note.created,
        note.confidence,
        note.decays_from,
        freshness and freshness.due_at,
        freshness and freshness.stale_at,
        None if note.changed else note.reviewed,
        wakes_at if in_play and wakes_at < math.inf else None,
        raises,
    )
    labels = " ".join((note.name, *note.aliases, *note.tags, *note.domains, *note.entities))
    stated, context = _texts(fields, CLAIM_KEYS), " ".join(_texts(fields, CONTEXT_KEYS))
    passage = Passage(note.path, note.scope, _texts(fields, ("title",)) + stated, "", context)
    return Read(
        note.path,
        signature,
        digest,
        columns,
        _encode(note),
        tuple(map(searchable, (note.title, labels, "\n".join(stated), body))),
        _encode(passage),
        tuple(names.names_of(note)),
        tuple(labels_of(note)),
    )
