"""Agents, sync tools and other curators write to the same files. No update is lost."""

import os
import subprocess
import sys
from contextlib import suppress
from itertools import count

import pytest

from curator import Changed, Decision, Refused, Vault, Verb
from curator.store import files, rows, sync, writer
from tests.safety.faults import before_each_operation, contents

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs renameat2 and leases")


def append(file, text):
    with open(file, "a") as stream:
        stream.write(text)


def save_atomically(file, text):
    draft = file.with_suffix(".tmp")
    draft.write_text(file.read_text() + text)
    draft.replace(file)


@linux_only
@pytest.mark.parametrize("write", [append, save_atomically])
@pytest.mark.parametrize("victim", ["a.md", "b.md"])
def test_an_agent_writes_before_each_file_operation_of_a_decision(folder, write, victim):
    outcomes = set()
    for chosen in count():
        folder.note("a.md", title="A")
        folder.note("b.md", title="B")
        plan = folder.vault.plan(Decision(Verb.SUPERSEDE, ("a.md",), by="b.md"))

        def interfere(number, chosen=chosen):
            if number == chosen:
                write(folder.root / victim, "From the agent.\n")

        with suppress(Changed), before_each_operation(interfere) as seen:
            folder.vault.apply(plan)
        if len(seen) <= chosen:
            break
        assert contents(folder).keys() == {"a.md", "b.md"}
        assert folder.read(victim).endswith("From the agent.\n"), chosen
        outcomes.add(tuple("supersede" in folder.read(path) for path in ("a.md", "b.md")))
    assert outcomes == {(True, True), (False, False)}


@linux_only
def test_two_writes_around_the_swap_are_both_kept(folder, monkeypatch):
    file = folder.root / folder.note("a.md", title="A")
    plan = folder.vault.plan(Decision(Verb.ARCHIVE, ("a.md",)))
    rename, lines = files._rename_with, ["Second.\n", "First.\n"]

    def write_first(flag, source, target):
        if target == file and lines:
            append(file, lines.pop())
        return rename(flag, source, target)

    monkeypatch.setattr(files, "_rename_with", write_first)
    with pytest.raises(Changed):
        folder.vault.apply(plan)
    assert folder.read("a.md").endswith("First.\n")
    assert folder.read("a (conflicted copy 1).md").endswith("Second.\n")


@linux_only
def test_a_note_that_is_open_for_writing_is_left_to_its_writer(folder):
    folder.note("a.md", title="A")
    before = folder.read("a.md")
    with open(folder.root / "a.md", "a") as stream:
        with pytest.raises(Refused, match=r"a\.md open for writing"):
            folder.vault.archive("a.md")
        stream.write("Late.\n")
    assert folder.files() == {"a.md": f"{before}Late.\n".encode()}


def test_undo_does_not_delete_a_file_that_is_written_at_the_last_moment(tmp_path):
    file, outcomes = tmp_path / "new.md", set()
    for chosen in range(6):
        file.write_text("Made by a decision.\n")

        def interfere(number, chosen=chosen):
            if number == chosen:
                append(file, "From the agent.\n")

        with suppress(files.Overtaken), before_each_operation(interfere):
            files.delete(file, b"Made by a decision.\n")
        outcomes.add(file.read_text())
    assert outcomes == {"Made by a decision.\nFrom the agent.\n", "From the agent.\n"}


AGENT = """
import itertools, os, sys, time
os.set_blocking(0, False)
for number in itertools.count():
    with open("shared.md", "a") as stream:
        stream.write(f"line {number}\\n")
    time.sleep(0.02 * (number % 4))
    if sys.stdin.buffer.read(1):
        sys.exit(print(number + 1))
"""
CURATOR = """
import sys
from curator import Decision, Refused, Vault, Verb
vault = Vault()
for number in range(15):
    while True:
        try:
            keys = {f"{sys.argv[1]}_{number}": "set"}
            vault.decide(Decision(Verb.ADJUST, ("shared.md",), keys=keys))
            break
        except Refused as refusal:
            assert "nothing was written" in str(refusal) or "rolled back" in str(refusal), refusal
"""


@linux_only
def test_two_curators_and_a_busy_agent_lose_no_update(folder):
    folder.note("shared.md", "", title="Shared")

    def start(*arguments, **options):
        return subprocess.Popen([sys.executable, "-c", *arguments], cwd=folder.root, **options)

    with start(AGENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
        curators = [start(CURATOR, name) for name in ("left", "right")]
        codes = [curator.wait() for curator in curators]
        written = int(agent.communicate(b"stop")[0])
    assert codes == [0, 0]
    kept = {line for text in contents(folder).values() for line in text.decode().splitlines()}
    assert kept >= {f"line {number}" for number in range(written)}
    keys = {f"{name}_{number}" for name in ("left", "right") for number in range(15)}
    assert folder.vault.page("shared.md").fields.keys() >= keys
    assert [entry.id for entry in folder.vault.log()] == list(range(30, 0, -1))


def test_a_curator_that_holds_the_lock_too_long_is_named(folder, monkeypatch):
    from filelock import FileLock

    folder.note("a.md", title="A")
    monkeypatch.setattr(writer, "_PATIENCE_SECONDS", 0)
    held = FileLock(folder.root / ".curator/journal/lock")
    with held, pytest.raises(Refused, match="another curator is writing"):
        folder.vault.archive("a.md")


@pytest.mark.parametrize(
    ("happening", "message"),
    [
        (os.remove, "a.md was moved or deleted"),
        (lambda file: file.rename(file.with_name("renamed.md")), "a.md was moved or deleted"),
        (lambda file: append(file, "More.\n"), "a.md changed on disk"),
    ],
    ids=["deleted", "renamed", "edited"],
)
def test_a_note_that_changes_while_shown_is_not_decided(folder, happening, message):
    folder.note("a.md", title="A")
    shown, plan = folder.vault.page("a.md"), folder.vault.plan(Decision(Verb.ARCHIVE, ("a.md",)))
    happening(folder.root / "a.md")
    before = folder.files()
    with pytest.raises(Changed, match=message):
        folder.vault.archive(shown)
    with pytest.raises(Changed, match=message):
        folder.vault.apply(plan)
    assert folder.files() == before


def test_a_destination_taken_since_the_preview_is_not_overwritten(folder):
    folder.note("inbox/a.md", title="A")
    plan = folder.vault.plan(Decision(Verb.APPROVE, ("inbox/a.md",)))
    folder.write("a.md", "Someone else's.\n")
    before = folder.files()
    with pytest.raises(Changed, match="created by someone else"):
        folder.vault.apply(plan)
    assert folder.files() == before


@pytest.mark.parametrize("by_rename", [False, True], ids=["in place", "by rename"])
def test_an_edit_that_keeps_size_and_modification_time_is_noticed(folder, monkeypatch, by_rename):
    # As if the file had long been at rest: a recent one is read again whatever its signature.
    monkeypatch.setattr("curator.store.scan.time.time_ns", lambda: 2**62)
    file = folder.root / folder.note("a.md", status="accepted")
    assert folder.vault.note("a.md").state == "live"
    old = file.stat()
    while file.stat().st_ctime_ns == old.st_ctime_ns:  # until the file system's clock ticks
        written = folder.root / folder.note("a.new" if by_rename else "a.md", status="rejected")
        os.utime(written, ns=(old.st_atime_ns, old.st_mtime_ns))
        written.replace(file)
    assert (file.stat().st_size, file.stat().st_mtime_ns) == (old.st_size, old.st_mtime_ns)
    assert folder.vault.note("a.md").state == "rejected"


def test_an_older_reading_is_not_stored_over_another_curators_newer_one(folder, monkeypatch):
    folder.note("a.md", title="First")
    slow, quick = (Vault(folder.root, auto_refresh=False) for _ in range(2))
    slow.refresh()
    folder.note("a.md", title="First")
    read_file = rows.read_file

    def overtaken(*arguments):
        read = read_file(*arguments)
        monkeypatch.setattr(rows, "read_file", read_file)
        folder.note("a.md", title="Second")
        quick.refresh()
        return read

    monkeypatch.setattr(rows, "read_file", overtaken)
    slow.refresh()
    assert quick.note("a.md").title == "Second"


def test_a_note_that_comes_back_is_not_dropped_by_a_slower_curator(folder, monkeypatch):
    folder.note("a.md", title="A")
    slow, quick = (Vault(folder.root, auto_refresh=False) for _ in range(2))
    slow.refresh()
    (folder.root / "a.md").unlink()
    differences = sync._differences

    def overtaken(*arguments):
        found = differences(*arguments)
        monkeypatch.setattr(sync, "_differences", differences)
        folder.note("a.md", title="Back")
        quick.refresh()
        return found

    monkeypatch.setattr(sync, "_differences", overtaken)
    slow.refresh()
    assert quick.note("a.md").title == "Back"
