"""A vault's `.loadout-state.json` files, read as one. Each skill is kept in the one nearest it."""

import posixpath

from curator.formats import skilltree
from curator.model.note import Note
from curator.model.plan import Step
from curator.review.workspace import Workspace


class Shelves:
    def __init__(self, space: Workspace) -> None:
        self._changes = space.changeset()
        self._files: dict[str, skilltree.Loadout] = {}
        for path in space.db.column("SELECT path FROM sidecars ORDER BY path"):
            if posixpath.basename(path) == skilltree.LOADOUT:
                self._file(path)

    @property
    def available(self) -> list[str]:
        return list(dict.fromkeys(i for file in self._files.values() for i in file.available))

    @property
    def expanded(self) -> list[str]:
        """The least recently used first."""
        return [i for file in self._files.values() for i in file.expanded if i in file.available]

    @property
    def pending(self) -> list[str]:
        return list(dict.fromkeys(i for file in self._files.values() for i in file.pending))

    def load(self, skills: list[Note]) -> None:
        """Make these the available skills, and no others."""
        copies = {i: copy for file in self._files.values() for i, copy in file.available.items()}
        loaded = {skill.name for skill in skills}
        for file in self._files.values():
            file.available = {}
            file.pending = [skill_id for skill_id in file.pending if skill_id not in loaded]
        for skill in skills:
            known = copies.get(skill.name)
            fresh = skilltree.serialised(self._changes.open(skill.path), known)
            is_same = known and fresh | {"updatedAt": known.get("updatedAt")} == known
            self._file_for(skill).available[skill.name] = known if known and is_same else fresh

    def expand(self, skill_id: str) -> None:
        self.collapse(skill_id)
        path = next(path for path, file in self._files.items() if skill_id in file.available)
        self._files[path] = file = self._files.pop(path)  # now the last, so the most recent
        file.expanded.append(skill_id)

    def collapse(self, skill_id: str) -> None:
        for file in self._files.values():
            file.expanded = [other for other in file.expanded if other != skill_id]

    def request(self, skill: Note) -> None:
        if skill.name not in self.pending:
            self._file_for(skill).pending.append(skill.name)

    def steps(self) -> tuple[Step, ...]:
        for file in self._files.values():
            file.save()
        return self._changes.steps()

    def _file_for(self, skill: Note) -> skilltree.Loadout:
        tree = self._changes.tree
        library = skilltree.library_of(tree, skill.path)
        existing = tree.nearest(skill.path, skilltree.LOADOUT)
        return self._file(existing or posixpath.join(posixpath.dirname(library), skilltree.LOADOUT))

    def _file(self, path: str) -> skilltree.Loadout:
        if path not in self._files:
            self._files[path] = skilltree.Loadout(self._changes, path)
        return self._files[path]
