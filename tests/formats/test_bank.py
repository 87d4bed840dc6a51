import json

import pytest

from tests.undoing import item_of, items, keys, undone_afterwards

SHELF = "memory/knowledge/observations"


def observe(folder, name, body=None, at=SHELF, **more):
    usual = {"id": name, "type": "observation", "confidence": 0.8, "updated": "2026-12-01"}
    return folder.note(f"{at}/{name}.md", body or f"{name.title()}.\n", **usual | more)


def test_an_inbox_note_is_completed_from_the_vaults_own_words(folder):
    observe(folder, "k-cone", domain="[firing]", entities="[kiln]")
    folder.write("inbox/door.md", "The kiln door sticks.\n")
    with undone_afterwards(folder) as vault:
        vault.approve("inbox/door.md")
        note = vault.note("k-door")
        assert (note.path, note.state, note.confidence) == (f"{SHELF}/door.md", "live", 0.5)
        assert (note.domains, note.entities) == (("firing",), ("kiln",))


def test_an_approved_proposal_moves_to_where_it_is_served(folder):
    observe(folder, "k-cone")
    observe(folder, "k-ash", at="proposals", status="proposed")
    folder.vault.approve("k-ash")
    assert folder.vault.note("k-ash").path == f"{SHELF}/k-ash.md"


def test_confidence_decays_on_reading(folder):
    vault = folder.vault
    old = vault.note(observe(folder, "k-old", confidence=0.25, updated="2026-01-02T13:00:00Z"))
    assert vault.effective_confidence(old) == pytest.approx(0.25 * 0.999 ** (365 - 90))
    assert vault.age(old) == "stale"
    assert vault.age(vault.note(observe(folder, "k-due", updated="2026-09-01"))) == "due"


def test_verify_reinforces_once_a_day(folder):
    observe(folder, "k-cone", tags="[stale, heat]")
    for _ in range(2):
        folder.vault.verify("k-cone", reason=f"Visit {len(folder.vault.log())}")
    found = keys(folder, "k-cone")
    assert (found["confidence"], found["tags"]) == ("0.82", ["heat"])
    assert found["updated"] == "2027-01-02T13:00:00Z"
    assert "last_verified" not in found


def test_supersede(folder):
    for name in ("k-a", "k-b", "k-new"):
        observe(folder, name, supersedes="null")
    folder.vault.supersede("k-a", "k-b", by="k-new")
    loser, winner = keys(folder, f"archive/{SHELF}/k-a.md"), keys(folder, "k-new")
    assert (loser["confidence"], loser["previous_confidence"]) == ("0.5", "0.8")
    assert winner["supersedes"] == "k-a"
    assert winner["links"] == [{"target": t, "relation": "supersedes"} for t in ("k-a", "k-b")]


def test_coexist_settles_a_pair_that_only_the_entity_layer_knows(folder):
    a = observe(folder, "k-a", tags="[needs-review]")
    b = observe(folder, "k-b", confidence=0.4)
    layer = json.dumps({"edges": [{"from": "k-a", "to": "k-b", "relation": "contradicts"}]})
    path = folder.write("memory/.knowledge/layers/entity.json", layer)
    assert items(folder) == [("contradiction", a, b)]
    folder.vault.coexist(a, b)
    assert [folder.vault.note(p).confidence for p in (a, b)] == [0.65, 0.3]
    assert (items(folder), folder.read(path)) == ([], layer)


@pytest.mark.parametrize(("verb", "state"), [("approve", "superseded"), ("reject", "live")])
def test_a_claim_to_supersede_is_finished_or_withdrawn(folder, verb, state):
    old = observe(folder, "k-old", "Stir the glaze.\n")
    observe(folder, "k-new", "Sieve it twice.\n", supersedes="k-old")
    assert folder.vault.note(old).state == "superseded"
    with undone_afterwards(folder) as vault:
        getattr(vault, verb)(item_of(folder, "replaced"))
        assert (vault.note("k-old").state, items(folder)) == (state, [])
        assert (folder.root / old).exists() == (state == "live")


def test_retiring_an_observation_removes_mere_copies_of_it(folder):
    observe(folder, "k-cone", "Fire to cone six.\n")
    copy, comment = "## k-cone\nFire to cone six.\n", "## k-cone\nSo buy stoneware.\n"
    for name, body in (("kiln", copy), ("shop", comment)):
        folder.note(f"memory/knowledge/entities/{name}.md", f"# A\n{body}", id=name, type="entity")
    with undone_afterwards(folder) as vault:
        vault.archive("k-cone")
        assert (vault.page("kiln").body, vault.note("kiln").state) == ("# A\n", "live")
        assert vault.note("shop").state == "challenged"


def test_archive_moves_out_a_note_that_only_its_status_retires(folder):
    path = observe(folder, "k-cone", status="rejected")
    with undone_afterwards(folder) as vault:
        vault.archive(path)
        assert vault.note(f"archive/{path}").state == "rejected"


def test_a_note_cannot_choose_where_restore_puts_it(folder):
    path = observe(folder, "k-cone", previous_path="elsewhere.md")
    folder.vault.archive(path)
    folder.vault.restore("k-cone")
    assert folder.vault.note("k-cone").path == path


def test_a_taken_place_in_the_archive(folder):
    path = observe(folder, "k-cone")
    folder.write(f"archive/{path}", "An older one.\n")
    folder.vault.archive(path)
    assert keys(folder, f"archive/{SHELF}/k-cone-2.md")["previous_path"] == path
    folder.vault.restore("k-cone")
    assert folder.vault.note("k-cone").path == path


def test_a_withdrawn_claim_does_not_come_back_as_a_conflict(folder):
    observe(folder, "k-old", "Fire the kiln for 8 hours.\n")
    claim = "[{target: k-old, relation: contradicts}]"
    observe(folder, "k-new", "Fire the kiln for 9 hours.\n", supersedes="k-old", links=claim)
    folder.vault.reject(item_of(folder, "replaced"))
    assert items(folder) == []


def test_a_flag_clears_when_the_last_of_its_causes_is_restored(folder):
    observe(folder, "k-cone", "Fire to cone six.\n")
    observe(folder, "k-clay", "Buy stoneware.\n")
    links = "[{target: k-cone, relation: depends-on}, {target: k-clay, relation: depends-on}]"
    observe(folder, "k-mug", "Mugs hold tea.\n", links=links)
    folder.vault.archive("k-cone", "k-clay")
    folder.vault.restore("k-cone")
    assert folder.vault.note("k-mug").state == "challenged"
    folder.vault.restore("k-clay")
    assert (folder.vault.note("k-mug").state, items(folder)) == ("live", [])
