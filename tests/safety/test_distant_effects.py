"""A change reaches the notes whose state or items depend on it, however far away they are."""

import os
import sys
import time

import pytest

from curator import Vault
from curator.model.item import QUEUES

STALE = {"last_verified": "2026-01-01", "freshness_days": 90}
# The notes' keys at first, and the one note that is then rewritten.
CHANGES = {
    "a long cycle closes": (
        {name: {"supersedes": older} for name, older in zip("abcde", "bcdef", strict=True)}
        | {"f": {}},
        ("f", {"supersedes": "a"}),
    ),
    "a long cycle opens": (
        {name: {"supersedes": older} for name, older in zip("abcdef", "bcdefa", strict=True)},
        ("f", {}),
    ),
    "a long cycle closes, and changes no state": (
        {
            name: {"supersedes": older, "reviewed": "2026-12-01"}
            for name, older in zip("abcde", "bcdef", strict=True)
        }
        | {"f": {}},
        ("f", {"supersedes": "a"}),
    ),
    "what rests on a stale note is replaced": (
        {"a": STALE, "b": {"links": "[{target: a, relation: depends-on}]"}, "c": {}},
        ("c", {"supersedes": "b"}),
    ),
    "evidence is replaced": (
        {"a": {}, "b": {"evidence": "[a]"}, "c": {}},
        ("c", {"supersedes": "a"}),
    ),
    "a rival is replaced": (
        {"a": {"contradicts": "b"}, "b": {}, "c": {}},
        ("c", {"supersedes": "b"}),
    ),
    "the support of a flagged note retires": (
        {"a": {}, "b": {"tags": "[needs-review]", "links": "[{target: a, relation: depends-on}]"}},
        ("a", {"status": "archived"}),
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_kept_index_equals_a_new_one(folder, tmp_path, monkeypatch, change):
    def write(name, keys):
        folder.note(f"{name}.md", id=name, type="observation", **keys)

    def answers(vault):
        items = [item for name in QUEUES for item in vault.view(name).window()]
        return items, {name: vault.note(name).state for name in notes}

    notes, rewritten = CHANGES[change]
    for name, keys in notes.items():
        write(name, keys)
    before = answers(folder.vault)
    write(*rewritten)
    kept = answers(folder.vault)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "new"))
    assert kept == answers(Vault(folder.root))
    assert kept != before


@pytest.mark.parametrize("helpers", ["do all", "take over", "cannot start", "babble"])
def test_helper_processes_build_the_same_index(demo, tmp_path, monkeypatch, helpers):
    def everything(vault):
        return [
            (vault.note(hit.path), vault.links(hit.path)) for hit in vault.search("path:.", 999)
        ], vault.queue()

    expected = everything(demo.vault)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other-cache"))
    monkeypatch.setattr("curator.store.helpers._PATIENCE", 1e-9 if helpers == "take over" else 0)
    monkeypatch.setattr("curator.store.processes.processors", lambda: 2)
    if helpers == "do all":
        monkeypatch.setattr("curator.store.rows.BatchReader.__call__", None)
    elif helpers == "cannot start":
        monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    elif helpers == "babble":
        (tmp_path / "sitecustomize.py").write_text("print('hello', flush=True)")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert everything(Vault(demo.root)) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="only there is the look shared")
@pytest.mark.parametrize("copy", ["works", "dies", "cannot start"])
def test_a_look_shared_with_a_second_process_misses_nothing(folder, monkeypatch, copy):
    def fork():
        if copy == "cannot start":
            raise OSError("out of processes")
        if not (process := real_fork()) and copy == "dies":
            os._exit(1)
        return process

    paths = [f"shelf{number % 3}/note-{number}.md" for number in range(40)]
    for path in paths:
        folder.write(path, "# Old\n")
    vault, real_fork = Vault(folder.root), os.fork
    assert len(vault.search("old", 99)) == 40
    monkeypatch.setattr("curator.store.sync._LARGE", 1)
    monkeypatch.setattr("curator.store.processes.can_fork", lambda: True)
    monkeypatch.setattr(os, "fork", fork)
    for name in "abcdef":  # some fall to each half
        (folder.root / "shelf1" / name).symlink_to(name)
    for path in paths[:15]:
        folder.write(path, "# New\n")
    for path in paths[15:30]:
        (folder.root / path).unlink()
    assert {hit.path for hit in vault.search("new", 99)} == set(paths[:15])
    assert {hit.path for hit in vault.search("old", 99)} == set(paths[30:])


def test_a_renamed_folder_is_noticed_although_its_files_are_untouched(folder):
    folder.write("before/note.md", "# Rye\n")
    time.sleep(0.05)  # past the tick in which a file is always read again
    vault = Vault(folder.root)
    assert [hit.path for hit in vault.search("rye")] == ["before/note.md"]
    (folder.root / "before").rename(folder.root / "after")
    assert [hit.path for hit in vault.search("rye")] == ["after/note.md"]


def test_a_conflict_in_a_script_without_spaces_is_quoted_as_written(folder):
    sentence = "The 東京 label printer times out after {} seconds."
    for seconds in (30, 45):
        folder.write(f"{seconds}.md", sentence.format(seconds))
    vault = Vault(folder.root)
    vault.detect()
    assert vault.queue("conflicts")[0].sentences == (sentence.format(30), sentence.format(45))
    assert len(vault.search("東京")) == 2
