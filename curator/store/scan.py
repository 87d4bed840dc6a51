"""Find the vault's files, and tell cheaply whether each may have changed."""

import json
import os
import posixpath
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from zlib import crc32

import msgspec

from curator.formats.registry import SIDECARS
from curator.formats.skill import FILE_NAME as SKILL_FILE
from curator.formats.tree import Tree, ancestors
from curator.model.errors import Refused
from curator.model.settings import Settings
from curator.store import processes

NOT_SCANNED = frozenset(
    [
        ".git",
        ".curator",
        ".obsidian",
        ".trash",
        ".stversions",
        ".cache",
        ".versions",
        ".minimem",
        ".venv",
        "node_modules",
    ]
)
TEMPLATES_CONFIG = ".obsidian/templates.json"
UNSURE = 0  # a signature that matches nothing, so the file is read again
_FINE_TICK, _COARSE_TICK = 20_000_000, 2_000_000_000  # nanoseconds
_Entry = os.DirEntry[str] | Path
_NOTE_ENDINGS = (".md", ".MD", ".Md", ".markdown")
_SIDECAR_ENDINGS = tuple(f"/{sidecar.name}" for sidecar in SIDECARS.values())


def is_sidecar(path: str) -> bool:
    return f"/{path}".endswith(_SIDECAR_ENDINGS)


def is_indexed(path: str) -> bool:
    return path.endswith(_NOTE_ENDINGS) or is_sidecar(path)


class Scan:
    """The files at or below some paths: `files` with their signatures, `faults` with a cause."""

    def __init__(self, tree: Tree, settings: Settings) -> None:
        self.files: dict[str, int] = {}
        self.faults: dict[str, str] = {}
        self._tree = tree
        self._root = os.path.join(tree.root, "")
        self._templates = _templates_folder(tree)
        self._is_ignored = _matcher(settings.ignore)
        self._started = time.time_ns()

    def add_all_in_halves(self) -> None:
        """Scan the whole vault, sharing its files with a copy of this process."""

        def odd_half() -> bytes:
            self._walk([("", False)], 1)
            return msgspec.msgpack.encode((self.files, self.faults))

        with processes.forked(odd_half) as other_half:
            self._walk([("", False)], 0)
            files, faults = msgspec.msgpack.decode(other_half())
        self.files |= files
        self.faults |= faults

    def add(self, path: str) -> None:
        """Scan one path of the vault; the empty one is all of it."""
        above = [folder for folder in ancestors(path) if folder]
        if any(self._skips(folder) or not self._tree.is_folder(folder) for folder in above):
            return
        in_skill = any(os.path.lexists(f"{self._root}{folder}/{SKILL_FILE}") for folder in above)
        entry = Path(self._root, path)
        self._walk(
            self._take(posixpath.dirname(path), in_skill, [entry]) if path else [("", False)]
        )

    def _walk(self, folders: list[tuple[str, bool]], parity: int | None = None) -> None:
        while folders:
            folder, in_skill = folders.pop()
            if folder and self._skips(folder):
                continue
            try:
                with _listing(self._root + folder) as entries:
                    ours = (
                        e
                        for e in entries
                        if hash(e.name) & 1 == parity or e.is_dir(follow_symlinks=False)
                    )
                    folders += self._take(folder, in_skill, entries if parity is None else ours)
            except FileNotFoundError:
                continue
            except OSError as error:
                self._fault(folder, f"the folder cannot be read: {error.strerror}")

    def _take(
        self, folder: str, in_skill: bool, entries: Iterable[_Entry]
    ) -> list[tuple[str, bool]]:
        """Note a folder's files, and return its folders."""
        prefix, below = f"{folder}/" if folder else "", []
        in_skill = in_skill or (bool(folder) and os.path.lexists(self._root + prefix + SKILL_FILE))
        takes_any_note = not in_skill and not self._is_ignored
        files, long_ago = self.files, self._started - _COARSE_TICK
        for entry in entries:  # every command waits for this loop, so it makes no call of its own
            path = prefix + entry.name
            try:
                if entry.is_symlink():
                    self._link(path, in_skill)
                elif entry.is_dir():
                    below.append((path, in_skill))
                elif (takes_any_note and path[-3:] == ".md") or self._wants(path, in_skill):
                    status = entry.stat()
                    changed = status.st_ctime_ns
                    name = crc32(path.encode())  # so that no two files have one signature
                    files[path] = hash(
                        (name, changed, status.st_mtime_ns, status.st_size, status.st_ino)
                    )
                    if changed > long_ago and self._is_within_a_tick(changed):
                        files[path] = UNSURE
            except FileNotFoundError:
                continue
            except UnicodeEncodeError:
                self._fault(path, "the file name is not UTF-8; rename it")
            except OSError as error:
                self._fault(path, f"it cannot be read: {error.strerror}")
        return below

    def _skips(self, folder: str) -> bool:
        if posixpath.basename(folder) in NOT_SCANNED or folder == self._templates:
            return True
        return bool(self._is_ignored and self._is_ignored(f"{folder}/"))

    def _wants(self, path: str, in_skill: bool) -> bool:
        wanted = path.endswith(f"/{SKILL_FILE}") if in_skill else is_indexed(path)
        return wanted and not (self._is_ignored and self._is_ignored(path))

    def _is_within_a_tick(self, changed: int) -> bool:
        """A second write within one tick of the file system's clock would leave no trace."""
        tick = _FINE_TICK if changed % 10_000_000 else _COARSE_TICK
        return abs(self._started - changed) < tick

    def _link(self, path: str, in_skill: bool) -> None:
        """A link inside the vault is passed over, since its target is scanned where it lies."""
        file = self._root + path
        if self._skips(path) or (self._is_ignored and self._is_ignored(path)) or in_skill:
            return
        if not os.path.exists(file):
            self._fault(path, "this symbolic link is broken, or part of a loop")
        elif not os.path.join(os.path.realpath(file), "").startswith(self._root):
            if is_indexed(path) or os.path.isdir(file):
                self._fault(path, "this symbolic link leads outside the vault, and is not followed")
        elif self._root.startswith(
            target := os.path.join(os.path.realpath(file), "")
        ) or file.startswith(target):
            self._fault(path, "this symbolic link makes a loop, and is not followed")

    def _fault(self, path: str, message: str) -> None:
        if not path:
            raise Refused(f"{self._tree.root}: {message}")
        self.files[_printable(path)] = UNSURE
        self.faults[_printable(path)] = message


@contextmanager
def _listing(folder: str) -> Iterator[Iterable[os.DirEntry[str]]]:
    """Through a descriptor where possible, so that no file's whole path is looked up again."""
    with ExitStack() as opened:
        place: str | int = folder
        if os.scandir in os.supports_fd:
            opened.callback(os.close, place := os.open(folder, os.O_RDONLY))
        yield opened.enter_context(os.scandir(place))


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def _templates_folder(tree: Tree) -> str | None:
    with suppress(Refused, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return str(json.loads(tree.read(TEMPLATES_CONFIG) or "")["folder"].strip("/"))
    return None


def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool] | None:
    if not patterns:
        return None
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise Refused(f"the setting ignore has a bad pattern: {error}") from None
