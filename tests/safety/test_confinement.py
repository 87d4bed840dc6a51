"""Nothing in a vault makes curator read or write outside it, or run a program."""

import os
import subprocess
from contextlib import suppress
from datetime import datetime

import msgspec
import pytest

from curator import Decision, Proposal, Refused, Vault, Verb
from curator.model.plan import DropCache, Entry, Move, Plan, Write
from curator.model.plan import Folder as MakeFolder
from tests.support import NOW, Folder

PRIVATE = "---\ntitle: Private\n---\nmarmalade\n"
WAYS_OUT = ["../outside/private.md", "{outside}/private.md", "door/private.md", "window.md"]


@pytest.fixture(autouse=True)
def outside(folder, tmp_path, monkeypatch):
    """A folder beside the vault, with two links to it. No test here may open or change it."""
    beside = Folder(tmp_path / "outside")
    beside.write("private.md", PRIVATE)
    beside.write(".skilltree/.cache/kept", "kept")
    (folder.root / "door").symlink_to(beside.root)
    (folder.root / "window.md").symlink_to(beside.root / "private.md")
    before, opened, real_open = beside.files(), [], os.open

    def recorded(path, *arguments, **options):
        opened.append(os.path.realpath(path))
        return real_open(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", recorded)
        yield beside.root
    assert [path for path in opened if path.startswith(str(beside.root))] == []
    assert beside.files() == before
    assert set(os.listdir(tmp_path)) <= {"vault", "outside", "cache", "config", "gitconfig"}


@pytest.fixture(params=WAYS_OUT)
def way_out(request, outside):
    return request.param.format(outside=outside)


def test_links_that_leave_or_loop_are_problems_and_are_not_followed(folder):
    folder.note("notes/a.md", title="A")
    (folder.root / "notes/up").symlink_to("..")
    (folder.root / "ring.md").symlink_to("ring.md")
    (folder.root / "shortcut").symlink_to("notes")
    problems = {fault.path: fault.message for fault in folder.vault.problems()}
    assert problems.keys() == {"door", "window.md", "notes/up", "ring.md"}
    assert "outside the vault" in problems["window.md"]
    assert "loop" in problems["notes/up"]
    assert folder.vault.search("marmalade") == []
    assert folder.vault.page("window.md").text == ""


def test_a_pipe_named_like_a_note_is_a_problem_and_is_not_waited_for(folder):
    os.mkfifo(folder.root / "pipe.md")
    assert "not a regular file" in folder.vault.problems(["pipe.md"])[0].message


def test_a_file_name_that_is_not_text_is_a_problem(folder):
    folder.write("caf\udce9.md", "Text.\n")
    assert any("name is not UTF-8" in fault.message for fault in folder.vault.problems())


def test_a_reference_cannot_leave(folder, way_out):
    with pytest.raises(Refused):
        folder.vault.archive(way_out)


def test_a_link_cannot_leave(folder, way_out):
    folder.note("a.md", f"![[{way_out}]] [it]({way_out})\n", supersedes=way_out)
    assert {edge.path for edge in folder.vault.links("a.md")} <= {None, "window.md"}
    folder.vault.archive("a.md")


def test_a_proposals_target_cannot_leave(folder, way_out):
    folder.note("proposals/p.md", type="proposal", status="proposed", target=way_out)
    with pytest.raises(Refused):
        folder.vault.approve("proposals/p.md")
    with pytest.raises(Refused):
        folder.vault.propose(Proposal(text="More.", target=way_out))


@pytest.mark.parametrize("destination", ["../outside", "{outside}", "door", "a/../../outside"])
def test_a_destination_cannot_leave(folder, outside, destination):
    folder.note("inbox/a.md", title="A")
    with suppress(Refused):
        folder.vault.approve("inbox/a.md", destination=destination.format(outside=outside))
    assert folder.vault.note("A").path in folder.files()


def test_an_id_cannot_choose_a_place_outside(folder, way_out):
    folder.note("knowledge/observations/k-a.md", id="k-a", type="observation")
    folder.note("inbox/b.md", id=way_out.removesuffix(".md"), type="observation", title="B")
    with suppress(Refused):
        folder.vault.approve("inbox/b.md")
    assert folder.vault.note("B").path in folder.files()


def test_a_notes_previous_path_cannot_leave(folder, way_out):
    moved = way_out.replace("private", "new")
    folder.note("archive/a.md", title="A", status="archived", previous_path=moved)
    with suppress(Refused):
        folder.vault.restore("archive/a.md")
    assert folder.vault.note("A").path in folder.files()


def test_a_skills_version_or_fork_cannot_leave(folder):
    skill = ".skilltree/skills/s/SKILL.md"
    folder.note(skill, name="s", description="S", version="../../../../outside/v")
    folder.note("proposals/p.md", type="playbook-delta", status="proposed", target=skill)
    for decision in (
        Decision(Verb.APPROVE, ("proposals/p.md",)),
        Decision(Verb.FORK, (skill,), destination="../../../outside/fork"),
        Decision(Verb.ROLLBACK, (skill,), version="../../../../outside/private"),
    ):
        with suppress(Refused):
            folder.vault.decide(decision)
    assert folder.vault.note(skill).format == "skill"


@pytest.mark.parametrize("name", ["archive", ".curator", ".curator/journal"])
def test_a_folder_that_curator_writes_to_cannot_be_a_link(folder, outside, name):
    folder.note("knowledge/observations/k-a.md", id="k-a", type="observation")
    (folder.root / name).parent.mkdir(exist_ok=True)
    (folder.root / name).symlink_to(outside)
    with pytest.raises(Refused, match="symbolic link"):
        folder.vault.archive("k-a")


@pytest.mark.parametrize(
    "name", [".loadout-state.json", ".obsidian/templates.json", ".gitignore", "index.md"]
)
def test_another_tools_file_is_not_read_through_a_link(folder, outside, name):
    folder.note("skills/s/SKILL.md", name="s", description="S")
    (folder.root / name).parent.mkdir(exist_ok=True)
    (folder.root / name).symlink_to(outside / "private.md")
    with suppress(Refused):
        folder.vault.archive("s")
    assert folder.vault.search("marmalade") == []


def test_the_shared_folder_cannot_leave(folder):
    folder.write(".curator/config.toml", 'shared_folder = "../outside"\n')
    folder.note("context/projects/p/knowledge/K-001.md", id="K-001", project="p", summary="A")
    with pytest.raises(Refused, match="outside the vault"):
        folder.vault.promote("K-001")


@pytest.mark.parametrize("setting", ["git.commit = true", "conflicts.nli = true", 'editor = "x"'])
def test_a_vaults_config_cannot_ask_for_a_program(folder, setting):
    folder.write(".curator/config.toml", setting)
    with pytest.raises(Refused, match=r"can only be set in|there is no setting"):
        Vault(folder.root)


STRAY_STEPS = {
    "write above": [Write("../outside/private.md", "other", PRIVATE)],
    "write through a link": [Write("door/private.md", None, PRIVATE)],
    "write a link": [Write("window.md", "other", PRIVATE)],
    "write into git": [Write(".git/info/note.md", "text", None)],
    "write a script": [Write("run.sh", "text", None)],
    "write the config": [Write(".curator/config.toml", "text", None)],
    "move out": [Move("../outside/a.md", "a.md")],
    "move in": [Move("b.md", "../outside/private.md")],
    "rename to a script": [Move("run.sh", "a.md")],
    "write, then rename to a script": [Move("run.sh", "b.md"), Write("b.md", "text", None)],
    "make a folder": [MakeFolder("../outside/new", wanted=False)],
    "drop a folder": [DropCache("notes")],
    "drop through a link": [DropCache("door/.skilltree/.cache")],
}


@pytest.mark.parametrize("name", ["000001-archive.json", "pending.json"])
@pytest.mark.parametrize("steps", STRAY_STEPS)
def test_a_journal_from_elsewhere_can_only_touch_notes_in_the_vault(folder, steps, name):
    folder.note("a.md", title="A")
    folder.note("notes/kept.md", title="Kept")
    plan = Plan(verb="archive", summary="Archived", steps=tuple(STRAY_STEPS[steps]))
    entry = Entry(id=1, at=datetime.fromisoformat(NOW), by="someone", plan=plan)
    folder.write(f".curator/journal/{name}", msgspec.json.encode(entry))
    before = set(os.listdir(folder.root))
    with pytest.raises(Refused):
        folder.vault.undo()
    assert set(os.listdir(folder.root)) - {"b.md"} == before
    assert folder.vault.note("Kept")


def test_nothing_in_a_vault_is_run(folder):
    ran = folder.root / "ran"
    for module in ("click", "msgspec", "watchfiles", "sitecustomize"):
        folder.write(f"{module}.py", f"open({str(ran)!r}, 'w')\n")
    folder.note("inbox/a.md", title=f"!!python/object/apply:os.mkdir [{ran}]")
    subprocess.run(["git", "init", "-q"], cwd=folder.root, check=True)
    for key in ("core.fsmonitor", "core.pager"):
        subprocess.run(["git", "config", key, f"touch {ran}"], cwd=folder.root, check=True)
    assert folder.run("approve", "inbox/a.md").returncode == 0
    folder.run("log", "a.md")
    assert not ran.exists()
