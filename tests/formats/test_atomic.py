import pytest

from tests.undoing import items, keys, undone_afterwards


def entry(folder, name, body=None, project="kiln", **more):
    shelf = "experiments" if name.startswith("EXP") else "knowledge"
    usual = {"id": name, "date": "2026-06-01", "project": project, "summary": name, "tags": "[a]"}
    path = f"context/projects/{project}/{shelf}/{name}.md"
    return folder.note(path, body or f"{name}.\n", **usual | more)


@pytest.mark.parametrize(
    ("status", "state"),
    [
        ("", "live"),
        ("partial", "live"),
        ("corrected:K-002", "live"),
        ("challenged:K-002", "challenged"),
        ("refined:K-002", "superseded"),
        ("superseded: K-002", "superseded"),
        ("invalidated:K-002", "invalidated"),
        ("deprecated", "archived"),
    ],
)
def test_states(folder, status, state):
    assert folder.vault.note(entry(folder, "K-001", status=status)).state == state


def test_ids_are_per_project(folder):
    for project in ("kiln", "wheel"):
        entry(folder, "EXP-001", project=project)
    citing = entry(folder, "K-001", project="wheel", evidence="[EXP-001]")
    assert folder.vault.links(citing)[0].path == "context/projects/wheel/experiments/EXP-001.md"
    assert folder.vault.problems() == []


def test_superseding_an_experiment_challenges_what_cites_it(folder):
    old, new = entry(folder, "EXP-001"), entry(folder, "EXP-002")
    citing = entry(folder, "K-001", evidence="[EXP-001]")
    with undone_afterwards(folder) as vault:
        vault.supersede(old, by=new)
        assert keys(folder, old)["status"] == "superseded:EXP-002"
        assert keys(folder, citing)["status"] == "challenged:EXP-002"
        vault.restore(old)
        assert items(folder) == []


def test_retired_evidence_flags_a_note_even_when_it_is_in_a_pair(folder):
    entry(folder, "EXP-001", status="deprecated")
    citing = entry(folder, "K-001", evidence="[EXP-001]")
    other = entry(folder, "K-002", contradicts="K-001")
    assert items(folder) == [("contradiction", citing, other), ("flagged", citing)]


def test_invalidating_puts_a_warning_in_place_of_the_body(folder):
    path = entry(folder, "K-001", "# Heat\n\nFire it wet.\n")
    folder.vault.invalidate(path, by=entry(folder, "EXP-002"), reason="It burst")
    page = folder.vault.page(path)
    assert page.fields["status"] == "invalidated:EXP-002"
    assert "\ninvalidated-date: 2027-01-02\ninvalidated-reason: It burst\n" in page.text
    assert "Fire it wet" not in page.text
    assert "Fire it wet" in folder.read(page.fields["previous_body"])


def test_knowledge_that_no_agent_reads_goes_stale(folder):
    unread, read = entry(folder, "K-001"), entry(folder, "K-002")
    entry(folder, "EXP-001")
    folder.note("context/projects/kiln/knowledge/index.md", status="draft")
    assert items(folder) == []
    folder.write("context/_meta/access-log.jsonl", f'{{"file": "{read}"}}\n{{"file": "half')
    assert items(folder) == [("stale", unread)]
    folder.vault.verify(unread)
    assert items(folder) == []


def test_restoring_an_invalidated_experiment_withdraws_its_challenges(folder):
    old, new = entry(folder, "EXP-001"), entry(folder, "EXP-002")
    citing = entry(folder, "K-001", evidence="[EXP-001]")
    folder.vault.invalidate(old, by=new)
    assert keys(folder, citing)["status"] == "challenged:EXP-002"
    folder.vault.restore(old)
    assert (keys(folder, citing)["status"], items(folder)) == ("active", [])
