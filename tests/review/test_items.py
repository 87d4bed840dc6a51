"""What raises an item, what hides it, and what brings it back."""

from datetime import date

import pytest

from curator.model.decision import Decision, Verb
from curator.model.errors import Refused
from tests.undoing import item_of, items, keys, undone_afterwards


def rewrite(folder, path, old, new):
    folder.write(path, folder.read(path).replace(old, new))


@pytest.fixture
def pair(folder):
    return folder.note("a.md", "Oak.\n", tags="[x]"), folder.note("b.md", contradicts="a")


def test_a_snooze_ends_and_hides_no_later_item(folder, pair, monkeypatch):
    folder.vault.snooze(item_of(folder, "contradiction"), until=date(2027, 1, 5))
    later = folder.note("c.md", "Elm.\n", contradicts="a")
    assert items(folder) == [("contradiction", "a.md", later)]
    assert len(items(folder, everything=True)) == 2
    monkeypatch.setenv("CURATOR_NOW", "2027-01-05T00:00:01Z")
    assert len(items(folder)) == 2


def test_a_teammates_snooze_counts(folder):
    folder.note("a.md", status="draft", review_after="2027-02-01")
    assert (items(folder), items(folder, everything=True)) == ([], [("note", "a.md")])


def test_a_snooze_lies_in_the_future(folder, pair):
    with pytest.raises(Refused, match="not in the future"):
        folder.vault.snooze("a", until=date(2027, 1, 2))


def test_a_settled_pair_reopens_only_when_a_note_says_something_else(folder, pair):
    folder.vault.dismiss(*pair)
    rewrite(folder, "a.md", "[x]", "[x, y]")
    rewrite(folder, "a.md", "\n", "\r\n")
    assert items(folder) == []
    rewrite(folder, "a.md", "Oak", "Ash")
    assert items(folder) == [("changed", "a.md"), ("contradiction", *pair)]
    with undone_afterwards(folder) as vault:
        vault.approve(item_of(folder, "changed"))
        assert items(folder) == [("contradiction", *pair)]


def test_a_side_effect_does_not_bless_an_unreviewed_change(folder):
    folder.note("base.md", "Base.\n")
    path = folder.note("top.md", "Oak.\n", depends_on="base")
    folder.vault.verify(path)
    rewrite(folder, path, "Oak", "Ash")
    folder.vault.archive("base")
    assert items(folder) == [("changed", path)]


def test_a_flag_clears_with_the_last_conflict(folder):
    folder.note("a.md", "Oak.\n", tags="[needs-review]", contradicts="[b, c]")
    folder.note("b.md", "Ash.\n")
    folder.note("c.md", "Elm.\n")
    folder.vault.dismiss("a", "b")
    assert folder.vault.note("a").state == "challenged"
    folder.vault.archive("c")
    assert folder.vault.note("a").state == "live"


@pytest.mark.parametrize(
    "mark",
    [
        ".sync-conflict-20261230-101500-ABCDEFG",
        " (Jo's conflicted copy 2026-12-30)",
        " (conflicted copy 2026-12-30 101500)",
    ],
)
def test_a_sync_copy_is_a_conflict_with_its_original(folder, mark):
    original = folder.note("a.md", "Oak.\n", id="wood")
    copy = folder.note(f"a{mark}.md", "Ash.\n", id="wood")
    assert items(folder) == [("sync-copy", original, copy)]
    with undone_afterwards(folder) as vault:
        vault.merge(item_of(folder, "sync-copy"), into=original)
        assert (vault.note(copy).state, vault.note("wood").path) == ("superseded", original)
        assert (keys(folder, original)["supersedes"], keys(folder, copy)["superseded_by"]) == (
            copy,
            original,
        )
        assert items(folder) == []


def test_problems_between_notes(folder):
    folder.note("a.md", "Oak.\n", id="twin", supersedes="gone")
    folder.note("b.md", "Ash.\n", id="twin")
    folder.note("c.md", "Elm.\n", supersedes="d")
    folder.note("d.md", "Yew.\n", supersedes="c")
    folder.note("Meta/Facts/e.md", "Fir.\n", type="fact")
    assert [(f.path, f.line, f.message.partition(":")[0]) for f in folder.vault.problems()] == [
        ("Meta/Facts/e.md", 1, "the required key claim is missing"),
        ("a.md", 2, "duplicate id"),
        ("a.md", 3, "broken link"),
        ("b.md", 2, "duplicate id"),
        ("c.md", 2, "supersession cycle"),
        ("d.md", 2, "supersession cycle"),
    ]


def test_a_repair_changes_one_key_and_approves_nothing(folder):
    path = folder.note("a.md", title="Oak: a wood", status="draft")
    with undone_afterwards(folder) as vault:
        vault.approve(item_of(folder, "problem"))
        assert folder.read(path) == '---\ntitle: "Oak: a wood"\nstatus: draft\n---\nSome text.\n'


def test_a_person_cannot_set_a_value_that_would_be_ignored(folder, pair):
    with pytest.raises(Refused, match="out of range"):
        folder.vault.decide(Decision(Verb.ADJUST, ("a",), keys={"confidence": "7"}))
    folder.vault.decide(Decision(Verb.ADJUST, ("a",), keys={"confidence": "0.7"}))
    assert keys(folder, "a")["confidence"] == "0.7"


def test_the_demo_has_work_of_each_kind_and_can_be_cleared(demo):
    assert {kind for kind, *_ in items(demo)} >= {
        *("new", "contradiction", "duplicate", "replaced", "flagged", "note", "delta", "banner"),
        *("skill-request", "recurring-exception", "stale", "outcome-due", "problem"),
    }
    with undone_afterwards(demo) as vault:
        for _ in range(80):
            waiting = [item for item in vault.queue() if "broken link" not in item.reason]
            if not waiting:
                break
            item = waiting[0]
            verb = item.verbs[0]
            by = item.notes[1] if verb in (Verb.SUPERSEDE, Verb.MERGE) else None
            vault.decide(Decision(verb, (item.id,), by, reason="Went well", force=True))
        assert waiting == []
