"""What a format may learn from the files around a note. Remembered for one pass over the vault."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from curator.formats.tree import Tree
from curator.model.errors import Refused
from curator.model.note import Link
from curator.model.settings import Settings

T = TypeVar("T")


class Remark(Struct, frozen=True):
    """What a sidecar file says about one note."""

    links: tuple[Link, ...] = ()
    references: int = 0


Remarks = dict[str, Remark]  # by note id


class Sidecar(Struct, frozen=True):
    """Another tool's file that speaks about the notes in and below its folder."""

    name: str  # its path from that folder
    parse: Callable[[str], Remarks]

    def read(self, tree: Tree, path: str) -> Remarks:
        try:
            status = tree.locate(path).stat()
        except OSError as error:
            raise Refused(f"{path} cannot be read: {error.strerror}") from None
        return _parsed(self, tree.root, path, (status.st_ctime_ns, status.st_size, status.st_ino))


@lru_cache(maxsize=32)
def _parsed(sidecar: Sidecar, root: Path, path: str, _signature: Hashable) -> Remarks:
    try:
        return sidecar.parse((Tree(root).read(path) or "").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise Refused(f"{path} is damaged: {error}") from None


class Surroundings:
    def __init__(self, tree: Tree, settings: Settings) -> None:
        self.tree = tree
        self.settings = settings
        self._answers: dict[Hashable, Any] = {}

    def about(self, folder: str, question: Callable[[Tree, str], T]) -> T:
        """The answer to a question about a folder, asked only once."""
        if (folder, question) not in self._answers:
            self._answers[folder, question] = question(self.tree, folder)
        answer: T = self._answers[folder, question]
        return answer

    def remarks(self, sidecar: Sidecar, folder: str) -> Remarks | None:
        """What the nearest sidecar says, or None if there is none. The index reports a bad one."""
        key = (folder, sidecar.name)
        if key not in self._answers:
            path = self.tree.nearest(f"{folder}/*".lstrip("/"), sidecar.name)
            try:
                self._answers[key] = sidecar.read(self.tree, path) if path else None
            except Refused:
                self._answers[key] = None
        remarks: Remarks | None = self._answers[key]
        return remarks
