"""Keep the findings up to date as notes come, change and go."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from pathlib import Path

from curator.model.claims import Finding, Passage
from curator.review.detect.index import Entry, Index
from curator.review.detect.inference import Infer, Inferences
from curator.review.detect.judge import Verdict, judge
from curator.review.detect.packing import Docket, pack
from curator.review.detect.reading import digest_of
from curator.store.helpers import batched, spread

_FEW_COPIES = 3
_BATCH = 500  # notes
_BATCH_WITH_MODEL = 4  # so that progress shows

Progress = Callable[[int, int], None]


@dataclass
class _Changes:
    added: list[int] = field(default_factory=list)
    paths: set[str] = field(default_factory=set)
    lost_digests: set[bytes] = field(default_factory=set)


class Detector:
    """Finds notes that contradict or repeat each other, and remembers them in `cache`.

    Every method raises `sqlite3.DatabaseError` if that file is damaged.
    """

    def __init__(self, cache: Path, *, nli: bool = False) -> None:
        self._inferences = Inferences(cache.with_name("nli.sqlite")) if nli else None
        try:
            self._index = Index(cache)
        except sqlite3.DatabaseError:
            self._close_inferences()
            raise

    def update(
        self,
        changed: Iterable[Passage],
        removed: Iterable[str],
        progress: Progress,
        *,
        gently: bool = False,
    ) -> set[str]:
        """Add, replace and drop notes, all or nothing. Returns the paths whose findings may differ.

        `progress` is told how many of the changed notes have been compared, out of how many.
        `gently` keeps to one processor.
        """
        index = self._index
        with index.transaction():
            changes = self._store(changed, removed, gently)
            withdrawn = index.withdraw_findings(changes.paths)
            due = sorted(index.uncrowded().union(changes.added))
            affected = set[str]().union(*withdrawn)
            dockets = self._dockets(due, withdrawn, progress)
            in_one_process = gently or bool(self._inferences)
            for verdicts in spread(
                partial(_verdicts, self._inferences), dockets, gently=in_one_process
            ):
                for finding, anchor in verdicts:
                    index.record(finding, anchor)
                    affected.update((finding.first, finding.second))
            progress(len(due), len(due))
            copied = (entry.digest for entry in index.copied(changes.paths))
            affected.update(*map(index.copies, changes.lost_digests.union(copied)))
            return changes.paths | index.unreported(affected - changes.paths)

    def confirm(self) -> None:
        """Say that the result of `update` is stored. Until then, later updates repeat it."""
        self._index.clear_unreported()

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

    def _store(self, changed: Iterable[Passage], removed: Iterable[str], gently: bool) -> _Changes:
        changes = _Changes()

        def drop(stored: dict[str, Entry]) -> None:
            self._index.drop([entry.id for entry in stored.values()])
            changes.paths.update(stored)
            changes.lost_digests.update(entry.digest for entry in stored.values())

        def unless_stored(batch: list[Passage]) -> list[Passage]:
            stored = self._index.entries(passage.path for passage in batch)
            new = [
                p for p in batch if p.path not in stored or stored[p.path].digest != digest_of(p)
            ]
            drop({passage.path: stored[passage.path] for passage in new if passage.path in stored})
            changes.paths.update(passage.path for passage in new)
            return new

        drop(self._index.entries(removed))
        batches = map(unless_stored, batched(changed, _BATCH))
        for packed in spread(pack, batches, gently=gently):
            changes.added += self._index.add(packed)
        self._index.merge_keys()
        return changes

    def _dockets(
        self, added: list[int], withdrawn: set[tuple[str, str]], progress: Progress
    ) -> Iterator[Docket]:
        seen: set[int] = set()

        def unseen(pairs: Iterable[tuple[int, int]]) -> Docket:
            codes = {min(pair) << 32 | max(pair): pair for pair in pairs}
            new = [pair for code, pair in codes.items() if code not in seen]
            seen.update(codes)
            return Docket(new, self._index.profiles({note for pair in new for note in pair}))

        size = _BATCH_WITH_MODEL if self._inferences else _BATCH
        for batch in batched(withdrawn, size):
            stored = self._index.entries(path for paths in batch for path in paths)
            yield unseen(
                (stored[a].id, stored[b].id) for a, b in batch if a in stored and b in stored
            )
        done = 0
        for notes in batched(added, size):
            progress(done, len(added))
            yield unseen(self._index.nearest(notes))
            done += len(notes)

    def _copies(self, paths: set[str]) -> Iterator[Finding]:
        """Exact copies need no judging. In a large group, each is paired with the first only."""
        for note, digest in self._index.copied(paths):
            claims = self._index.reading(note).claims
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


def _verdicts(infer: Infer | None, docket: Docket) -> list[Verdict]:
    return [verdict for pair in docket.pairs() if (verdict := judge(pair, infer))]
