"""What formats learned about the folders around notes, so that the index notices a new answer.

An inbox note is a bank's only while a `knowledge/` lies beside the inbox, for example. When
that changes, the note must be read again although its own file is as it was.
"""

import pkgutil
import posixpath
from collections.abc import Callable, Iterable
from typing import TypeVar

from curator.formats.surroundings import Surroundings
from curator.formats.tree import Tree, ancestors
from curator.model.settings import Settings
from curator.store.database import EACH, Database, each

T = TypeVar("T")
Answer = tuple[str, str, str, str]  # the folder's parent, the folder, the question, the answer


def save(db: Database, answers: list[Answer]) -> None:
    """An earlier answer stays, since notes that were read then still rest on it."""
    db.run_many("INSERT OR IGNORE INTO answers VALUES (?, ?, ?, ?)", answers)


class NotedSurroundings(Surroundings):
    def __init__(self, tree: Tree, settings: Settings) -> None:
        super().__init__(tree, settings)
        self._unsaved: dict[tuple[str, Callable[[Tree, str], object]], object] = {}

    def about(self, folder: str, question: Callable[[Tree, str], T]) -> T:
        answer = self._unsaved[folder, question] = super().about(folder, question)
        return answer

    def take_new(self) -> list[Answer]:
        """The answers given since the last call, as rows."""
        new, self._unsaved = self._unsaved, {}
        return [
            (posixpath.dirname(folder), folder, f"{ask.__module__}:{ask.__name__}", repr(answer))
            for (folder, ask), answer in new.items()
        ]

    def outdated(self, db: Database, changed: Iterable[str]) -> set[str]:
        """The folders near these paths about which an answer is no longer true."""
        if db.value("SELECT 1 FROM answers LIMIT 1") is None:
            return set()
        parents = {posixpath.dirname(path) for path in changed}
        near = parents.union([""], *map(ancestors, parents))
        asked = db.run(
            f"SELECT folder, question, answer FROM answers WHERE parent IN {EACH}", each(near)
        )
        return {
            folder
            for folder, question, answer in asked.fetchall()
            if repr(self.about(folder, pkgutil.resolve_name(question))) != answer
        }
