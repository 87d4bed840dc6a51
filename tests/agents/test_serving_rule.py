"""No answer and no refusal tells an agent what an unserved note says."""

import msgspec
import pytest

from curator import NotFound, Proposal, Refused, Vault
from curator.review.serving import tracking

SECRET = "zanzibar"
UNSERVED = {
    "inbox": ("inbox/k-hidden.md", {}),
    "proposed": ("notes/k-hidden.md", {"status": "proposed"}),
    "rejected": ("notes/k-hidden.md", {"status": "rejected"}),
    "invalidated": ("notes/k-hidden.md", {"status": "invalidated"}),
    "superseded": ("notes/k-hidden.md", {"status": "superseded"}),
    "archived": ("archive/notes/k-hidden.md", {}),
    "unreadable": ("notes/broken.md", {"status": "a\nstatus: b"}),
}
COPY = f"# Ovens like {SECRET}\n\nSay {SECRET}.\n\n## Why {SECRET}\n\nBecause {SECRET}.\n"


def text_of(answer):
    return msgspec.json.encode(answer).decode().lower()


@pytest.fixture(params=UNSERVED)
def hidden(request, folder):
    """The only link between `oven` and `k-heat` is an unserved note, of which `oven` has a copy."""
    path, keys = UNSERVED[request.param]
    related = "[oven, k-heat]"
    folder.note(path, COPY, id="k-hidden", entities=f"[oven, {SECRET}]", related=related, **keys)
    body = f"# Oven\n\nIt bakes.\n\n## k-hidden\n\n{COPY}\n## Cleaning\n\nOn Fridays.\n"
    folder.note("oven.md", body, id="oven", type="entity")
    folder.note("k-heat.md", "# Ovens are hot\n", id="k-heat", entities="[oven]")
    return path


def test_no_answer_shows_it(folder, hidden):
    vault = folder.vault
    answers = [
        vault.context(f"oven {SECRET}"),
        vault.served("oven"),
        vault.search_served("oven"),
        vault.served_neighbours("oven"),
        vault.glossary(),
    ]
    for answer in map(text_of, answers):
        assert "bakes" in answer
        assert SECRET not in answer
        assert "hidden" not in answer
    assert "On Fridays" in vault.served("oven").markdown
    for query in (SECRET, "state:inbox", "is:retired", f'"{SECRET}', "-is:served", "zanzibra"):
        assert vault.search_served(query) == []
    with pytest.raises(Refused, match="no path"):
        vault.served_route("oven", "k-heat")


def test_it_is_refused_like_a_note_that_does_not_exist(folder, hidden):
    vault = folder.vault
    questions = (
        vault.served,
        vault.served_neighbours,
        lambda name: vault.served_route("oven", name),
        lambda name: vault.propose_as_agent(Proposal(target=name, text="x", section="None")),
        lambda name: vault.propose_as_agent(
            Proposal(target="oven", other=name, change="contradiction")
        ),
    )
    for question in questions:
        messages = set()
        for name in (hidden, "k-hidden", "k-missing", "../outside.md", str(folder.root / hidden)):
            with pytest.raises(NotFound) as refusal:
                question(name)
            messages.add(str(refusal.value).replace(name, ""))
        assert len(messages) == 1
    with pytest.raises(Refused, match=r"Its headings: Oven, Cleaning$"):
        vault.propose_as_agent(Proposal(target="oven", text="x", section="None"))


@pytest.mark.parametrize("heading", ["## [[k-old]]", "### `k-old`", "## k-old: Heat", "## K-OLD"])
def test_a_copy_is_known_however_its_heading_is_dressed(folder, heading):
    folder.note("old.md", id="k-old", status="archived")
    folder.write("summary.md", f"{heading}\n{SECRET}\n## Rest\nKept.\n")
    answer = text_of(folder.vault.served("summary.md"))
    assert "kept" in answer
    assert SECRET not in answer
    assert "k-old" not in answer


def test_ordinary_headings_and_copies_of_live_notes_stay(folder):
    folder.note("skills/rollback/SKILL.md", status="deprecated")
    folder.note("k-live.md", id="k-live")
    folder.note("a.md", "## Rollback\nUndo it.\n## k-live\nA copy.\n", id="a", type="entity")
    assert folder.vault.served("a").notes[0].text.endswith("Undo it.\n## k-live\nA copy.")


def test_a_proposed_update_in_a_body_is_withheld(folder):
    banner = f"<!-- proposed-update:BEGIN x -->\n{SECRET}\n<!-- proposed-update:END -->\n"
    folder.write("rule.md", f"# Rule\n{banner}Keep left.\n")
    assert folder.vault.served("rule").notes[0].text == "# Rule\n\nKeep left."


def test_a_proposal_neither_shadows_nor_replaces_a_live_note(folder):
    folder.note("live.md", "# Hours\n", id="k-hours")
    folder.note("inbox/twin.md", SECRET, id="k-hours")
    folder.note("inbox/heir.md", SECRET, id="hours", supersedes="live.md")
    for name in ("k-hours", "Hours"):
        assert [note.path for note in folder.vault.served(name).notes] == ["live.md"]


def test_an_ambiguous_name_lists_only_served_notes(folder):
    for path in ("a.md", "b.md", "inbox/c.md"):
        folder.write(path, "# Hours\n")
    with pytest.raises(Refused, match=r"path: a\.md, b\.md$"):
        folder.vault.served("Hours")


def test_a_successor_is_found_only_if_it_passes_the_filters(folder):
    folder.note("old.md", "Fax.", tags="[paper]", status="superseded", superseded_by="new")
    folder.note("new.md", "Mail.", tags="[digital]")
    assert [note.path for note in folder.vault.search_served("fax")] == ["new.md"]
    assert folder.vault.search_served("fax tag:paper") == []
    with pytest.raises(Refused, match=r"superseded\. Read new\.md"):
        folder.vault.propose_as_agent(Proposal(target="old", change="seen-again", run="r"))


def test_neighbours_and_paths_follow_links_either_way(folder):
    folder.note("a.md", depends_on="b")
    folder.note("b.md")
    folder.note("c.md", links="[{target: b, relation: caused-by}]")
    vault = folder.vault
    assert [node.path for node in vault.served_route("a", "c").nodes] == ["a.md", "b.md", "c.md"]
    assert len(vault.served_neighbours("b").edges) == 2
    assert len(vault.served_neighbours("b", limit=1).nodes) == 2
    assert msgspec.to_builtins(vault.served_neighbours("b", ["causal"]).edges) == [
        {"from": "c.md", "to": "b.md", "relation": "caused-by", "layer": "causal"}
    ]
    with pytest.raises(Refused, match="Did you mean 'causal'"):
        vault.served_route("a", "c", ["casual"])


def test_a_path_goes_around_what_is_not_served(folder):
    folder.note("a.md", related="[shortcut, b]")
    folder.note("inbox/shortcut.md", related="d")
    folder.note("b.md", related="c")
    folder.note("c.md", related="d")
    folder.note("d.md")
    ends = {"source_entity": "a", "target_entity": "d", "relationship_kind": SECRET}
    folder.note("Meta/r.md", type="relationship", status="proposed", **ends)
    vault = folder.vault
    assert [node.title for node in vault.served_route("a", "d").nodes] == list("abcd")
    assert SECRET not in text_of(vault.served_neighbours("a"))
    assert "inbox/shortcut.md" in [edge.path for edge in vault.links("a")]


def test_the_glossary_counts_served_notes(folder):
    folder.note("oven.md", "It bakes.", id="oven", type="entity")
    folder.note("a.md", entities="[Oven, mixer]")
    folder.note("inbox/b.md", entities="[mixer]")
    terms = [
        (t.entity, t.notes, t.described_by and t.described_by.id) for t in folder.vault.glossary()
    ]
    assert terms == [("oven", 2, "oven"), ("mixer", 1, None)]
    assert [term.entity for term in folder.vault.glossary("Mi")] == ["mixer"]


def test_the_file_overrules_an_outdated_index(folder):
    for name in ("retired", "deleted", "edited"):
        folder.note(f"{name}.md", "Ovens are hot.")
    with Vault(folder.root, auto_refresh=False) as vault:
        vault.refresh()
        folder.note("retired.md", "Ovens are hot.", status="archived")
        (folder.root / "deleted.md").unlink()
        folder.note("edited.md", "Ovens are cold.")
        assert [note.text for note in vault.context("ovens").notes] == [
            "# edited\n\nOvens are cold."
        ]


def test_in_a_large_vault_decisions_show_without_the_follower(folder, monkeypatch):
    class Asleep:
        def __init__(self, root, listen):
            listeners.append(listen)

        def close(self):
            listeners.clear()

    listeners = []
    monkeypatch.setattr(tracking, "FOLLOW_FROM", 1)
    monkeypatch.setattr(tracking, "Follower", Asleep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder.root.parent / "the server's own"))
    folder.note("inbox/new.md", "Mail.")
    folder.note("old.md", "Fax.")

    def found(query):
        server.catch_up()
        return [note.path for note in server.search_served(query)]

    with Vault(folder.root, auto_refresh=False) as server:
        monkeypatch.setenv("XDG_CACHE_HOME", str(folder.root.parent / "the operator's own"))
        assert found("fax") == ["old.md"]
        folder.vault.supersede("old", by="new")
        assert found("fax") == ["new.md"]
        folder.vault.undo()
        assert found("fax") == ["old.md"]
        folder.note("by-hand.md", "Pigeon.")
        assert found("pigeon") == []
        listeners[0](tracking.News(warning="stopped"))
        assert found("pigeon") == ["by-hand.md"]
    assert listeners == []
