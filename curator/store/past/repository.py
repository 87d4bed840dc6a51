"""Read commits and blobs. Only objects are read, so no filter, driver or hook gets to run."""

import io
import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from curator.model.errors import Refused
from curator.store import git

_BLOBS_AT_ONCE = 2000
_REGULAR_FILE = b"100"  # how the mode starts; links and submodules have others
_LOG = (
    *("log", "--follow", "--find-renames", "--relative", "--raw", "--root", "--no-abbrev", "-z"),
    *("--no-ext-diff", "--no-textconv", "--no-color", "--no-notes", "--encoding=UTF-8"),
    "--format=%H%x00%P%x00%ct%x00%an%x00%s",
)


class Blob(NamedTuple):
    id: str
    size: int


class Commit(NamedTuple):
    """A commit, and what it did to one file."""

    id: str
    parent: str  # empty for the first
    at: datetime
    author: str
    subject: str
    blob: str  # the file's content after it
    was: str | None  # the file's path before it; None if it made the file


class Repository:
    """The history of a folder, which may lie anywhere in its repository, up to one commit."""

    def __init__(self, root: Path, head: str = "HEAD") -> None:
        self.root = root
        self.head = head

    def _ask(self, *arguments: str) -> str:
        return git.run(self.root, *arguments).decode().strip()

    def absence(self) -> str | None:
        """Why the folder has no history, or None if it has one."""
        try:
            committed = self._ask("rev-list", "-1", "--ignore-missing", self.head, "--", ".")
        except Refused as refusal:
            return str(refusal)
        return None if committed else f"git has no commit of {self.root} yet"

    def at(self, moment: datetime) -> "Repository":
        """The repository as it was then, on the branch that is checked out now."""
        if why := self.absence():
            raise Refused(f"{why}, so it has no past to show")
        on_branch = ("rev-list", "--first-parent", self.head)
        until = f"--min-age={max(0, int(moment.timestamp()))}"
        if self._ask(*on_branch, "-1", until, "--", "."):
            return Repository(self.root, self._ask(*on_branch, "-1", until, "--"))
        first = self._ask(*on_branch, "--timestamp", "--", ".").split()[-2]
        raise Refused(
            f"git has nothing of this vault from {moment:%Y-%m-%d} or before; "
            f"its first commit is from {_moment(first):%Y-%m-%d}"
        )

    def files(self) -> dict[str, Blob]:
        listing = git.run(self.root, "ls-tree", "-r", "-l", "-z", self.head)
        found = {}
        for line in listing.split(b"\0"):
            if line.startswith(_REGULAR_FILE):
                facts, _, path = line.partition(b"\t")
                *_, blob, size = facts.decode().split()
                found[os.fsdecode(path)] = Blob(blob, int(size) if size.isdigit() else 0)
        return found

    def contents(self, blobs: Sequence[str]) -> Iterator[bytes]:
        for start in range(0, len(blobs), _BLOBS_AT_ONCE):
            batch = blobs[start : start + _BLOBS_AT_ONCE]
            asked = "".join(f"{blob}\n" for blob in batch).encode()
            answer = io.BytesIO(git.run(self.root, "cat-file", "--batch", input=asked))
            for blob in batch:
                size = answer.readline().split()[-1]
                if not size.isdigit():
                    raise Refused(f"git lacks the object {blob}; is this a partial clone?")
                yield answer.read(int(size) + 1)[:-1]

    def commits(self, path: str) -> Iterator[Commit]:
        """The commits to the file that is at a path now, newest first, through its renames."""
        listing = git.run(self.root, *_LOG, self.head, "--", path)
        fields = iter(listing.decode(errors="replace").split("\0")[:-1])
        for commit in fields:
            parents, seconds, author, subject, change, name = (next(fields) for _ in range(6))
            *_, blob, status = change.split()
            if status[0] in "RC":
                next(fields)  # its new name
            if status == "D":
                return
            was = None if status[0] in "AC" else name
            parent = parents.partition(" ")[0]
            yield Commit(commit, parent, _moment(seconds), author, subject, blob, was)
            if was is None:
                return  # anything older is about another file


def _moment(seconds: str) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
