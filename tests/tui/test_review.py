"""The daily review, by keyboard."""

import pytest
from textual import events

from curator.model.item import QUEUES
from curator.tui.dialogs.base import Dialog

OBSERVATIONS = "memory/knowledge/observations"


def state(folder, reference):
    return folder.vault.note(reference).state


def fill_inbox(folder, count):
    return [
        folder.write(f"inbox/n{number:02}.md", f"# Topic {'abcdefghij'[number]}\n")
        for number in range(count)
    ]


async def move_to(screen, path):
    await screen.press("home")
    for _ in range(screen.app.view.list.total):
        if any(path in note for note in screen.app.view.list.current.notes):
            return
        await screen.press("j")
    raise AssertionError(f"no item about {path}")


async def test_the_demo_is_cleared_by_keyboard_and_undone_to_the_byte(demo, app_on):
    before = demo.files()
    async with app_on(demo) as screen:
        app = screen.app
        for queue, go in zip(QUEUES, ("1", "2", "3", "5", "tab"), strict=True):
            await screen.press(go)
            while item := app.view.list.current:
                assert item.queue == queue
                decided = len(app.entries)
                is_broken_link = "broken link" in item.reason
                await screen.press(app.keymap["snooze" if is_broken_link else item.verbs[0]])
                if item.kind == "outcome-due":
                    await screen.press("type:Fine", "enter")
                elif isinstance(app.screen, Dialog):
                    await screen.press("y")
                assert len(app.entries) == decided + 1, screen.text
        assert demo.vault.queue() == []
        assert "The review is done" in screen.text
        await screen.press(*"u" * len(app.entries))
    assert demo.files() == before


async def test_keys_typed_ahead_each_land_on_their_item(folder, app_on):
    fill_inbox(folder, 6)
    async with app_on(folder) as screen:
        for key in [*"arjxn", *"old", "enter", *"ra"]:
            screen.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await screen.settle()
    states = [state(folder, f"n{number:02}.md") for number in range(6)]
    assert states == ["live", "rejected", "inbox", "archived", "rejected", "live"]
    assert "review_note: old" in folder.read("inbox/n04.md")
    assert "review_note" not in folder.read("n05.md")


async def test_undo_returns_to_the_item(folder, app_on):
    paths = fill_inbox(folder, 3)
    async with app_on(folder) as screen:
        await screen.press("j", "a", "u")
        assert screen.app.view.list.current.notes == (paths[1],)
        await screen.press("U")
        assert "Redid: Approved n01" in screen.text


async def test_marked_items_are_previewed_then_decided_as_one(folder, app_on):
    paths = fill_inbox(folder, 3)
    async with app_on(folder) as screen:
        await screen.press("space", "j", "space", "r")
        assert "n02  + status: rejected" in screen.text
        assert state(folder, paths[0]) == "inbox"
        await screen.press("enter")
    assert [state(folder, path) for path in paths] == ["rejected", "inbox", "rejected"]
    assert len(folder.vault.log()) == 1


async def test_filing_is_edited_in_place_with_completion(demo, app_on):
    async with app_on(demo) as screen:
        await screen.press("f", "tab", "tab", "ctrl+u", "type:pay", "tab", "type:, gate", "enter")
    text = demo.read(f"{OBSERVATIONS}/scanner-batteries.md")
    assert "domain: [payments]\n" in text
    assert "entities: [scanner, gateway]\n" in text


async def test_an_inbox_note_warns_of_its_rival_and_supersedes_it_with_one_key(demo, app_on):
    async with app_on(demo) as screen:
        await move_to(screen, "k-partner-limit")
        assert "Contradicts k-rate-limit" in screen.text
        await screen.press("s", "y")
    assert (state(demo, "k-partner-limit"), state(demo, "k-rate-limit")) == ("live", "superseded")


async def test_three_notes_at_odds_are_settled_together(demo, app_on):
    async with app_on(demo, screen="conflicts") as screen:
        await move_to(screen, "k-hold-countdown")
        await screen.press("right", "right")
        assert "C ✓ keep  k-seat-hold" in screen.text
        await screen.press("s")
    names = ("k-hold-countdown", "k-hold-expiry", "k-seat-hold")
    assert [state(demo, name) for name in names] == ["superseded", "superseded", "live"]


async def test_a_decision_that_reaches_further_notes_shows_its_plan_first(demo, app_on):
    before = demo.files()
    async with app_on(demo, screen="conflicts") as screen:
        await move_to(screen, "k-gateway-504")
        await screen.press("left", "s")
        assert "notes rest on this" in screen.text
        await screen.press("escape")
    assert demo.files() == before


async def test_a_changed_note_shows_what_changed(folder, app_on):
    folder.note("a.md", "Bake for 20 minutes.\n", status="proposed")
    folder.vault.approve("a.md")
    folder.write("a.md", folder.read("a.md").replace("20 min", "45 min"))
    async with app_on(folder) as screen:
        assert "- Bake for 20 minutes." in screen.text
        assert "+ Bake for 45 minutes." in screen.text


async def test_chosen_hunks_and_version_are_what_gets_approved(demo, app_on):
    async with app_on(demo, screen="proposals") as screen:
        await move_to(screen, "tighten")
        await screen.press("right", "enter", "B")
        assert "1 of 2 hunks accepted" in screen.text
        await screen.press("a")
        text = demo.vault.page("deploy-to-production").text
        assert "no boat is boarding" in text
        assert "canary's error rate in the release log" not in text
        assert "version: 1.2.0" in text
        await screen.press("/", "type:deploy-to-production", "enter", "V", "down", "enter", "y")
    assert "no boat is boarding" not in demo.vault.page("deploy-to-production").text


async def test_an_outdated_delta_needs_an_explicit_yes(demo, app_on):
    async with app_on(demo, screen="proposals") as screen:
        await move_to(screen, "pause-jobs")
        await screen.press("a", "a", "enter")
        assert "Approve anyway?" in screen.text
        assert not screen.app.entries
        await screen.press("y")
    assert "status: approved" in demo.read("proposals/pause-jobs-during-a-restore.md")


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        (["v"], "verify does not apply to this new item"),
        (["s"], "contradicts or repeats no other"),
        (["p"], "does not apply on this screen"),
        (["u"], "nothing to undo"),
        (["e"], "set $EDITOR"),
    ],
)
async def test_a_key_that_cannot_apply_says_why(folder, app_on, keys, reason):
    fill_inbox(folder, 1)
    async with app_on(folder) as screen:
        await screen.press(*keys)
        assert reason in screen.text


async def test_a_filter_narrows_a_queue(demo, app_on):
    async with app_on(demo) as screen:
        await screen.press("F", "type:by:build-agent", "enter")
        assert "Inbox 1/2" in screen.text
        await screen.press("escape")
        assert screen.app.view.list.total == 7


async def test_history_reverts_an_older_entry(folder, app_on):
    paths = fill_inbox(folder, 2)
    async with app_on(folder) as screen:
        await screen.press("r", "r", "H", "down", "enter", "y")
    assert [state(folder, path) for path in paths] == ["inbox", "rejected"]


async def test_the_palette_runs_retract_and_tidy_with_a_preview(demo, app_on):
    async with app_on(demo) as screen:
        await screen.press(":", "type:retract", "enter", "ctrl+u", "type:scout", "enter", "enter")
        assert state(demo, "k-migration-window") == "live"
        await screen.press("T", "y")
        assert screen.app.entries[-1].plan.verb == "tidy"


async def test_the_mouse_picks_items_tabs_and_keys(folder, app_on):
    paths = fill_inbox(folder, 3)
    async with app_on(folder) as screen:
        for selector, offset in (("#inbox", (5, 5)), ("#keys", (14, 0)), ("#tabs", (26, 0))):
            await screen.pilot.click(selector, offset=offset)
            await screen.settle()
        assert "[2 Conflicts]" in screen.text
    assert state(folder, paths[2]) == "rejected"


async def test_an_empty_folder_and_an_empty_queue_say_what_to_do(folder, app_on):
    async with app_on(folder) as screen:
        for key in "12345":
            await screen.press(key)
            assert "curator demo" in screen.text
    fill_inbox(folder, 1)
    async with app_on(folder, screen="proposals") as screen:
        assert "1  Inbox: 1 item" in screen.text


async def test_a_refused_form_comes_back_with_what_was_typed(folder, app_on):
    fill_inbox(folder, 1)
    async with app_on(folder) as screen:
        await screen.press("f", "type:my-id", "up", "type:../out", "enter")
        assert "outside the vault" in screen.text
        await screen.press("up", "ctrl+u", "type:kept", "enter")
    assert "id: my-id" in folder.read("kept/n00.md")


async def test_enter_reads_a_note_in_full_and_decides_nothing(folder, app_on):
    folder.write("inbox/a.md", "\n\n".join(f"Line {number}." for number in range(9)))
    async with app_on(folder, size=(80, 24)) as screen:
        assert "Line 6." not in screen.text
        await screen.press("enter", "a")
        assert "Line 6." in screen.text
        assert not screen.app.entries


async def test_a_conflict_shows_what_the_pick_would_write(demo, app_on):
    async with app_on(demo, screen="conflicts") as screen:
        await screen.press("right")
        assert "k-gateway-504  + status: superseded" in screen.text
