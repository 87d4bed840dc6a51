"""Keep the index true: read what changed, link it, detect conflicts, and raise items."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, nullcontext

from msgspec.structs import replace

from curator.model.claims import Passage
from curator.model.found import Progress
from curator.model.note import Note
from curator.model.time import days_between
from curator.notes.markdown import without_banners
from curator.review import raising
from curator.review.neighbourhood import Neighbourhood
from curator.review.snoozing import Snoozes
from curator.review.workspace import Workspace
from curator.store import linking, sync
from curator.store.database import EACH, each

Report = Callable[[Progress], None]
DETECTING = _GATHERING, _COMPARING = "Gathering claims", "Looking for conflicts"
_BATCH = 100


def ignore(progress: Progress) -> None:
    """A report that nobody hears."""


def refresh(
    space: Workspace,
    paths: Collection[str] = ("",),
    report: Report = ignore,
    *,
    backlog: bool = True,
) -> bool:
    """Catch up with the files at or below `paths`. Returns whether anything changed.

    Without `backlog`, work that was queued before is left to whoever queued it.
    """
    with nullcontext() if space.is_in_use else space.db.in_bulk():
        return _catch_up(space, paths, report, backlog)


def _catch_up(space: Workspace, paths: Collection[str], report: Report, backlog: bool) -> bool:
    db = space.db
    turns = dict(() if backlog else db.run("SELECT name, seq FROM sqlite_sequence"))
    first_run, changed = not space.is_complete(), False
    for batch in sync.sync(space.index, space.tree, space.settings, paths, gently=space.is_in_use):
        changed = changed or batch.changed
        if first_run and space.is_in_use and batch.waiting and batch.done < batch.total:
            notes = space.index.notes(batch.waiting).values()
            with db.transaction():
                space.items.add(raising.waiting_item(note, []) for note in notes)
        report(Progress("Reading", batch.done, batch.total))
    if not backlog:  # the follower may have read these first, and not yet seen them through
        linking.take_over(space.index, paths)
    for done, total in linking.link(space.index, turns.get("unlinked", 0), gently=space.is_in_use):
        report(Progress("Linking", done, total))
    changed = _settle(space, turns.get("unsettled", 0), report) or changed
    if first_run and "" in paths:
        db.set_meta("complete", True)
    return changed


def _settle(space: Workspace, since: int, report: Report) -> bool:
    db, now = space.db, space.seconds()
    _wake(space, now)
    snoozes, done = Snoozes(space.index, space.journal), 0
    while left := db.value("SELECT count(*) FROM unsettled WHERE turn > ?", since):
        report(Progress("Filling the queues", done, done + left))
        with db.transaction():
            ids = each(
                db.column(
                    "SELECT id FROM unsettled WHERE turn > ? ORDER BY turn LIMIT ?", since, _BATCH
                )
            )
            db.run(f"DELETE FROM unsettled WHERE id IN {EACH}", ids)
            for note in space.index.notes_where(f"n.id IN {EACH}", ids):
                _settle_note(space, note, snoozes, now)
        done += min(left, _BATCH)
    return bool(done)


def _wake(space: Workspace, now: float) -> None:
    """Queue the notes for which the time since the last look makes a difference."""
    db, then = space.db, space.db.meta("clock")
    new_day = then is None or days_between(then, now) != 0
    earlier, later = sorted((now, now if then is None else then))
    woken = "FROM notes WHERE wakes_at > ? AND wakes_at <= ?"
    bounds = (float("-inf") if new_day else earlier, later)
    if new_day or db.value(f"SELECT 1 {woken} LIMIT 1", *bounds):
        with db.transaction():
            db.run(f"INSERT OR REPLACE INTO unsettled (id) SELECT id {woken}", *bounds)
            db.set_meta("clock", now)


def _settle_note(space: Workspace, note: Note, snoozes: Snoozes, now: float) -> None:
    """Work out one note's state and items again, and queue the notes that this bears on."""
    around = Neighbourhood(space.index, note)
    findings = space.items.findings(note.path)
    if (state := around.state()) is not note.state:
        note.state = state
        space.db.run(
            "UPDATE notes SET state = ? WHERE id = (SELECT id FROM files WHERE path = ?)",
            state,
            note.path,
        )
        linking.unsettle_dependants(space.index, [note.path])
    raised = raising.items_of(around, findings, space.settings, now)
    new = {snoozes.applied_to(item, {note.path: note.snoozed_until}) for item in raised}
    old = set(space.items.about([note.path]))
    space.items.drop(old - new)
    space.items.add(new - old)
    appeared_or_left = {item.id for item in old} ^ {item.id for item in new}
    partners = {path for item in old | new if item.id in appeared_or_left for path in item.notes}
    if partners := partners - {note.path}:
        space.items.unsettle(partners)
    if any(item.kind == "problem" for item in old ^ new):  # a cycle's news travels along it
        space.items.unsettle(other.path for other in around.successors() + around.predecessors())


def is_detection_due(space: Workspace) -> bool:
    return bool(space.db.value("SELECT 1 FROM unchecked LIMIT 1"))


def detect(space: Workspace, report: Report = ignore) -> bool:
    """Compare the notes that changed with the rest. Returns whether there were any."""
    if not is_detection_due(space):
        return False
    from filelock import FileLock

    with FileLock(space.db.folder / "detecting.lock"):
        _compare_queued(space, report)
    _settle(space, 0, report)
    return True


def _compare_queued(space: Workspace, report: Report) -> None:
    from curator.review.detect import Detector

    db = space.db
    cache = db.folder / f"claims-{db.edition}.sqlite"
    if not (cache.exists() and cache.stat().st_size):  # it is what the queued are compared with
        db.run("INSERT OR IGNORE INTO unchecked (path) SELECT path FROM notes")
    queued = dict(db.run("SELECT path, turn FROM unchecked"))
    compared = space.index.with_passages(queued)
    with closing(Detector(cache, nli=space.settings.conflicts.nli)) as detector:
        touched = queued.keys() | detector.update(
            _passages(space, compared, report),
            queued.keys() - set(compared),
            lambda done, total: report(Progress(_COMPARING, done, total)),
            gently=space.is_in_use,
        )
        findings = detector.findings(touched)
        with db.transaction():
            space.items.replace_findings(touched, findings)
            db.run("DELETE FROM unchecked WHERE turn <= ?", max(queued.values(), default=0))
        detector.confirm()


def _passages(space: Workspace, paths: list[str], report: Report) -> Iterator[Passage]:
    for start in range(0, len(paths), _BATCH):
        report(Progress(_GATHERING, start, len(paths)))
        for passage in space.index.passages(paths[start : start + _BATCH]):
            yield replace(passage, body=without_banners(passage.body))
