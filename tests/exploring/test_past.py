import os
import subprocess
from datetime import date

import pytest

from curator.model.errors import Refused
from tests.support import Folder, needs_git

MARCH, JUNE = date(2026, 3, 1), date(2026, 6, 1)


def git(folder, *arguments, **environment):
    subprocess.run(["git", *arguments], cwd=folder.root, env=os.environ | environment, check=True)


def commit(folder, message, when):
    git(folder, "add", "-A", ":/")
    git(folder, "commit", "-qm", message, GIT_COMMITTER_DATE=f"{when}+00:00")


def summaries(vault, reference):
    return [(revision.source, revision.summary) for revision in vault.history(reference)]


@pytest.fixture(params=["", "team/notes"], ids=["top", "subfolder"])
def repo(request, tmp_path):
    top = Folder(tmp_path / "repo")
    git(top, "init", "-q")
    folder = Folder(top.root / request.param)
    if request.param:
        top.note("outside.md")
    folder.note("fee.md", "The fee is 2%.\n", last_verified="2026-02-01", freshness_days=60)
    folder.note("früh/gone [1].md", "Opens at six.\n")
    commit(folder, "Write the fee", "2026-03-01T23:59:00")
    folder.write("fee.md", folder.read("fee.md").replace("2%", "3%"))
    (folder.root / "früh/gone [1].md").unlink()
    commit(folder, "Raise the fee", "2026-03-02T00:01:00")
    return folder


def test_as_of_has_that_days_files_and_clock(repo):
    repo.note("uncommitted.md")
    before = repo.files()
    for day, fee, paths, stale in (
        (MARCH, "2%", ["fee.md", "früh/gone [1].md"], 0),
        (JUNE, "3%", ["fee.md"], 1),
        (MARCH, "2%", ["fee.md", "früh/gone [1].md"], 0),
    ):
        with repo.vault.as_of(day) as past:
            assert fee in past.page("fee").body
            assert [hit.path for hit in past.search("is:served")] == paths
            assert len(past.queue("stale")) == stale
            assert past.origin == repo.vault.origin == repo.root
    assert repo.files() == before
    assert not (repo.root / ".curator").exists()


def test_the_past_is_read_only_and_knows_nothing_later(repo):
    repo.vault.verify("fee")
    with repo.vault.as_of(MARCH) as past:
        assert past.log() == []
        assert summaries(past, "fee") == [("git", "Write the fee")]
        with pytest.raises(Refused, match="read-only"):
            past.archive("fee")
    with repo.vault.as_of(date(2027, 1, 2)) as past:
        assert [entry.plan.verb for entry in past.log()] == ["verify"]


def test_trips_share_one_copy_unless_they_overlap(repo, tmp_path):
    for day in (MARCH, JUNE, MARCH):
        repo.vault.as_of(day).close()
    assert len(list((tmp_path / "cache").rglob("fee.md"))) == 1
    with repo.vault.as_of(MARCH) as march, repo.vault.as_of(JUNE) as june:
        assert (march.count(), june.count()) == (2, 1)


def test_the_command_line_travels(repo):
    assert "2%" in repo.ask("show", "fee", "--as-of", "2026-03-01")["body"]


def test_a_day_before_the_first_commit(repo):
    with pytest.raises(Refused, match="first commit is from 2026-03-01"):
        repo.vault.as_of(date(2026, 2, 28))


@needs_git
def test_without_git_it_says_so(folder, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(folder.root.parent))
    folder.note("a.md")
    folder.vault.verify("a")
    assert "not in a git repository" in folder.vault.git_status()
    assert summaries(folder.vault, "a") == [("journal", "Verified a")]
    with pytest.raises(Refused, match="not in a git repository"):
        folder.vault.as_of(MARCH)
    git(folder, "init", "-q")
    assert "no commit" in folder.vault.git_status()


def test_the_repositorys_own_settings_run_no_program(repo, tmp_path):
    repo.vault.verify("fee")
    repo.write(".gitattributes", "*.md filter=mine diff=mine export-ignore\n")
    commit(repo, "Add attributes", "2026-04-01T12:00:00")
    repo.write("fee.md", repo.read("fee.md").replace("3%", "4%"))
    marker = tmp_path / "ran"
    for key in (
        *("filter.mine.smudge", "filter.mine.clean", "diff.mine.textconv", "diff.mine.command"),
        *("diff.external", "core.fsmonitor", "core.pager"),
    ):
        git(repo, "config", key, f"touch {marker}; cat")
    with repo.vault.as_of(JUNE) as past:
        assert "3%" in past.page("fee").body
    assert len(repo.vault.history("fee")) == 4
    assert not marker.exists()


def test_a_committed_link_is_not_followed(repo, tmp_path):
    (tmp_path / "elsewhere.md").write_text("Not of the vault.")
    (repo.root / "link.md").symlink_to(tmp_path / "elsewhere.md")
    commit(repo, "Link", "2026-04-01T12:00:00")
    with repo.vault.as_of(JUNE) as past:
        assert past.count() == 1


def test_history_follows_a_rename_and_not_a_copy(repo):
    repo.write("twin.md", repo.read("fee.md"))
    commit(repo, "Copy", "2026-04-01T12:00:00")
    git(repo, "mv", "fee.md", "card fee.md")
    commit(repo, "Rename", "2026-04-02T12:00:00")
    assert repo.vault.git_status() is None
    subjects = [revision.summary for revision in repo.vault.history("card fee")]
    assert subjects == ["Rename", "Raise the fee", "Write the fee"]
    assert summaries(repo.vault, "twin") == [("git", "Copy")]


def test_history_follows_a_decisions_move_whether_committed_or_not(repo):
    repo.write("inbox/tip.md", "Tip.\n")
    commit(repo, "Draft", "2026-04-01T12:00:00")
    repo.vault.approve("inbox/tip.md")
    expected = [("journal", "Approved tip"), ("git", "Draft")]
    assert summaries(repo.vault, "tip.md") == expected
    commit(repo, "File", "2027-01-02T14:00:00")
    assert summaries(repo.vault, "tip.md") == [("git", "File"), *expected]

    repo.write("inbox/tip.md", "Another note under the old name.\n")
    assert summaries(repo.vault, "inbox/tip.md") == []


@pytest.mark.parametrize("record", ["journal", "git", None])
def test_the_reviewed_text(repo, record):
    repo.vault.verify("fee")
    reviewed = repo.read("fee.md")
    assert repo.vault.reviewed_text("fee") is None
    if record is None:
        repo.write("fee.md", reviewed.replace("reviewed_hash: ", "reviewed_hash: lost\nwas: "))
    if record == "git":
        commit(repo, "Verify", "2027-01-02T14:00:00")
        for entry in (repo.root / ".curator/journal").glob("*.json"):
            entry.unlink()
    repo.write("fee.md", repo.read("fee.md").replace("3%", "9%"))
    assert repo.vault.reviewed_text("fee") == (reviewed if record else None)
