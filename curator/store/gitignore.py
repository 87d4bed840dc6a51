"""Keep a git-ignored file ignored when it moves. Reads the rules; never runs git."""

import posixpath
import re
from contextlib import suppress
from pathlib import Path

from curator.formats.changeset import Changeset
from curator.formats.tree import Tree, ancestors
from curator.model.errors import Refused


def keep_ignored(changes: Changeset, moves: list[tuple[str, str]]) -> None:
    if not moves:
        return
    rules = _Rules(changes.tree)
    for path, to in moves:
        is_folder = changes.tree.is_folder(path)
        if rules.ignores(path, is_folder) and not rules.ignores(to, is_folder):
            folder, name = posixpath.split(to)
            file = posixpath.join(folder, ".gitignore")
            old = changes.read(file) or "/.gitignore\n"
            pattern = re.sub(r"[\\*?\[\] ]", r"\\\g<0>", name)
            changes.write(file, old + "\n" * (not old.endswith("\n")) + f"/{pattern}\n")
            changes.notice(f"{path} is git-ignored, and {file} keeps it so.")


class _Rules:
    """The ignore files of the repository that holds the vault, or of the vault alone."""

    def __init__(self, tree: Tree) -> None:
        self._top = next(
            (up for up in (tree.root, *tree.root.parents) if (up / ".git").exists()), tree.root
        )
        self._vault = tree.root.relative_to(self._top)
        self._lines: dict[str, list[str]] = {}

    def ignores(self, path: str, is_folder: bool) -> bool:
        path = (self._vault / path).as_posix()
        folders = [f"{folder}/" for folder in ancestors(path) if folder]
        return any(map(self._matches, [*reversed(folders), path + "/" * is_folder]))

    def _matches(self, path: str) -> bool:
        for folder in ancestors(path.rstrip("/")):  # the nearest rule wins
            if lines := self._lines_in(folder):
                from pathspec import GitIgnoreSpec

                with suppress(ValueError):
                    verdict = (
                        GitIgnoreSpec.from_lines(lines)
                        .check_file(path[len(folder) :].lstrip("/"))
                        .include
                    )
                    if verdict is not None:
                        return verdict
        return False

    def _lines_in(self, folder: str) -> list[str]:
        if folder not in self._lines:
            files = [self._top / ".git/info/exclude"] * (not folder) + [
                self._top / folder / ".gitignore"
            ]
            self._lines[folder] = [line for file in files for line in _lines_of(file)]
        return self._lines[folder]


def _lines_of(file: Path) -> list[str]:
    with suppress(Refused):
        return (Tree(file.parent).read(file.name) or "").splitlines()
    return []
