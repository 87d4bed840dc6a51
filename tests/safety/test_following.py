"""`Vault.follow` keeps the index current from a process of its own."""

import errno
import os
import queue
import shutil
import subprocess
import time
from contextlib import closing

import pytest
import watchfiles

from curator import Vault
from curator.store import watch

PATIENCE_SECONDS = 50  # less than the follower's own sweep, so that only events can pass a test


class Followed:
    """A vault as the app holds it: it never looks at the files by itself."""

    def __init__(self, folder):
        self.vault = Vault(folder.root, auto_refresh=False)
        self.news = queue.SimpleQueue()
        self.warnings = []
        self.follower = self.vault.follow(self.news.put)

    def hears(self, wanted):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            news = self.news.get(timeout=max(0, deadline - time.monotonic()))
            self.warnings += filter(None, [news.warning])
            if wanted(news):
                return

    def comes_to_show(self, *titles):
        def shown():
            items = self.vault.consult(lambda: self.vault.view("inbox").window())
            return sorted(item.title for item in items)

        self.hears(lambda news: news.changed and shown() == sorted(titles))

    def falls_silent(self):
        """Whether three seconds pass without news, which is longer than any of its own rounds."""
        for _ in range(20):
            try:
                self.news.get(timeout=3)
            except queue.Empty:
                return True
        return False


@pytest.fixture
def followed(folder):
    folder.note("inbox/first.md", title="First")
    followed = Followed(folder)
    try:
        followed.hears(lambda news: news.idle)
        yield followed
    finally:
        followed.follower.close()
    assert followed.warnings == []


def test_notes_show_up_change_and_go(folder, followed):
    folder.note("inbox/new.md", title="New")
    followed.comes_to_show("First", "New")
    (folder.root / folder.note("inbox/new.tmp", title="Saved")).replace(
        folder.root / "inbox/new.md"
    )
    followed.comes_to_show("First", "Saved")
    (folder.root / "inbox/new.md").unlink()
    followed.comes_to_show("First")


def test_folders_that_come_move_and_return_are_followed(folder, followed):
    folder.note("team/inbox/a.md", title="A")
    followed.comes_to_show("First", "A")
    (folder.root / "team").rename(folder.root / "crew")
    folder.note("crew/inbox/b.md", title="B")
    followed.comes_to_show("First", "A", "B")
    shutil.rmtree(folder.root / "inbox")
    folder.note("inbox/c.md", title="C")
    followed.comes_to_show("A", "B", "C")
    folder.note("inbox/d.md", title="D")
    followed.comes_to_show("A", "B", "C", "D")


def test_a_change_that_another_curator_indexed_first_is_still_news(folder, followed):
    folder.vault.reject("inbox/first.md")
    folder.vault.refresh()
    followed.comes_to_show()


def test_two_followers_and_a_decision_come_to_rest(folder, followed):
    (folder.root / "loop").symlink_to(".")
    second = Followed(folder)
    try:
        followed.vault.approve("inbox/first.md")
        second.comes_to_show()
        after = folder.files()
        assert followed.falls_silent()
        assert second.falls_silent()
        assert folder.files() == after
    finally:
        second.follower.close()


def test_a_checkout_that_changes_5000_files(folder):
    def git(*arguments):
        subprocess.run(["git", "-c", "gc.auto=0", *arguments], cwd=folder.root, check=True)

    git("init", "-q")
    for status in ("proposed", "accepted"):
        for number in range(5000):
            folder.note(f"notes/{number % 10}/{number}.md", "", status=status)
        git("add", ".")
        git("commit", "-qm", status)
    followed = Followed(folder)
    try:
        followed.hears(lambda news: news.idle)
        git("checkout", "-q", "HEAD~")
        followed.hears(lambda news: len(followed.vault.view("proposals")) == 5000)
    finally:
        followed.follower.close()
    assert followed.vault.count() == 5000
    assert followed.warnings == []


def overwrite(cache):
    for file in cache.glob("curator/*/index-*"):
        if not file.name.endswith("-shm"):
            with open(file, "r+b") as stream:
                stream.write(b"\xff" * file.stat().st_size)


@pytest.mark.parametrize("harm", [shutil.rmtree, overwrite], ids=["deleted", "damaged"])
def test_the_cache_is_lost_while_following(folder, followed, tmp_path, harm):
    harm(tmp_path / "cache")
    for name in ("A", "B"):
        folder.note(f"inbox/{name}.md", "The gateway times out after 30 seconds.\n", title="Twin")
    followed.hears(lambda news: len(followed.vault.view("inbox")) == 3)
    followed.hears(
        lambda news: followed.vault.consult(lambda: len(followed.vault.view("conflicts")))
    )


def test_without_watches_it_says_so_and_polls(folder, monkeypatch):
    def exhausted(*paths, **options):
        raise OSError(errno.ENOSPC, "OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", exhausted)
    monkeypatch.setattr(watch, "_POLL_SECONDS", 0)
    warnings = []
    changes = watch.changes(folder.root, warnings.append)
    assert [next(changes) for _ in range(3)] == [watch.EVERYTHING] * 3
    [warning] = warnings
    assert "watch limit reached" in warning


def test_a_folder_name_that_is_not_text_does_not_end_the_following(folder):
    folder.write("caf\udce9/a.md", "Text.\n")
    assert next(watch.changes(folder.root, print)) == watch.EVERYTHING


@pytest.mark.skipif(not watch._BY_FOLDER, reason="other systems watch the root alone")
def test_no_watch_is_spent_on_git_or_beyond_a_link(folder, tmp_path):
    for path in ("notes/a.md", ".git/objects/ab/cd", "node_modules/x/README.md"):
        folder.write(path, "")
    (folder.root / "door").symlink_to(tmp_path)
    assert watch._folders(folder.root) == {str(folder.root), str(folder.root / "notes")}


SLOW_CLOCK_AT_FIRST = """
import itertools, pathlib, time
starts = pathlib.Path(__file__).with_name("starts")
if not starts.exists():
    time.thread_time = itertools.count(step=100).__next__
with starts.open("a") as file:
    file.write("x")
"""


@pytest.mark.skipif(os.name != "posix", reason="only there does it start afresh")
def test_it_starts_afresh_after_a_long_scan_and_goes_on(folder, tmp_path_factory, monkeypatch):
    site = tmp_path_factory.mktemp("site")
    (site / "sitecustomize.py").write_text(SLOW_CLOCK_AT_FIRST)
    monkeypatch.setenv("PYTHONPATH", str(site))
    folder.note("inbox/first.md", title="First")
    followed = Followed(folder)
    with closing(followed.follower):
        followed.hears(lambda news: news.idle and (site / "starts").read_text() == "xx")
        folder.note("inbox/new.md", title="New")
        followed.comes_to_show("First", "New")
    assert (followed.warnings, (site / "starts").read_text()) == ([], "xx")
