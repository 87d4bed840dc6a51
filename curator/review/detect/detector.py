"""Keep the findings up to date as notes come, change and go."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from curator.model.claims import Finding, Passage
from curator.review.detect.index import Index
from curator.review.detect.inference import Inferences
from curator.review.detect.judge import Judge
from curator.review.detect.pairs import Pair
from curator.review.detect.reading import digest_of, read
from curator.review.detect.scorer import shipped_scorers

NEIGHBOURS = 4
_FEW_COPIES = 3

Progress = Callable[[int, int], None]


@dataclass
class _Changes:
    added: list[int] = field(default_factory=list)
    paths: set[str] = field(default_factory=set)
    digests: set[bytes] = field(default_factory=set)


class Detector:
    """Finds notes that contradict or repeat each other, and remembers them in `cache`.

    Every method raises `sqlite3.DatabaseError` if that file is damaged or of another version.
    """

    def __init__(self, cache: Path, *, nli: bool = False) -> None:
        self._inferences = Inferences(cache.with_name(f"{cache.stem}-nli.sqlite")) if nli else None
        self._judge = Judge(shipped_scorers(), self._inferences)
        try:
            self._index = Index(cache)
        except sqlite3.DatabaseError:
            self._close_inferences()
            raise

    def update(
        self, changed: Iterable[Passage], removed: Iterable[str], progress: Progress
    ) -> set[str]:
        """Add, replace and drop notes, all or nothing. Returns the paths whose findings may differ.

        `progress` is told how many of the changed notes have been compared, out of how many.
        """
        with self._index.transaction():
            changes = self._store(changed, removed)
            if not changes.paths:
                return set()
            withdrawn = self._index.withdraw_findings(changes.paths)
            affected = changes.paths.union(*withdrawn)
            for pair in self._candidates(changes.added, withdrawn, progress):
                if found := self._judge(pair):
                    self._index.record(*found)
                    affected.update(note.path for note in pair.notes)
            return affected.union(*map(self._index.copies, changes.digests))

    def findings(self, paths: Iterable[str]) -> list[Finding]:
        """The findings that involve any of these notes, at most one for a pair."""
        wanted = set(paths)
        found = [*self._index.findings(wanted), *self._copies(wanted)]
        return sorted(found, key=lambda finding: (finding.first, finding.second))

    def close(self) -> None:
        self._index.close()
        self._close_inferences()

    def _close_inferences(self) -> None:
        if self._inferences:
            self._inferences.close()

    def _store(self, changed: Iterable[Passage], removed: Iterable[str]) -> _Changes:
        changes = _Changes()
        for path in removed:
            if old := self._index.entry(path):
                self._index.drop(old.id)
                changes.paths.add(path)
                changes.digests.add(old.digest)
        for passage in changed:
            digest = digest_of(passage)
            if old := self._index.entry(passage.path):
                if old.digest == digest:
                    continue
                if passage.path in changes.paths:
                    raise ValueError(f"{passage.path} was given twice")
                self._index.drop(old.id)
                changes.digests.add(old.digest)
            changes.added.append(self._index.add(read(passage)))
            changes.paths.add(passage.path)
            changes.digests.add(digest)
        self._index.merge_keys()
        return changes

    def _candidates(
        self, added: list[int], withdrawn: set[tuple[str, str]], progress: Progress
    ) -> Iterator[Pair]:
        seen: set[int] = set()

        def unseen(one: int, other: int) -> Iterator[Pair]:
            if (both := min(one, other) << 32 | max(one, other)) not in seen:
                seen.add(both)
                pair = self._pair(one, other)
                if pair.first.digest != pair.second.digest:
                    yield pair

        for paths in withdrawn:
            one, other = map(self._index.entry, paths)
            if one and other:
                yield from unseen(one.id, other.id)
        for done, note in enumerate(added):
            progress(done, len(added))
            for neighbour in self._index.nearest(note, NEIGHBOURS):
                yield from unseen(note, neighbour)
        progress(len(added), len(added))

    def _copies(self, paths: set[str]) -> Iterator[Finding]:
        """Exact copies need no judging. In a large group, each is paired with the first only."""
        for note, digest in self._index.copied(paths):
            claims = self._index.load(note).claims
            longest = max(claims, key=lambda claim: len(claim.terms), default=None)
            if not longest or len(longest.terms) < 2:
                continue
            head, *rest = group = self._index.copies(digest)
            is_few = len(group) <= _FEW_COPIES
            for pair in combinations(group, 2) if is_few else ((head, copy) for copy in rest):
                if not paths.isdisjoint(pair):
                    yield Finding(
                        *pair, "duplicate", 1, "the same text", longest.text, longest.text
                    )

    def _pair(self, one: int, other: int) -> Pair:
        first, second = sorted(map(self._index.reading, (one, other)), key=lambda note: note.path)
        return Pair(first, second, self._index.count)
