"""Read-only access to a vault's folder. Every path passes here, and none can leave the vault."""

import os
import posixpath
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from curator.model.errors import Refused
from curator.notes import limits
from curator.notes.document import decode
from curator.notes.limits import Unreadable

ARCHIVE = "archive/"
_NOT_A_NAME = re.compile(r"\.{0,2}|(?i:\.git)|.*\0.*" + (r"|.*[\\:].*" if os.name == "nt" else ""))
_OPEN_FLAGS = os.O_RDONLY | sum(getattr(os, f, 0) for f in ("O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, ending with the root: the empty string."""
    while path:
        path = posixpath.dirname(path).strip("/")
        yield path


def read_bytes(file: str | Path, most: int = limits.NOTE_BYTES) -> bytes:
    descriptor = os.open(file, _OPEN_FLAGS)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not a regular file")
        if status.st_size > most:
            raise Unreadable(f"the file is larger than the limit of {most // 2**20} MB")
        content = os.read(descriptor, status.st_size + 1)
        while status.st_size != len(content) <= most and (more := os.read(descriptor, 1 << 16)):
            content += more
        return content
    finally:
        os.close(descriptor)


def minimem_serves(folder: Path) -> bool:
    """Whether this is a `memory/` folder, all of which minimem serves."""
    above = folder.parent
    return folder.name == "memory" and (
        (above / ".minimem").is_dir() or (above / "MEMORY.md").is_file()
    )


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root

    def locate(self, path: str) -> Path:
        """The file for a vault path. Refuses one that climbs out or passes a symbolic link."""
        file = os.fspath(self.root)
        for name in path.split("/") if path else ():
            if _NOT_A_NAME.fullmatch(name):
                raise Refused(f"{path} is outside the vault, or not a plain path inside it")
            file = os.path.join(file, name)
            if os.path.islink(file):
                raise Refused(f"{path} goes through a symbolic link, which curator does not follow")
        return Path(file)

    def exists(self, path: str) -> bool:
        try:
            return os.path.exists(self.locate(path))
        except Refused:
            return False

    def is_folder(self, path: str) -> bool:
        return self.exists(path) and os.path.isdir(self.root / path)

    def names_in(self, folder: str) -> list[str]:
        return sorted(os.listdir(self.root / folder)) if self.is_folder(folder) else []

    def notes_below(self, folder: str) -> Iterator[str]:
        for name in self.names_in(folder):
            path = posixpath.join(folder, name)
            if name.endswith(".md"):
                yield path
            elif not name.startswith("."):
                yield from self.notes_below(path)

    def nearest(self, path: str, name: str) -> str | None:
        """`name` in the nearest folder above `path` that has it."""
        candidates = (posixpath.join(folder, name) for folder in ancestors(path))
        return next(filter(self.exists, candidates), None)

    def read(self, path: str, most: int = 8 * limits.NOTE_BYTES) -> str | None:
        """A file's text, or None if there is no such file."""
        try:
            return decode(read_bytes(self.locate(path), most))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except Unreadable as error:
            raise Refused(f"{path}:{error.line}: {error}") from None
        except OSError as error:
            raise Refused(f"{path} cannot be read: {error.strerror}") from None
