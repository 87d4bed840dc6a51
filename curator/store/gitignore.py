"""Keep a git-ignored file ignored when it moves. Reads the rules; never runs git."""

import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from curator.formats.changeset import Changeset
from curator.formats.tree import Tree, ancestors
from curator.model.errors import Refused

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def keep_ignored(changes: Changeset, moves: list[tuple[str, str]]) -> None:
    if not moves:
        return
    rules = _Rules(changes.tree)
    for path, to in moves:
        is_folder = changes.tree.is_folder(path)
        if rules.ignores(path, is_folder) and not rules.ignores(to, is_folder):
            folder, name = posixpath.split(to)
            file = posixpath.join(folder, ".gitignore")
            old = (changes.read(file) or "/.gitignore").removesuffix("\n")
            pattern = re.sub(r"[\\*?\[\] ]", r"\\\g<0>", name)
            changes.write(file, f"{old}\n/{pattern}\n")
            changes.notice(f"{path} is git-ignored, and {file} keeps it so.")


class _Rules:
    """The ignore files of the repository that holds the vault, or of the vault alone."""

    def __init__(self, tree: Tree) -> None:
        self._top = next(
            (up for up in (tree.root, *tree.root.parents) if (up / ".git").exists()), tree.root
        )
        self._vault = tree.root.relative_to(self._top)
        self._rules: dict[str, GitIgnoreSpec | None] = {}

    def ignores(self, path: str, is_folder: bool) -> bool:
        path = (self._vault / path).as_posix()
        folders = [f"{folder}/" for folder in ancestors(path) if folder]
        return any(map(self._matches, [*reversed(folders), f"{path}/" if is_folder else path]))

    def _matches(self, path: str) -> bool:
        for folder in ancestors(path.rstrip("/")):  # the nearest rule wins
            if rules := self._rules_in(folder):
                verdict = rules.check_file(path.removeprefix(folder).lstrip("/")).include
                if verdict is not None:
                    return verdict
        return False

    def _rules_in(self, folder: str) -> "GitIgnoreSpec | None":
        if folder not in self._rules:
            lines = _lines_of(self._top, posixpath.join(folder, ".gitignore"))
            if not folder and not (self._top / ".git").is_symlink():
                lines = _lines_of(self._top / ".git", "info/exclude") + lines
            self._rules[folder] = _compiled(lines) if lines else None
        return self._rules[folder]


def _lines_of(root: Path, path: str) -> list[str]:
    with suppress(Refused):
        return (Tree(root).read(path) or "").removeprefix("\ufeff").splitlines()
    return []


def _compiled(lines: list[str]) -> "GitIgnoreSpec":
    """As git does, pass over a bad pattern and keep the rest."""
    from pathspec import GitIgnoreSpec

    valid = []
    for line in lines:
        with suppress(ValueError, re.error):
            GitIgnoreSpec.from_lines([line])
            valid.append(line)
    return GitIgnoreSpec.from_lines(valid)
