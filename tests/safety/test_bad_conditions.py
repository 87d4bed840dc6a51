"""A full disk, read-only files, and damaged caches and journals: a message, and nothing lost."""

import json
import resource
import shutil
import subprocess
import sys

import pytest

from curator import Refused, Vault
from curator.formats.registry import Reader
from curator.store import rows

ENTRY = ".curator/journal/000001-archive.json"


def run_with_file_size_limit(folder, most, *arguments):
    """The system really refuses to write past `most` bytes of a file, as a full disk would."""
    return subprocess.run(
        [sys.executable, "-B", "-P", "-m", "curator", *arguments],
        cwd=folder.root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
    )


def test_no_room_for_the_journal_entry(folder):
    folder.note("a.md", "." * 400_000, title="A")
    folder.vault.refresh()
    before = folder.files()
    done = run_with_file_size_limit(folder, 790_000, "archive", "a.md")
    assert done.returncode == 1
    assert done.stderr.startswith("curator: ")
    assert "nothing was changed: File too large" in done.stderr
    assert folder.files() == before
    assert folder.vault.log() == []


def test_no_room_for_the_cache(demo):
    done = run_with_file_size_limit(demo, 1000, "queue", "inbox")
    assert done.returncode == 1
    assert done.stderr.startswith("curator: the index in")
    assert len(demo.ask("queue", "inbox")) == len(list(demo.root.glob("inbox/*.md")))


@pytest.mark.parametrize("path", ["inbox/a.md", "inbox", "filed", ""])
def test_what_is_marked_read_only_is_not_written(folder, path):
    folder.note("inbox/a.md", title="A")
    (folder.root / "filed").mkdir()
    before, mode = folder.files(), (folder.root / path).stat().st_mode
    (folder.root / path).chmod(mode & ~0o222)
    assert len(folder.vault.queue("inbox")) == 1
    with pytest.raises(Refused, match=f"^{path or 'the vault'} is read-only"):
        folder.vault.approve("inbox/a.md", destination="filed")
    (folder.root / path).chmod(mode)
    assert folder.files() == before


def test_a_decision_and_its_undo_keep_the_file_mode(folder):
    (folder.root / folder.note("inbox/a.md", title="A")).chmod(0o640)
    folder.vault.approve("inbox/a.md")
    assert (folder.root / "a.md").stat().st_mode & 0o777 == 0o640
    folder.vault.undo()
    assert (folder.root / "inbox/a.md").stat().st_mode & 0o777 == 0o640


def test_looking_writes_nothing(demo):
    def signatures():
        return {path: path.stat().st_ctime_ns for path in (demo.root, *demo.root.rglob("*"))}

    before = signatures()
    assert demo.ask("queue")
    assert demo.vault.page(demo.vault.search("gateway")[0].path).text
    assert demo.vault.problems()
    assert demo.vault.log() == []
    assert demo.ask("archive", "k-canary", "--dry-run")["diff"]
    assert signatures() == before


DAMAGES = {
    "emptied": lambda content: b"",
    "overwritten": lambda content: b"not a database " * 1000,
    "cut short": lambda content: content[: len(content) // 2],
    "zeroed after its first page": lambda content: content[:4096].ljust(len(content), b"\0"),
    "inverted in its second half": lambda content: (
        content[: len(content) // 2] + bytes(255 - byte for byte in content[len(content) // 2 :])
    ),
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("cache", ["index", "claims"])
def test_a_damaged_cache_is_made_anew(demo, tmp_path, cache, damage):
    with Vault(demo.root) as vault:
        expected = vault.queue()
    [file] = tmp_path.glob(f"cache/curator/*/{cache}-*.sqlite")
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    changed = "memory/knowledge/observations/k-gateway-504.md"
    demo.write(changed, demo.read(changed) + "\n")
    assert demo.vault.queue() == expected


@pytest.mark.parametrize("pattern", ["", "*/index-*.sqlite", "*/claims-*"])
def test_a_cache_deleted_while_the_vault_is_open_is_made_anew(demo, tmp_path, pattern):
    expected = demo.vault.queue()
    if pattern:
        next(tmp_path.glob(f"cache/curator/{pattern}")).unlink()
    else:
        shutil.rmtree(tmp_path / "cache")
    changed = "memory/knowledge/observations/k-gateway-504.md"
    demo.write(changed, demo.read(changed) + "\n")
    assert demo.vault.queue() == expected


def test_a_cache_folder_that_cannot_be_made_is_named(folder, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(Refused, match=r"the cache folder .* cannot be written"):
        folder.vault.count()


def test_curators_with_different_settings_leave_each_others_index_alone(folder, tmp_path):
    folder.vault.count()
    folder.write(".curator/config.toml", "[freshness]\ndue_days = 3\n")
    Vault(folder.root).count()
    assert len(list(tmp_path.glob("cache/curator/*/index-*.sqlite"))) == 2


def test_an_index_that_nobody_uses_any_more_is_removed(folder, tmp_path, monkeypatch):
    with Vault(folder.root) as vault:
        vault.count()
    monkeypatch.setattr("curator.store.database._IN_USE_SECONDS", -1)
    folder.write(".curator/config.toml", "[freshness]\ndue_days = 3\n")
    folder.vault.count()
    assert len(list(tmp_path.glob("cache/curator/*/index-*.sqlite"))) == 1


def test_a_note_is_read_again_when_the_folders_around_it_change_its_format(folder):
    folder.note("team/inbox/a.md", title="A")
    assert folder.vault.note("A").format == "plain"
    folder.note("team/knowledge/observations/k-b.md", id="k-b", type="observation")
    assert folder.vault.note("A").format == "bank"
    shutil.rmtree(folder.root / "team/knowledge")
    assert folder.vault.note("A").format == "plain"


def test_a_passing_read_error_is_not_remembered(folder, monkeypatch):
    def failing(file):
        raise OSError(5, "Input/output error")

    monkeypatch.setattr("curator.store.scan.time.time_ns", lambda: 2**62)
    folder.note("a.md", title="A")
    with monkeypatch.context() as patch:
        patch.setattr(rows, "read_bytes", failing)
        assert "Input/output error" in folder.vault.problems()[0].message
    assert folder.vault.problems() == []


def test_a_fault_in_reading_one_note_costs_only_that_note(folder, monkeypatch):
    read = Reader.note
    monkeypatch.setattr(
        Reader, "note", lambda self, path, text: 1 / 0 if path == "a.md" else read(self, path, text)
    )
    folder.note("a.md", title="A")
    folder.note("b.md", title="B")
    assert [fault.path for fault in folder.vault.problems()] == ["a.md"]
    assert folder.vault.note("B").state == "live"


def with_fields(text, **fields):
    return json.dumps(json.loads(text) | fields)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "is damaged"),
        (lambda text: text[:100], "is damaged"),
        (lambda text: "[" * 100_000, "is damaged"),
        (lambda text: b"\xff" + text.encode(), "not UTF-8"),
        (lambda text: with_fields(text, plan=3), "is damaged"),
        (lambda text: with_fields(text, id=7), "calls itself entry 7"),
        (lambda text: text.replace('"target": null', '"target": 1'), "no earlier entry"),
        (lambda text: with_fields(text, version=2), "newer curator"),
    ],
)
def test_a_damaged_journal_entry_is_named_and_stops_only_its_own_undo(folder, damage, message):
    folder.note("a.md", title="A")
    folder.note("b.md", title="B")
    vault = folder.vault
    vault.archive("a.md")
    folder.write(ENTRY, damage(folder.read(ENTRY)))
    before = folder.files()

    assert vault.archive("b.md").id == 2
    vault.undo()
    with pytest.raises(Refused, match=f"{ENTRY}.*{message}"):
        vault.undo()
    assert folder.files() == before
    assert [entry.id for entry in vault.log()] == [3, 2]
    assert len(vault.journal_damage()) == 1


def test_a_damaged_pending_entry_stops_writing_but_not_looking(folder):
    folder.note("a.md", title="A")
    folder.write(".curator/journal/pending.json", "{")
    looked, refused = folder.run("show", "a.md"), folder.run("archive", "a.md")
    assert (looked.returncode, refused.returncode) == (0, 1)
    assert "pending.json is damaged" in looked.stderr
    assert "Move it away" in refused.stderr


def test_an_argument_that_is_not_text_gets_a_message(folder):
    folder.note("a.md", title="A")
    before = folder.files()
    assert folder.run("set", "a.md", "k\udcff=1").stderr.startswith("curator: ")
    assert folder.files() == before
