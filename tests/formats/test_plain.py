import pytest

from tests.undoing import items, keys, undone_afterwards


@pytest.mark.parametrize(
    ("status", "state"),
    [
        ("Draft", "proposed"),
        ("{ proposed }", "proposed"),
        ("🟡 Pending review", "proposed"),
        ("Accepted (with doubts)", "live"),
        ("pending payment", "live"),
        ("Superseded by [ADR-2](0002-b.md)", "superseded"),
        ("deprecated", "archived"),
        ("needs_review", "challenged"),
    ],
)
def test_status_words(folder, status, state):
    assert folder.vault.note(folder.note("a.md", status=status)).state == state


@pytest.mark.parametrize("status", ["published", "[draft, final]"])
def test_a_status_that_means_something_else_is_left_alone(folder, status):
    folder.note("a.md", status=status)
    with undone_afterwards(folder) as vault:
        vault.archive("a")
        assert f"\nstatus: {status}\nreview_status: archived\n" in folder.read("a.md")
        vault.restore("a")
        assert vault.note("a").state == "live"
        assert f"\nstatus: {status}\nreviewed:" in folder.read("a.md")


@pytest.mark.parametrize("inbox", ["inbox", "00 Inbox", "📥 Inbox"])
def test_an_inbox_note_is_filed_under_a_free_name(folder, inbox):
    folder.write("work/a.md", "Taken.\n")
    path = folder.write(f"work/{inbox}/a.md", "No frontmatter.\n")
    with undone_afterwards(folder) as vault:
        vault.approve(path)
        assert vault.page("work/a-2.md").body == "No frontmatter.\n"


def test_links_resolve_in_any_spelling_and_after_a_move(folder):
    folder.note("inbox/Crème brûlée.md", aliases="[Custard]")
    body = "[[CRE\u0300ME brûlée#Top]] [[custard|it]] [x](inbox/Cr%C3%A8me%20br%C3%BBl%C3%A9e.md)"
    folder.write("menu.md", f"[[Nowhere]] {body}\n")
    folder.vault.approve("Custard", destination="sweets")
    assert [e.path for e in folder.vault.links("menu")] == [None] + ["sweets/Crème brûlée.md"] * 3
    assert folder.vault.problems() == []


@pytest.mark.parametrize("name", ["ADR-0003", "adr 3", "0003", "0003-queue.md"])
def test_a_decision_record_is_named_by_its_number(folder, name):
    old = folder.note("adr/0003-queue.md", status="accepted")
    folder.note("other/0003-cache.md", "Unrelated.\n")
    new = folder.note("adr/0009-streams.md", "Newer.\n", status="proposed", supersedes=name)
    assert items(folder) == [("note", new)]
    with undone_afterwards(folder) as vault:
        vault.approve(new)
        assert keys(folder, old)["superseded_by"] == new


@pytest.mark.parametrize(
    ("verified", "age"),
    [
        ("2026-12-02", "stale"),
        ("2026-12-03", "due"),
        ("2026-12-16", "due"),
        ("2026-12-17", "fresh"),
        ("", "unknown"),
    ],
)
def test_freshness(folder, verified, age):
    path = folder.note("a.md", last_verified=verified, freshness_days=30)
    assert folder.vault.age(folder.vault.note(path)) == age


def test_templates_and_generated_files_are_no_notes(folder):
    folder.write(".obsidian/templates.json", '{"folder": "Forms"}')
    for path in ("Forms/daily.md", "MEMORY.md", "Decision Log 2026.md"):
        folder.note(path, status="draft")
    folder.note("adr-template.md", status="proposed", date="{{date}}")
    assert folder.vault.count() == 0


@pytest.mark.parametrize(
    ("marker", "path", "retired"),
    [
        (".minimem/config.json", "memory/a.md", "archive/memory/a.md"),
        ("bot/MEMORY.md", "bot/memory/days/a.md", "archive/bot/memory/days/a.md"),
        ("memory/MEMORY.md", "memory/a.md", "memory/a.md"),
    ],
)
def test_a_retired_note_leaves_a_folder_that_minimem_serves(folder, marker, path, retired):
    folder.write(marker, "{}")
    folder.vault.archive(folder.write(path, "A.\n"))
    assert folder.vault.note("a").path == retired
    folder.vault.restore("a")
    assert (folder.vault.note("a").path, folder.vault.note("a").state) == (path, "live")
