"""With `git.commit`, a decision's files are committed, and no others."""

import subprocess

import pytest

from curator import Refused, Vault
from tests.support import Folder, needs_git


def git(folder, *arguments):
    done = subprocess.run(["git", *arguments], cwd=folder.root, capture_output=True, check=True)
    return done.stdout.decode().splitlines()


def committed(folder):
    return set(git(folder, "show", "--format=", "--name-status", "--no-renames"))


@pytest.fixture(autouse=True)
def setting(tmp_path):
    config = Folder(tmp_path / "config/curator")
    return config.root / config.write("config.toml", "git.commit = true\n")


@pytest.fixture
def repository(folder):
    for path in ("a.md", "b.md", "c.md", "inbox/[new] *.md", "docs/inbox/d.md"):
        folder.note(path, title=f'"{path}"')
    folder.note("skills/deploy/SKILL.md", name="deploy", description="Deploy")
    folder.write("skills/deploy/run.sh", "echo deployed\n")
    git(folder, "init", "-q")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    return folder


def test_other_work_stays_as_it_was(repository):
    repository.note("b.md", title="Staged")
    git(repository, "add", "b.md")
    repository.note("c.md", title="Modified")
    repository.note("[new] draft.md", title="Untracked")
    before = git(repository, "status", "--porcelain")
    done = repository.run("approve", "inbox/[new] *.md")
    assert "Committed 2 files as" in done.stderr
    assert committed(repository) == {"D\tinbox/[new] *.md", "A\t[new] *.md"}
    assert git(repository, "log", "-1", "--format=%s") == ["curator: Approved [new] *"]
    assert git(repository, "status", "--porcelain") == before


def test_a_moved_folder_is_committed_with_its_files(repository):
    vault = repository.vault
    vault.commit([vault.archive("deploy"), vault.archive("a.md")])
    assert committed(repository) >= {"A\tarchive/skills/deploy/run.sh", "M\ta.md"}
    assert git(repository, "log", "-1", "--format=%s") == ["curator: 2 decisions"]
    assert git(repository, "status", "--porcelain") == []


@pytest.mark.parametrize("staged", [False, True])
def test_a_note_that_was_never_committed_is_added_where_it_went(repository, staged):
    repository.note("inbox/fresh.md", title="Fresh")
    if staged:
        git(repository, "add", "inbox/fresh.md")
    repository.vault.commit([repository.vault.approve("Fresh")])
    assert committed(repository) == {"A\tfresh.md"}
    assert git(repository, "status", "--porcelain") == []


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude"])
def test_an_ignored_note_is_not_committed_even_after_a_move(repository, rules):
    repository.write(rules, "a bad pattern\\\n/private/\n")
    before = git(repository, "status", "--porcelain")
    repository.note("private/k-a.md", id="k-a", type="observation")
    assert repository.vault.commit([repository.vault.archive("k-a")]) is None
    assert git(repository, "status", "--porcelain") == before


def test_a_vault_inside_a_larger_repository(repository):
    vault = Vault(repository.root / "docs")
    vault.commit([vault.approve("inbox/d.md")])
    assert committed(repository) == {"D\tdocs/inbox/d.md", "A\tdocs/d.md"}


def test_a_decision_and_its_undo_cancel_out(repository):
    repository.note("fresh.md", title="Fresh")
    vault = repository.vault
    assert vault.commit([vault.archive("Fresh"), vault.undo()]) is None
    assert vault.commit([vault.redo()])
    assert vault.commit([vault.undo()])
    assert git(repository, "log", "-1", "--format=%s") == ["curator: Undid: Archived fresh"]


def test_nothing_is_committed_without_the_setting_or_on_a_dry_run(repository, setting):
    repository.run("archive", "a.md", "--dry-run")
    setting.unlink()
    assert repository.vault.commit([repository.vault.archive("a.md")]) is None
    assert git(repository, "log", "--format=%s") == ["Start"]


@needs_git
def test_a_failed_commit_is_a_warning_and_the_decision_stands(folder):
    folder.note("a.md", title="A")
    done = folder.run("archive", "a.md")
    assert done.returncode == 0
    assert "not committed" in done.stderr
    assert "not in a git repository" in done.stderr
    assert folder.vault.note("A").state == "archived"


def test_the_library_raises_gits_own_reason(repository):
    repository.write(".git/index.lock", "")
    with pytest.raises(Refused, match=r"not committed: .*index\.lock"):
        repository.vault.commit([repository.vault.archive("a.md")])
