"""A vault's files as of one commit, written out in the cache.

The folder is used again for the next commit, so the cache holds one copy for each trip that runs
at the same time, and only the files that differ are written and indexed anew.
"""

import json
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from curator.formats.tree import Tree
from curator.model.errors import Refused
from curator.store.config import VAULT_CONFIG
from curator.store.location import cache_folder
from curator.store.past.repository import Repository
from curator.store.scan import is_indexed

_LARGEST_COMPANION = 256 * 1024  # bytes; a larger file that is no note is an attachment


class Snapshot:
    """Holds `root` until it is released."""

    def __init__(self, repository: Repository) -> None:
        slot, self._lock = _free_slot(cache_folder(repository.root))
        self.root = slot / "vault"
        self._manifest = slot / "manifest.json"  # the blob in each file; absent while they change
        try:
            self._write_out(repository)
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        self._lock.release()

    def _write_out(self, repository: Repository) -> None:
        tree, had = Tree(self.root), self._take_manifest()
        wanted = {
            path: blob.id
            for path, blob in repository.files().items()
            if is_indexed(path) or blob.size <= _LARGEST_COMPANION
        }
        for path in had.keys() - wanted.keys():
            _remove(tree, path)
        self.root.mkdir(exist_ok=True)
        due = [path for path in wanted if had.get(path) != wanted[path] or not tree.exists(path)]
        for path, content in zip(due, repository.contents([wanted[p] for p in due]), strict=True):
            _write(tree, path, content)
        # Settings that git does not have still say how the vault is to be read.
        if VAULT_CONFIG not in wanted and (settings := Tree(repository.root).read(VAULT_CONFIG)):
            _write(tree, VAULT_CONFIG, settings.encode())
            wanted[VAULT_CONFIG] = ""
        self._manifest.write_text(json.dumps(wanted))

    def _take_manifest(self) -> dict[str, str]:
        try:
            had: dict[str, str] = json.loads(self._manifest.read_bytes())
        except (OSError, ValueError):
            shutil.rmtree(self.root, ignore_errors=True)
            had = {}
        self._manifest.unlink(missing_ok=True)
        return had


def _free_slot(cache: Path) -> tuple[Path, BaseFileLock]:
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the notes' text
    slots = (cache / f"past-{number}" for number in count(1))
    while True:
        slot = next(slots)
        slot.mkdir(exist_ok=True)
        lock = FileLock(slot / "in-use.lock", thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            return slot, lock


def _write(tree: Tree, path: str, content: bytes) -> None:
    try:
        file = tree.locate(path)
    except Refused:
        return  # a commit can name a path that no vault may have
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)


def _remove(tree: Tree, path: str) -> None:
    """Empty folders go too, since a folder's presence can decide a note's format."""
    with suppress(Refused, FileNotFoundError):
        file = tree.locate(path)
        file.unlink()
        for folder in file.parents:
            if folder == tree.root or os.listdir(folder):
                break
            folder.rmdir()
