"""Keep the index current for a server that runs for days."""

from itertools import takewhile

from curator.model.found import News
from curator.review import upkeep
from curator.review.following import Follower
from curator.review.workspace import Workspace

FOLLOW_FROM = 2000  # notes; below this, looking at every file is as quick as any answer


class Tracker:
    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._follower: Follower | None = None
        self._follower_failed = False
        self._last_entry = 0

    def catch_up(self) -> None:
        """See every decision made so far. In a large vault, other edits come a moment later."""
        space = self._space
        if self._follower and not self._follower_failed and space.is_complete():
            entries = list(takewhile(lambda e: e.id > self._last_entry, space.journal.entries()))
            # Even with no paths, this finishes what the follower has read but not yet linked.
            upkeep.refresh(space, {path for entry in entries for path in entry.plan.paths})
            self._last_entry = entries[0].id if entries else self._last_entry
            return
        latest = space.journal.next_id() - 1
        upkeep.refresh(space)
        self._last_entry = latest
        if not self._follower and space.db.value("SELECT count(*) FROM notes") >= FOLLOW_FROM:
            self._follower = Follower(space.tree.root, self._hear)

    def _hear(self, news: News) -> None:
        if news.warning:
            self._follower_failed = True

    def close(self) -> None:
        if self._follower:
            self._follower.close()
