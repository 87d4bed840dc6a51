"""`curator snapshot`, and the files made with it. CURATOR_UPDATE_SNAPSHOTS=1 rewrites those."""

import os
from itertools import groupby
from pathlib import Path

import pytest

from curator.testing import UPDATE, assert_snapshot
from curator.tui.actions import ACTIONS, SCREENS
from tests.support import NOW

PROJECT = Path(__file__).parents[2]
POSES = {
    "inbox": ["j"] * 5,
    "conflicts": [],
    "proposals": ["j"],
    "graph": ["/", "type:k-gateway-timeout", "enter", "right"],
    "dashboard": [],
}


@pytest.mark.parametrize("screen", SCREENS)
def test_the_screenshots_are_current(demo, screen):
    expected = PROJECT / f"screenshots/{screen}.svg"
    assert_snapshot(demo.root, expected, now=NOW, screen=screen, keys=POSES[screen], size=(132, 36))


@pytest.mark.parametrize("screen", SCREENS)
def test_a_small_terminal(demo, screen):
    expected = PROJECT / f"tests/tui/snapshots/{screen}-80x24.txt"
    assert_snapshot(demo.root, expected, now=NOW, screen=screen, keys=POSES[screen], size=(80, 24))


def test_the_key_sheet_is_current():
    page = PROJECT / "docs/keys.md"
    sheet = page.read_text(encoding="utf-8").partition("\n## ")[0]
    for group, actions in groupby(ACTIONS.values(), lambda action: action.group):
        sheet += f"\n## {group}\n\n| Keys | Action | What it does |\n|---|---|---|\n"
        for action in actions:
            keys = " ".join(f"`{key}`" for key in action.keys)
            sheet += f"| {keys} | `{action.name}` | {action.help} |\n"
    if os.environ.get(UPDATE):
        page.write_text(sheet, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == sheet


def test_the_helper_fails_with_the_difference(folder, tmp_path, monkeypatch):
    folder.write("inbox/a.md", "# Apricots\n")
    monkeypatch.setenv(UPDATE, "1")
    assert_snapshot(folder.root, tmp_path / "inbox.txt", now=NOW)
    monkeypatch.delenv(UPDATE)
    folder.write("inbox/a.md", "# Beans\n")
    with pytest.raises(AssertionError, match=r"\+.*Beans"):
        assert_snapshot(folder.root, tmp_path / "inbox.txt", now=NOW)


def test_keys_act_on_a_copy_unless_asked_to_write(folder):
    folder.write("inbox/a.md", "# Apricots\n")
    before = folder.files()
    rehearsed = folder.run("snapshot", "--keys", "a").stdout
    assert "Approved a" in rehearsed
    assert folder.files() == before
    assert not (folder.root / ".curator").exists()
    assert folder.run("snapshot", "--keys", "a", "--write").stdout == rehearsed
    assert folder.vault.note("a.md").state == "live"


def test_a_wrong_key_or_size_is_wrong_usage(folder):
    done = folder.run("snapshot", "--keys", "j,entr")
    assert (done.returncode, "Did you mean 'enter'" in done.stderr) == (2, True)
    assert folder.run("snapshot", "--size", "big").returncode == 2


def test_the_app_says_what_to_do_without_a_terminal_or_a_folder(folder):
    assert "curator snapshot" in folder.run().stderr
    assert "curator demo" in folder.run("./no/such/folder").stderr
