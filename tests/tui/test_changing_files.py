"""The app while someone else writes to the vault."""

import asyncio

import pytest

from curator import Vault


async def until(screen, wanted):
    async with asyncio.timeout(60):
        while wanted not in screen.text:
            await asyncio.sleep(0.05)


async def test_a_new_note_appears_without_moving_the_cursor(folder, app_on):
    folder.write("inbox/m.md", "# Mangoes\n")
    async with app_on(folder, follow=True) as screen:
        folder.write("inbox/a.md", "# Apricots\n")
        await until(screen, "Apricots")
        assert screen.app.view.list.current.notes == ("inbox/m.md",)
        assert "Inbox 2/2" in screen.text


async def test_a_note_changed_unseen_is_refused_with_the_difference(folder, app_on):
    folder.write("inbox/a.md", "Pay Ada.\n")
    async with app_on(folder) as screen:
        folder.write("inbox/a.md", "Pay Eve.\n")
        await screen.press("a")
        assert "+ Pay Eve." in screen.text
        assert folder.read("inbox/a.md") == "Pay Eve.\n"
        await screen.press("escape", "a")
    assert folder.read("a.md").endswith("Pay Eve.\n")


async def test_a_key_just_after_a_repaint_is_refused(folder, app_on, monkeypatch):
    monkeypatch.setattr("curator.tui.views.base._REACTION_SECONDS", 600)
    folder.write("inbox/a.md", "Pay Ada.\n")
    async with app_on(folder, follow=True) as screen:
        folder.write("inbox/a.md", "Pay Eve.\n")
        await until(screen, "Pay Eve.")
        await screen.press("a")
        assert "just as you pressed the key" in screen.text
    assert folder.read("inbox/a.md") == "Pay Eve.\n"


async def test_a_note_deleted_while_shown_is_refused_and_leaves_the_list(folder, app_on):
    folder.write("inbox/a.md", "# Apricots\n")
    folder.write("inbox/b.md", "# Beans\n")
    async with app_on(folder) as screen:
        (folder.root / "inbox/a.md").unlink()
        await screen.press("a")
        assert "inbox/a.md was moved or deleted" in screen.text
        assert "Apricots" not in screen.text
    assert folder.vault.note("inbox/b.md").state == "inbox"


async def test_the_cursor_stays_while_another_process_is_halfway_through_a_note(folder, app_on):
    folder.write("inbox/a.md", "Pay Ada.\n")
    folder.write("inbox/b.md", "Beans.\n")

    def stop_after_reading(progress):
        raise InterruptedError

    async with app_on(folder) as screen:
        folder.write("inbox/a.md", "Pay Eve.\n")
        with pytest.raises(InterruptedError):
            Vault(folder.root, auto_refresh=False).refresh(report=stop_after_reading)
        await screen.press("a", "escape")
        assert screen.app.view.list.current.notes == ("inbox/a.md",)
