"""What follows from a decision for other notes: impact, restore, retract and scopes."""

import pytest

from curator.model.errors import Refused
from tests.undoing import items, keys, undone_afterwards


def states(folder, *names):
    return [folder.vault.note(name).state for name in names]


def write(folder, name, **more):
    return folder.note(f"{name}.md", f"{name.title()}.\n", **more)


def test_impact_is_transitive_but_only_direct_dependants_are_challenged(folder):
    write(folder, "root", depends_on="leaf")
    write(folder, "branch", depends_on="root")
    write(folder, "leaf", evidence="[[branch]]")
    with undone_afterwards(folder) as vault:
        assert vault.archive("root").plan.impact == ("branch.md", "leaf.md")
        assert states(folder, "branch", "leaf") == ["challenged", "live"]
        vault.restore("root")
        assert items(folder) == []


def test_a_draft_replacement_retires_its_target_only_once_approved(folder):
    write(folder, "old")
    new = write(folder, "new", status="proposed", supersedes="old", contradicts="old")
    assert (states(folder, "old"), items(folder)) == (["live"], [("note", new)])
    with undone_afterwards(folder) as vault:
        vault.approve(new)
        assert states(folder, "old", "new") == ["superseded", "live"]


@pytest.mark.parametrize(
    ("restored", "expected"),
    [("one", ["live", "superseded", "live"]), ("two", ["superseded", "live", "live"])],
)
def test_restore_breaks_one_link_of_a_chain(folder, restored, expected):
    for name in ("one", "two", "three"):
        write(folder, name)
    folder.vault.supersede("one", by="two")
    folder.vault.supersede("two", by="three")
    with undone_afterwards(folder) as vault:
        vault.restore(restored)
        assert (states(folder, "one", "two", "three"), items(folder)) == (expected, [])


def test_a_restored_note_may_supersede_the_end_of_its_chain(folder):
    for name in ("one", "two", "three"):
        write(folder, name)
    folder.vault.supersede("one", by="two")
    folder.vault.supersede("two", by="three")
    folder.vault.restore("one")
    folder.vault.supersede("three", by="one")
    assert (states(folder, "one", "three"), items(folder)) == (["live", "superseded"], [])


def test_an_unfinished_claim_passes_to_the_next_successor(folder):
    write(folder, "one")
    write(folder, "two", supersedes="one")
    write(folder, "three")
    folder.vault.supersede("two", by="three")
    assert items(folder) == [("replaced", "one.md", "three.md")]


def test_retract(folder):
    write(folder, "trusted")
    write(folder, "bad", source="{agentId: scout, trajectories: [t-1]}")
    write(folder, "made", generated="{by: scout}")
    write(folder, "backed", provenance="[{source_id: scout}, {source_id: audit}]")
    write(folder, "delta", type="proposal", target="backed", proposed_by="scout")
    folder.vault.supersede("trusted", by="bad")
    with undone_afterwards(folder) as vault:
        vault.retract("scout")
        assert states(folder, "bad", "made", "delta") == ["archived", "archived", "record"]
        assert states(folder, "trusted", "backed") == ["live", "live"]
        assert keys(folder, "backed")["retracted_sources"] == ["scout"]
        with pytest.raises(Refused, match="no note in use"):
            vault.retract("scout")
        vault.retract("audit")
        assert states(folder, "backed") == ["archived"]


def test_retract_reaches_back_through_the_origins_own_chain(folder):
    write(folder, "trusted")
    for older, newer in (("trusted", "bad"), ("bad", "worse")):
        write(folder, newer, proposed_by="scout")
        folder.vault.supersede(older, by=newer)
    with undone_afterwards(folder) as vault:
        vault.retract("scout")
        assert states(folder, "trusted", "bad", "worse") == ["live", "superseded", "archived"]


@pytest.fixture
def scoped(folder):
    folder.write(".curator/config.toml", 'scopes = ["north", "south"]\n')
    return folder


def test_scopes_keep_their_own_ids_and_promote_copies_across(scoped):
    for scope in ("north", "south"):
        scoped.note(f"{scope}/hours.md", "Open at nine.\n", id="hours", seen_in="[run-1]")
    assert items(scoped) == []
    with undone_afterwards(scoped) as vault:
        vault.promote("north/hours.md")
        copy = vault.page("hours.md")
        assert (copy.note.scope, copy.note.origins) == ("", ("run-1",))
        assert (copy.fields["promoted_from"], items(scoped)) == ("north/hours.md", [])
        with pytest.raises(Refused, match="promoted before"):
            vault.promote("north/hours.md")


@pytest.mark.parametrize(
    ("shared", "fields"),
    [
        ("knowledge/observations", {"id": "k-a", "type": "observation"}),
        ("Meta/Facts", {"type": "fact", "claim": "Oak"}),
    ],
)
def test_approval_files_a_note_within_its_scope(scoped, shared, fields):
    scoped.write(f"{shared}/.keep", "")
    entry = scoped.vault.approve(scoped.note("north/inbox/a.md", **fields))
    assert all(path.startswith("north/") for path in entry.plan.paths)


def test_promoting_from_a_project(folder):
    fields = {"id": "K-001", "date": "2026-12-01", "project": "kiln", "summary": "A", "tags": "[a]"}
    path = folder.note("context/projects/kiln/knowledge/K-001.md", **fields)
    with undone_afterwards(folder) as vault:
        vault.promote(path)
        assert (vault.note("kiln-K-001").path, items(folder)) == ("shared/kiln-K-001.md", [])


def test_a_draft_may_share_the_name_of_the_note_that_it_replaces(folder):
    old = write(folder, "docs/hours")
    new = folder.note("inbox/hours.md", "Open at ten.\n", supersedes="hours")
    assert items(folder) == [("new", new)]
    with undone_afterwards(folder) as vault:
        vault.approve(new)
        assert states(folder, old, "hours.md") == ["superseded", "live"]
