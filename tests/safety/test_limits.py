"""Past a limit, that one file is refused at once. Below the limits, cost grows linearly."""

import json
import resource
import subprocess
import sys
import time
import tracemalloc

import pytest

from curator import Vault
from curator.notes import limits
from tests.support import Folder


def with_frontmatter(text):
    return f"---\n{text}\n---\nText.\n"


def alias_bomb():
    levels = (f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]" for n in range(30))
    return with_frontmatter("\n".join(["k0: &k0 [ha]", *levels]))


PAST_A_LIMIT = {
    "long-frontmatter.md": (with_frontmatter("k: " + "x" * limits.FRONTMATTER_CHARACTERS), "KB"),
    "deep-lists.md": (with_frontmatter("k: " + "[" * 100_000 + "]" * 100_000), "nests"),
    "deep-maps.md": (with_frontmatter("k: " + "{a: " * 40_000 + "}" * 40_000), "nests"),
    "deep-dashes.md": (with_frontmatter("k:\n" + "- " * 100_000 + "x"), "nests"),
    "deep-indents.md": (with_frontmatter("".join(" " * n + "k:\n" for n in range(600))), "nests"),
    "aliases.md": (alias_bomb(), "aliases expand"),
    ".loadout-state.json": ('{"x": ' + "[" * 1_000_000, "damaged"),
}


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def test_each_file_past_a_limit_is_refused_alone(folder):
    folder.note("fine.md", title="Fine")
    for path, (text, _) in PAST_A_LIMIT.items():
        folder.write(path, text)
    with open(folder.root / "huge.md", "wb") as sparse:
        sparse.truncate(2**32)
    done = subprocess.run(
        [sys.executable, "-P", "-m", "curator", "check", "--json"],
        cwd=folder.root,
        capture_output=True,
        text=True,
        preexec_fn=cap_memory_and_time,
    )
    assert (done.returncode, done.stderr) == (1, "")
    messages = {fault["path"]: fault["message"] for fault in json.loads(done.stdout)}
    assert "larger than the limit of 10 MB" in messages.pop("huge.md")
    assert messages.keys() == PAST_A_LIMIT.keys()
    for path, (_, cause) in PAST_A_LIMIT.items():
        assert cause in messages[path]


def test_a_note_just_within_every_limit_can_be_decided_and_undone(folder):
    nested = "[" * limits.NESTING + "]" * limits.NESTING
    head = with_frontmatter(f"deep: {nested}\nlong: {'x' * (limits.FRONTMATTER_CHARACTERS - 999)}")
    folder.write("a.md", head + "Some words.\n" * ((limits.NOTE_BYTES - len(head) - 999) // 12))
    before = folder.files()
    folder.vault.archive("a.md")
    assert folder.vault.note("a.md").state == "archived"
    folder.vault.undo()
    assert folder.files() == before


def cost_of(work):
    """Processor seconds, which a busy machine hardly changes."""
    started = time.process_time()
    work()
    return time.process_time() - started


def is_linear(cost_at, size):
    """Ten times the size costs 10 times as much if linear, and 100 times if quadratic."""
    return any(cost_at(10 * size) < 30 * cost_at(size) + 0.02 for _ in range(2))


BEGIN, END = "<!-- proposed-update:BEGIN ", "<!-- proposed-update:END -->"
IN_THE_BODY = [
    *("[", "[[", "[[a]] ", "](", "](a(", '](a "', "[a]: ", "`", "`` ` ", "```\n", "~~~", "> "),
    *("\n", " ", "\n    a", "a\n\n", "#", "# a\n", "## k-a\n", "<<<<<<< \n"),
    *(BEGIN, f"{BEGIN}x -->", f"{BEGIN}x -->{END}"),
]
IN_FRONTMATTER = [
    *(" ", "\t", "\n", '"', "'", ", ", " #", ": ", "1.", "[[a]] ", "```\n", "\n#", "\n a"),
    *("\n- a", "\na: b", '\na: "', "\na: [", "\n  id: a"),
]
SHAPES = [
    *(("---\nid: k-a\ntype: entity\n---\n[\n    x\n{}", piece) for piece in IN_THE_BODY),
    *(("---\nstatus: x{}x\n---\n", piece) for piece in IN_FRONTMATTER),
    *(("---\ntags: x{}x\n---\n", piece) for piece in IN_FRONTMATTER),
]


@pytest.mark.parametrize(("frame", "piece"), SHAPES)
def test_reading_a_pathological_note_takes_linear_time(folder, frame, piece):
    folder.vault.refresh()
    edits = iter(range(1, 9))  # a new text each time, so that nothing is remembered

    def cost_at(size):
        folder.write("a.md", frame.format(piece * (size // len(piece) + next(edits))))
        return cost_of(folder.vault.count)

    assert is_linear(cost_at, 3000)
    assert not any("curator failed" in fault.message for fault in folder.vault.problems())


def write_linked_notes(root, count):
    folder = Folder(root)
    for number in range(count):
        body = f"Fact {number} follows from [[k-{number // 2}]] and [[k-0]].\n"
        folder.note(f"inbox/k-{number}.md", body, id=f"k-{number}", tags="[shared]")
    return folder


def index_approve_and_undo(root):
    with Vault(root, auto_refresh=False) as vault:
        vault.refresh()
        vault.approve(*vault.queue("inbox"))
        vault.undo()


def test_indexing_and_a_bulk_decision_take_linear_time(tmp_path_factory, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)

    def cost_at(count):
        folder = write_linked_notes(tmp_path_factory.mktemp("vault"), count)
        return cost_of(lambda: index_approve_and_undo(folder.root))

    assert is_linear(cost_at, 50)


@pytest.mark.parametrize("growing", ["the vault", "one note"])
def test_indexing_takes_linear_memory(tmp_path, growing):
    def peak_at(size):
        if growing == "the vault":
            folder = write_linked_notes(tmp_path / str(size), size)
        else:
            folder = Folder(tmp_path / str(size))
            folder.note("a.md", "".join(f"See [[n{n}]] and `code`.\n" for n in range(10 * size)))
        tracemalloc.start()
        try:
            folder.vault.count()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak_at(1)  # imports
    assert peak_at(1000) < 30 * peak_at(100)
