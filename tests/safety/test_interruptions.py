"""Wherever a decision or its undo is cut short, it ends up whole or absent."""

import errno
import os
import subprocess
import sys
from contextlib import suppress
from itertools import count

import pytest

from curator import Decision, Refused, Vault, Verb
from curator.model.plan import DropCache, Folder, Move, Write
from curator.store import files
from tests.safety.faults import before_each_operation, contents, killed_at, leave_pending

SKILL = ".skilltree/skills/deploy/SKILL.md"


class Trial:
    """A decision with every kind of step, or its undo, to try over and over."""

    def __init__(self, folder, undoing):
        folder.note("knowledge/observations/k-a.md", id="k-a", type="observation")
        folder.note(SKILL, name="deploy", description="Deploy", status="active")
        folder.write(".skilltree/skills/deploy/run.sh", "echo deployed\n")
        folder.write(".gitignore", "/knowledge/\n")
        self.folder, self.vault = folder, folder.vault
        self.plan = self.vault.plan(Decision(Verb.ARCHIVE, ("k-a", SKILL)))
        states = [contents(folder)]
        self.vault.apply(self.plan)
        states.append(contents(folder))
        if undoing:
            self.plan = self.vault.undo_plan()
            states.reverse()
        else:
            self.vault.undo()
        self.absent, self.whole = states
        self.undoing = undoing
        self.last_entry = self.vault.log(1)[0].id

    def run(self):
        return self.vault.apply(self.plan)

    def settle(self):
        """Recover, check files against journal, and go back to the start. True if it was whole."""
        self.vault.recover()
        assert self.vault.unfinished() is None
        recorded = self.vault.log(1)[0].id != self.last_entry
        assert contents(self.folder) == (self.whole if recorded else self.absent)
        if recorded:
            self.last_entry = (self.vault.redo() if self.undoing else self.vault.undo()).id
        return recorded


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    """Only a power cut would show the difference."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture(params=["decision", "undo"])
def trial(request, folder):
    return Trial(folder, undoing=request.param == "undo")


@pytest.fixture(params=["renameat2", "plain rename"])
def _each_rename(request, monkeypatch):
    if request.param == "plain rename":
        monkeypatch.setattr(files, "_rename_with", lambda *_: False)


def operations_of(trial):
    with before_each_operation(lambda number: None) as seen:
        trial.run()
    assert trial.settle()
    return range(len(seen))


def test_the_trial_has_every_kind_of_step(trial):
    assert {type(step) for step in trial.plan.steps} == {Write, Move, Folder, DropCache}
    assert trial.absent.keys() != trial.whole.keys()
    assert any(isinstance(s, Write) and None in (s.before, s.after) for s in trial.plan.steps)


@pytest.mark.usefixtures("_each_rename")
@pytest.mark.parametrize("lasting", [False, True], ids=["once", "from then on"])
def test_a_failure_at_each_file_operation(trial, lasting):
    refusals = []
    for failing in operations_of(trial):

        def fail(number, failing=failing):
            if number == failing or (lasting and number > failing):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        refusal = None
        try:
            with before_each_operation(fail):
                trial.run()
        except Refused as error:
            refusals.append(refusal := str(error))
        if refusal and not lasting:
            assert contents(trial.folder) == trial.absent, failing
        assert trial.settle() == (refusal is None), (failing, refusal)
    assert refusals
    assert all("No space left on device" in refusal for refusal in refusals)


def test_ctrl_c_at_each_file_operation(trial):
    outcomes = set()
    for chosen in operations_of(trial):

        def interrupt(number, chosen=chosen):
            if number == chosen:
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt), before_each_operation(interrupt):
            trial.run()
        outcomes.add(trial.settle())
    assert outcomes == {True, False}


def test_kill_9_at_each_file_operation(trial):
    outcomes = set()
    for number in operations_of(trial):
        killed_at(number, trial.run)
        if contents(trial.folder) not in (trial.absent, trial.whole):
            assert "unfinished" in trial.vault.unfinished()
            outcomes.add("torn")
        outcomes.add(trial.settle())
    assert outcomes == {"torn", True, False}


def test_kill_9_at_each_operation_of_the_recovery(trial):
    for number in count():
        leave_pending(trial.folder, trial.plan)
        was_killed = killed_at(number, trial.vault.recover)
        assert not trial.settle()
        if not was_killed:
            break
    assert number > len(trial.plan.steps)


def test_kill_9_of_the_real_command(folder):
    paths = [folder.note(f"inbox/{number}.md", f"Text {number}.\n") for number in range(300)]
    before = folder.files()
    untouched = folder.read(paths[0])
    command = [sys.executable, "-P", "-m", "curator", "approve", *paths]
    with subprocess.Popen(command, cwd=folder.root) as process:
        while folder.read(paths[0]) == untouched:
            assert process.poll() is None
        process.kill()
    torn = folder.files()
    assert torn != before

    assert "unfinished" in folder.run("queue", "inbox").stderr
    assert "unfinished" in folder.run("undo", "--dry-run").stderr
    assert folder.files() == torn

    assert "Rolled back" in folder.run("undo").stderr
    assert folder.files() == before


@pytest.fixture
def crashed(folder):
    """A vault in which superseding a.md by b.md was never recorded as done."""
    folder.note("a.md", "First.\n", title="A")
    folder.note("b.md", "Second.\n", title="B")
    before = folder.files()
    leave_pending(folder, folder.vault.plan(Decision(Verb.SUPERSEDE, ("a.md",), by="b.md")))
    return before


def test_reporting_an_unfinished_decision_writes_nothing(folder, crashed):
    def signatures():
        return {path: path.stat().st_ctime_ns for path in folder.root.rglob("*")}

    (folder.root / ".curator/journal/lock").unlink(missing_ok=True)
    before = signatures()
    assert "Superseded a by b" in folder.vault.unfinished()
    assert signatures() == before


def test_a_decision_in_progress_is_not_called_unfinished(trial):
    other, reports = Vault(trial.folder.root), []
    with before_each_operation(lambda number: reports.append(other.unfinished())):
        trial.run()
    assert set(reports) == {None}


def test_rolling_back_keeps_text_that_an_agent_has_added(folder, crashed):
    folder.write("a.md", folder.read("a.md") + "Added.\n")
    assert "left alone" not in folder.vault.recover()
    assert folder.files() == crashed | {"a.md": crashed["a.md"] + b"Added.\n"}


def test_rolling_back_leaves_a_rewritten_note_and_keeps_its_old_text(folder, crashed):
    folder.write("a.md", "Rewritten.\n")
    message = folder.vault.recover()
    assert "left alone: a.md" in message
    assert folder.files() == crashed | {"a.md": b"Rewritten.\n"}
    assert "unfinished-1.json" in message
    assert "First." in folder.read(".curator/journal/unfinished-1.json")


def test_an_agents_text_that_a_crash_left_aside_becomes_a_conflict(folder, crashed):
    files.scratch_for(folder.root / "a.md").write_text("Written at the last moment.\n")
    folder.vault.recover()
    [item] = folder.vault.queue("conflicts")
    assert item.kind == "sync-copy"
    assert folder.read(item.notes[1]) == "Written at the last moment.\n"


def test_a_cache_that_cannot_be_dropped_does_not_block_the_way_back(trial):
    trial.folder.write(".skilltree/.cache", "a file, where a folder is expected")
    before = contents(trial.folder)
    with pytest.raises(Refused, match="nothing was changed"):
        trial.run()
    assert contents(trial.folder) == before
    assert trial.vault.unfinished() is None
