"""Proposed changes: making them, applying them, and a skill's versions."""

import hashlib

import pytest

from curator.model.decision import Decision, Proposal, Verb
from curator.model.errors import NeedsForce, Refused
from tests.undoing import items, keys, undone_afterwards

BODY = "# Till\n\n## Count\n\nCoins.\nNotes.\nCards.\n\n## Lock\n\nTurn the key.\n"


@pytest.fixture
def till(folder):
    return folder.note("till.md", BODY, owner="Jo")


def delta(folder, text="New.\n", **more):
    usual = {"type": "playbook-delta", "status": "proposed", "target": "[[till]]"}
    return folder.note("proposals/d.md", text, **usual | more)


@pytest.mark.parametrize(
    ("how", "text", "after"),
    [
        ({}, "New.\n", f"{BODY}\nNew.\n"),
        ({"change": "replace"}, "New.\n", "New.\n"),
        ({"section": "lock"}, "## LOCK\nNew.\n", BODY.replace("Turn the key", "New")),
        ({"change": "append", "section": "Count"}, "New.", BODY.replace("ds.\n", "ds.\n\nNew.\n")),
    ],
)
def test_each_kind_of_change(folder, till, how, text, after):
    path = delta(folder, text, set="{freshness_days: 90}", **how)
    assert items(folder) == [("delta", path)]
    with undone_afterwards(folder) as vault:
        vault.approve(path)
        assert vault.page(till).body == after
        assert "\nfreshness_days: 90\n" in folder.read(till)
        assert (vault.note(path).state, items(folder)) == ("record", [])


def test_a_delta_takes_on_its_targets_line_ends(folder):
    folder.write("till.md", f"---\nowner: Jo\n---\n{BODY}".replace("\n", "\r\n"))
    folder.vault.approve(delta(folder, "One.\nTwo.\n"))
    assert folder.read("till.md").endswith("key.\r\n\r\nOne.\r\nTwo.\r\n")


def test_chosen_hunks(folder, till):
    path = delta(folder, "Change.\nNotes.\nVouchers.\n", section="Count")
    with pytest.raises(Refused, match="no hunk 3"):
        folder.vault.approve(path, hunks=(2,))
    with undone_afterwards(folder) as vault:
        vault.approve(path, hunks=(1,))
        assert vault.page(till).body == BODY.replace("Cards", "Vouchers")


def test_a_changed_target_needs_a_second_yes(folder, till):
    path = folder.vault.propose(Proposal(text="New.", target="till")).path
    folder.write(till, folder.read(till) + "More.\n")
    with pytest.raises(NeedsForce):
        folder.vault.approve(path)
    with undone_afterwards(folder) as vault:
        vault.approve(path, force=True)
        assert vault.page(till).body.endswith("More.\n\nNew.\n")


def test_the_files_own_hash_is_a_base_hash_too(folder, till):
    digest = hashlib.sha256(folder.read(till).encode()).hexdigest()
    assert not folder.vault.change(delta(folder, base_hash=digest)).outdated


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"target": "safe"}, "missing"),
        ({"target": "twin"}, "ambiguous"),
        ({"target": "../../till.md"}, "outside the vault"),
        ({"section": "Sweep"}, "no section 'Sweep'"),
        ({"change": "section"}, "names no section"),
        ({"change": "rewrite"}, "none of"),
        ({"set": "{Reviewed_By: Jo}"}, "decision of its own"),
        ({"set": "{verified: [{by: 'human:Jo'}]}"}, "decision of its own"),
        ({"set": "{status: accepted}"}, "decision of its own"),
    ],
)
def test_a_delta_that_cannot_apply_is_refused_but_can_be_rejected(folder, till, more, cause):
    folder.write("a/twin.md", "Oak.\n")
    folder.write("b/twin.md", "Ash.\n")
    path, before = delta(folder, **more), folder.read(till)
    with pytest.raises(Refused, match=cause):
        folder.vault.approve(path)
    folder.vault.reject(path)
    assert (folder.read(till), items(folder, "proposals")) == (before, [])


@pytest.mark.parametrize(("target", "place"), [(None, "inbox/"), ("till", "proposals/")])
def test_the_same_proposal_makes_one_file_even_after_rejection(folder, till, target, place):
    proposal = Proposal(text="Sweep the floor.", target=target, by="shop-agent")
    first = folder.vault.propose(proposal)
    assert first.path.startswith(place)
    folder.vault.reject(first.path)
    assert not folder.vault.propose(proposal).created
    assert items(folder) == []


def test_a_proposal_cannot_approve_itself(folder):
    with pytest.raises(Refused, match="only a person"):
        folder.vault.propose(Proposal(text="---\nreviewedBy: Jo\n---\nTrust me."))
    path = folder.vault.propose(Proposal(text="---\nstatus: accepted\n---\nTrust me.")).path
    assert (folder.vault.note(path).state, keys(folder, path)["status"]) == ("inbox", "proposed")


def test_seeing_a_fact_again_counts_each_run_once(folder):
    path = folder.note("a.md", confidence=0.5)
    again = Proposal(target=path, change="seen-again", run="run-2")
    folder.vault.approve(folder.vault.propose(again).path)
    assert not folder.vault.propose(again).created
    assert (folder.vault.note(path).confidence, keys(folder, path)["seen_in"]) == (0.55, ["run-2"])


def test_a_reported_contradiction_is_a_pair(folder, till):
    other = folder.write("safe.md", "Leave it open.\n")
    report = folder.vault.propose(Proposal(target=till, change="contradiction", other=other)).path
    assert items(folder) == [("contradiction", other, till)]
    folder.vault.dismiss(till, other)
    assert (keys(folder, report)["status"], items(folder)) == ("resolved", [])


@pytest.fixture
def skill(folder):
    return folder.note(".skilltree/skills/till/SKILL.md", BODY, name="till", version="1.2.3")


@pytest.mark.parametrize(
    ("bump", "version"), [("patch", "1.2.4"), ("minor", "1.3.0"), ("major", "2.0.0")]
)
def test_a_delta_makes_a_new_version(folder, skill, bump, version):
    path = delta(folder, reason="Clearer")
    with undone_afterwards(folder) as vault:
        vault.approve(path, version=bump)
        assert f"version: {version}\nparentVersion: 1.2.3\n" in folder.read(skill)
        history = [(v.version, v.changelog, v.current) for v in vault.skill_history(skill)]
        assert history == [("1.2.3", "", False), (version, "Clearer", True)]


def test_rollback_makes_the_old_text_the_next_version(folder, skill):
    folder.vault.approve(delta(folder))
    with pytest.raises(Refused, match="no version 9"):
        folder.vault.decide(Decision(Verb.ROLLBACK, (skill,), version="9"))
    with undone_afterwards(folder) as vault:
        vault.decide(Decision(Verb.ROLLBACK, (skill,), version="1.2.3"))
        assert (vault.page(skill).body, keys(folder, skill)["version"]) == (BODY, "1.2.5")


def test_a_fork_is_a_draft_and_merges_back_as_a_proposal(folder, skill):
    fork = Decision(Verb.FORK, (skill,), destination="night-till")
    with undone_afterwards(folder) as vault:
        vault.decide(fork)
        assert vault.note("night-till").state == "proposed"
        assert "a way to verify the result" in vault.missed_gates("night-till")
    folder.vault.decide(fork)
    path = folder.vault.note("night-till").path
    folder.write(path, folder.read(path) + "Set the alarm.\n")
    merge = folder.vault.propose_merge("night-till").path
    assert folder.vault.page(skill).body == BODY
    folder.vault.approve(merge)
    assert folder.vault.page(skill).body == BODY + "Set the alarm.\n"
