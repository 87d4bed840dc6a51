"""The graph and the dashboard."""


def looking_at(screen):
    return screen.app.view.looking_at.page.note.name


async def test_walking_back_and_forward_and_deciding_on_a_neighbour(folder, app_on):
    folder.write("inbox/a.md", "[[b]]")
    folder.write("b.md", "[[c]] [[b]] [[nowhere]]")
    folder.write("c.md", "[[a]]")
    async with app_on(folder) as screen:
        await screen.press("g", "right", "enter")
        assert "a › b" in screen.text
        assert "↺ itself" in screen.text
        assert "nowhere ?" in screen.text
        await screen.press("backspace")
        assert looking_at(screen) == "b"  # the cursor is on the note just left
        await screen.press("x")
        assert folder.vault.note("b.md").state == "archived"
        await screen.press("b", "]", "6")
        assert "no links in these layers" in screen.text
        await screen.press("backspace", "backspace")
        assert "[1 Inbox 1]" in screen.text
    assert folder.vault.note("b.md").state == "live"


async def test_a_hub_is_paged(folder, app_on):
    folder.write("hub.md", "")
    for number in range(120):
        folder.write(f"n{number:03}.md", "[[hub]]")
    async with app_on(folder, screen="graph") as screen:
        assert " 1–" in screen.text
        first_page = {word for word in screen.text.split() if word.startswith(("n0", "n1"))}
        await screen.press("left", "end", "enter")
        assert "of 120" in screen.text
        assert first_page
        assert first_page.isdisjoint(screen.text.split())


async def test_a_path_names_its_relations(folder, app_on):
    folder.note("inbox/a.md", depends_on="b")
    folder.note("b.md")
    folder.note("c.md", "# Cherries\n", evidence="b")
    async with app_on(folder) as screen:
        await screen.press("g", "p", "type:cherries", "enter")
        assert "╰─ depends-on ─▸ b" in screen.text
        assert "╰◂ evidence ── c" in screen.text


async def test_a_bar_opens_its_notes(folder, app_on):
    folder.note("sure.md", "# Sure\n", confidence=0.9)
    folder.note("shaky.md", "# Shaky\n", confidence=0.1)
    async with app_on(folder) as screen:
        await screen.press("tab", "tab", "enter")
        assert "Sure" in screen.text
        assert "Shaky" not in screen.text


async def test_the_stale_list_verifies_in_bulk_and_sets_trust(folder, app_on):
    for name in "ab":
        folder.note(f"{name}.md", f"# {name}\n", last_verified="2026-01-01", freshness_days=30)
    async with app_on(folder) as screen:
        await screen.press("=", "type:0.4", "enter", "*", "v", "enter")
    assert "confidence: 0.4\n" in folder.read("a.md")
    assert folder.vault.queue("stale") == []
