"""Random decisions, outside edits, undo and redo, on the sample vault and on a crowded one."""

import os
import shutil
import tempfile
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from curator import Decision, Refused, Vault, Verb
from curator.model.item import QUEUES
from tests.safety.faults import contents
from tests.support import NOW, Folder

picks = st.integers(0, 999)
RELATIONS = (
    "supersedes",
    "superseded_by",
    "contradicts",
    "evidence",
    "related",
    "coexists_with",
    "depends_on",
)
KEYS = ("status: archived", "status: proposed", "status: active", "id: k-canary", "title: [oops")
DETAILS = {
    Verb.ADJUST: {"keys": {"confidence": 0.4}},
    Verb.ROLLBACK: {"version": "1.0.0"},
    Verb.FORK: {"destination": "forked"},
}
TAKING_ANOTHER = (Verb.SUPERSEDE, Verb.MERGE, Verb.INVALIDATE)
TAKING_A_PAIR = (Verb.COEXIST, Verb.DISMISS)


def pick(choices, number):
    return choices[number % len(choices)]


def answers_of(vault, paths):
    """All that the index says, short of detection."""
    notes = {}
    for path in paths:
        with suppress(Refused):
            notes[path] = vault.note(path), vault.links(path)
    items = {name: vault.view(name, everything=True).window() for name in QUEUES}
    return {"count": vault.count(), **notes, **items}


class History(RuleBasedStateMachine):
    write_vault = staticmethod(Folder.demo)

    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.folder = self.write_vault(self.home / "vault")
        self.now = datetime.fromisoformat(NOW)
        # As in the app: after the first look, it only hears of the paths that changed.
        self.vault = self.opened("kept")
        self.done, self.undone = [], []  # the files before and after each decision

    def opened(self, cache):
        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(self.home / cache)):
            vault = Vault(self.folder.root, auto_refresh=False, clock=lambda: self.now)
        vault.refresh()
        return vault

    def teardown(self):
        self.vault.close()
        shutil.rmtree(self.home)

    def paths(self):
        return sorted(path for path in contents(self.folder) if path.endswith(".md"))

    @initialize(numbers=st.lists(picks, min_size=6, max_size=6, unique=True))
    def choose_a_cast(self, numbers):
        """Steps keep to a few notes and their copies, so that they get in each other's way."""
        self.cast = tuple(Path(pick(self.paths(), number)).name for number in numbers)

    def path(self, number):
        paths = self.paths()
        return pick([path for path in paths if path.endswith(self.cast)] or paths, number)

    def decide(self, verb, subjects, by=None):
        before = contents(self.folder)
        decision = Decision(verb, subjects, by, **DETAILS.get(verb, {}))
        try:
            plan = self.vault.plan(decision)
        except Refused:
            plan = None
        assert contents(self.folder) == before
        if not plan or not plan.steps:
            return
        self.vault.apply(plan)
        after = contents(self.folder)
        assert len(after) >= len(before), "no decision deletes a file"
        named = tuple(f"{path}/" for path in plan.paths)
        assert all(f"{path}/".startswith(named) for path in changed(before, after))
        self.done.append((before, after))
        self.undone.clear()

    @rule(verb=st.sampled_from(Verb), first=picks, second=picks)
    def decide_on_notes(self, verb, first, second):
        note, other = self.path(first), self.path(second)
        subjects = (note, other) if verb in TAKING_A_PAIR else (note,)
        if verb is Verb.RETRACT:
            subjects = (pick(("ops-agent", "build-agent", "scout-agent"), first),)
        elif verb in (Verb.ROLLBACK, Verb.FORK):
            subjects = ("deploy-to-production",)
        self.decide(verb, subjects, other if verb in TAKING_ANOTHER else None)

    @rule(which=picks, verb=picks, other=picks)
    def decide_on_an_item(self, which, verb, other):
        if not (items := [item for name in QUEUES for item in self.vault.view(name).window()]):
            return
        item = pick(items, which)
        self.cast += tuple(Path(path).name for path in item.notes)
        verb = pick(item.verbs, verb)
        by = pick(item.notes, other) if len(item.notes) > 1 else self.path(other)
        self.decide(verb, (item.id,), by if verb in TAKING_ANOTHER else None)

    @precondition(lambda self: self.done)
    @rule()
    def undo(self):
        before, after = self.done[-1]
        if self.replays(self.vault.undo, after, before):
            self.undone.append(self.done.pop())

    @precondition(lambda self: self.undone)
    @rule()
    def redo(self):
        before, after = self.undone[-1]
        if self.replays(self.vault.redo, before, after):
            self.done.append(self.undone.pop())

    def replays(self, action, start, end):
        """It changes, to the byte, just what the decision did; or, if others have, nothing."""
        found, touched = contents(self.folder), changed(start, end)
        undisturbed = touched.isdisjoint(changed(start, found))
        try:
            action()
        except Refused:
            assert not undisturbed
            assert contents(self.folder) == found
            return False
        now = contents(self.folder)
        if undisturbed:
            assert changed(found, now) == touched
            assert touched.isdisjoint(changed(end, now))
        assert set(found.values()) - set(start.values()) <= set(now.values()), "an edit was lost"
        return True

    def edit(self, path, change):
        self.folder.write(path, change(self.folder.read(path)))
        self.vault.refresh([path])

    def add_key(self, path, line):
        self.edit(path, lambda text: text.replace("\n---\n", f"\n{line}\n---\n", 1))

    @rule(note=picks, other=picks)
    def an_agent_adds_text(self, note, other):
        line = f"See [[{Path(self.path(other)).stem}]] and [this](/{self.path(other)}).\n"
        self.edit(self.path(note), lambda text: text + line)

    @rule(note=picks, other=picks, relation=st.sampled_from(RELATIONS))
    def an_agent_adds_a_link(self, note, other, relation):
        self.add_key(self.path(note), f"{relation}: {Path(self.path(other)).stem}")

    @rule(note=picks, line=st.sampled_from(KEYS))
    def an_agent_sets_a_key(self, note, line):
        path, key = self.path(note), line.partition(" ")[0]
        self.edit(path, lambda text: text.replace(f"\n{key}", f"\nold_{key}", 1))
        self.add_key(path, line)

    @rule(note=picks, to=st.sampled_from(["inbox", "archive", "docs", None]), keep=st.booleans())
    def someone_moves_copies_or_deletes(self, note, to, keep):
        path = self.path(note)
        text, paths = self.folder.read(path), [path]
        if not keep and len(self.paths()) > 1:
            (self.folder.root / path).unlink()
        if to:
            paths.append(self.folder.write(f"{to}/{Path(path).name}", text))
        self.vault.refresh(paths)

    @rule(days=st.sampled_from([1, 10, 200]))
    def time_passes(self, days):
        self.now += timedelta(days)
        self.vault.refresh([])

    @invariant()
    def the_index_equals_one_built_from_nothing(self):
        shutil.rmtree(self.home / "fresh", ignore_errors=True)
        paths = self.paths()
        with self.opened("fresh") as fresh:
            expected, kept = answers_of(fresh, paths), answers_of(self.vault, paths)
        assert {key: kept.get(key) for key in changed(kept, expected)} == {
            key: expected.get(key) for key in changed(kept, expected)
        }


class CrowdedHistory(History):
    """So few notes that links soon form chains and cycles."""

    @staticmethod
    def write_vault(root):
        folder = Folder(root)
        old = {"last_verified": "2026-01-01", "freshness_days": 90}
        for name in ("k-a", "k-b", "k-canary"):
            folder.note(f"knowledge/observations/{name}.md", id=name, type="observation", **old)
        folder.note("docs/d.md", title="D", **old)
        folder.note("Meta/Facts/e.md", type="fact", claim="E", **old)
        folder.note("inbox/f.md", title="F")
        return folder


def changed(one, other):
    return {key for key in one.keys() | other.keys() if one.get(key) != other.get(key)}


@pytest.mark.parametrize(("history", "usual"), [(History, 4), (CrowdedHistory, 15)])
def test_random_histories(history, usual):
    """CURATOR_HISTORIES=500 tries that many new histories, where the default repeats a few."""
    wanted = os.environ.get("CURATOR_HISTORIES")
    chosen = settings(
        max_examples=int(wanted or usual),
        derandomize=not wanted,
        stateful_step_count=25,
        phases=[Phase.generate],  # shrinking takes minutes, and 25 steps can be read as they are
        report_multiple_bugs=False,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(history, settings=chosen)
