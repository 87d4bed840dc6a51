"""One run of tidy: its changes, and what it may ask about the rest of the vault."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from curator.formats.changeset import Changeset
from curator.model.errors import Refused


def fingerprint(text: str) -> str:
    """Recorded beside generated text, to tell later whether a person has changed it."""
    return hashlib.sha256(text.replace("\r\n", "\n").strip().encode()).hexdigest()[:8]


@dataclass
class Job:
    changes: Changeset
    named: Callable[[str], list[str]]  # the paths that an id, a title or a file name may mean
    ignored: Callable[[Collection[str]], set[str]]  # those of the paths that git ignores
    done: Counter[str] = field(default_factory=Counter)  # by a noun for the chore
    new_ids: set[str] = field(default_factory=set)  # which `named` does not know yet

    @contextmanager
    def chore(self, noun: str, path: str) -> Iterator[None]:
        """Work on one note. If that is refused, leave the note as it is and go on."""
        drafts = self.changes.drafts
        before = drafts[path].document if path in drafts else None
        try:
            yield
        except Refused as refusal:
            self.changes.notice(f"Left {path} as it is: {refusal}.")
            if before:
                drafts[path].document = before
            else:
                drafts.pop(path, None)
        else:
            if (draft := drafts.get(path)) and draft.touched and draft.document is not before:
                self.done[noun] += 1
