"""Decisions take effect in the tools that feed agents, and undo reverses them there."""

import json

import pytest

from curator.model.decision import Proposal

pytestmark = pytest.mark.interop

SHELF = "memory/knowledge/observations"
OLD, NEW, RAW = f"{SHELF}/k-old.md", f"{SHELF}/k-new.md", "memory/inbox/k-raw.md"


@pytest.mark.parametrize(
    ("decide", "served"),
    [
        (lambda vault: vault.supersede("k-old", by="k-new"), [RAW, NEW]),
        (lambda vault: vault.archive("k-old"), [RAW, NEW]),
        (lambda vault: vault.invalidate("k-old"), [RAW, NEW]),
        (lambda vault: vault.reject("k-raw"), [NEW, OLD]),
        (lambda vault: vault.approve("k-draft"), [RAW, f"{SHELF}/k-draft.md", NEW, OLD]),
    ],
    ids=["supersede", "archive", "invalidate", "reject", "approve"],
)
def test_minimem(folder, reader, decide, served):
    for path in (OLD, NEW, RAW, "inbox/k-draft.md"):
        name = path.rpartition("/")[2].removesuffix(".md")
        folder.note(path, f"The kiln, says {name}.\n", id=name, type="observation", confidence=0.8)
    assert reader("memories", folder.root, "kiln") == [RAW, NEW, OLD]
    decide(folder.vault)
    assert reader("memories", folder.root, "kiln") == served
    folder.vault.undo()
    assert reader("memories", folder.root, "kiln") == [RAW, NEW, OLD]


@pytest.fixture
def skills(folder):
    for name, status in (("old", "active"), ("new", "active"), ("raw", "draft # untried")):
        folder.note(
            f".skilltree/skills/{name}/SKILL.md",
            f"Load the kiln, says {name}.\n",
            name=name,
            description="Firing a kiln",
            version="1.0.0",
            status=status,
        )
    return folder


@pytest.mark.parametrize(
    ("decide", "active", "found"),
    [
        (lambda vault: vault.supersede("old", by="new"), ["new"], ["new", "raw"]),
        (lambda vault: vault.archive("old"), ["new"], ["new", "raw"]),
        (lambda vault: vault.reject("raw"), ["new", "old"], ["new", "old"]),
        (lambda vault: vault.approve("raw"), ["new", "old", "raw"], ["new", "old", "raw"]),
    ],
    ids=["supersede", "archive", "reject", "approve"],
)
def test_skill_tree(skills, reader, decide, active, found):
    before = reader("skills", skills.root, "kiln")
    assert before == {"active": ["new", "old"], "found": ["new", "old", "raw"]}
    decide(skills.vault)
    assert reader("skills", skills.root, "kiln") == {"active": active, "found": found}
    skills.vault.undo()
    assert reader("skills", skills.root, "kiln") == before


def test_skill_tree_reads_a_bumped_version_and_its_history(skills, reader):
    before = reader("versions", skills.root, "old")["current"]["instructions"]
    proposal = skills.vault.propose(Proposal(text="Vent it — slowly.", target="old"))
    skills.vault.approve(proposal.path, version="minor")
    after = reader("versions", skills.root, "old")
    assert (after["current"]["version"], after["current"]["parentVersion"]) == ("1.1.0", "1.0.0")
    assert {kept["version"]: kept["skill"]["instructions"] for kept in after["history"]} == {
        "1.0.0": before,
        "1.1.0": f"{before}\n\nVent it — slowly.",
    }
    skills.vault.undo()
    assert reader("versions", skills.root, "old")["current"]["version"] == "1.0.0"


def test_skill_tree_agrees_with_the_demos_hashes(demo, reader):
    name = "rotate-ticket-key"
    file = demo.root / f".skilltree/.versions/{name}/1.0.0.json"
    kept = json.loads(file.read_bytes())
    file.unlink()
    reader("resave", demo.root, name)
    assert json.loads(file.read_bytes())["contentHash"] == kept["contentHash"]
