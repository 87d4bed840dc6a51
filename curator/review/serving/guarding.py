"""Judge an agent's direct write to a note. It needs no index."""

import os
from collections.abc import Iterator

from curator.formats.skill import FILE_NAME as SKILL_FILE
from curator.formats.tree import ancestors
from curator.model.note import RETIRED, SERVED, WAITING, Page, State
from curator.model.words import listed
from curator.notes.version import REVIEW_KEYS
from curator.review.workspace import Workspace
from curator.store.scan import Scan

_STAMPS = REVIEW_KEYS | {"loadout"}


class _Foresight(Scan):
    def would_find(self, path: str) -> bool:
        """Whether a file at this path would be scanned, though it may not exist yet."""
        above = [folder for folder in ancestors(path) if folder]
        in_skill = any(os.path.lexists(self._tree.root / folder / SKILL_FILE) for folder in above)
        return not any(map(self._skips, above)) and self._wants(path, in_skill)


def objections(space: Workspace, path: str, before: str, after: str) -> list[str]:
    """Why the file should not go from one text to the other. A fault that it had is no reason."""
    reader = space.reader()
    is_note = any(text and reader.is_knowledge(path, text) for text in (before, after))
    if not is_note or not _Foresight(space.tree, space.settings).would_find(path):
        return []
    old, new = reader.page(path, before), reader.page(path, after)
    known = {problem.message for problem in old.note.problems} if before else set()
    is_unreadable = new.note.state is State.UNREADABLE
    found = [
        f"line {problem.line}: {problem.message}"
        for problem in new.note.problems
        if is_unreadable or problem.message not in known
    ]
    return found if is_unreadable else [*found, *_decisions(old, new)]


def _decisions(old: Page, new: Page) -> Iterator[str]:
    if stamps := _altered_stamps(old, new):
        yield f"only a person's review writes or removes {listed(stamps, len(stamps))}"
    if old.text and old.note.state in WAITING | RETIRED and new.note.state in SERVED:
        yield f"the note is {old.note.state}, and only a person's decision makes it live"


def _altered_stamps(old: Page, new: Page) -> list[str]:
    if old.note.state is State.UNREADABLE:  # it has no keys to compare, but a repair must pass
        return sorted(
            key
            for key in _STAMPS
            if (f"\n{key}:" in old.text) != (key in new.fields)
            or (isinstance(value := new.fields.get(key), str) and value not in old.text)
        )
    altered = sorted(key for key in _STAMPS if old.fields.get(key) != new.fields.get(key))
    reviews = {(page.note.reviewed, page.note.reviewed_by) for page in (old, new)}
    # The Open Knowledge Format lists a person's review among the checks that machines make.
    return altered or (["a person's entry in verified"] if len(reviews) > 1 else [])
