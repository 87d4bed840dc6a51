import json

import pytest

from tests.undoing import item_of, items, keys, undone_afterwards

LOADOUT = ".loadout-state.json"


def skill(folder, name, **more):
    return folder.note(f".skilltree/skills/{name}/SKILL.md", name=name, **more)


def loadout(folder):
    return json.loads(folder.read(LOADOUT))


@pytest.mark.parametrize("status", ['"draft"', "Draft", "draft # until tried"])
def test_approve_writes_the_only_line_that_skill_tree_accepts(folder, status):
    path = skill(folder, "glaze", status=status)
    folder.write(".skilltree/.cache/index.db", "old")
    folder.vault.approve("glaze")
    assert "\nstatus: active\ndate: 2027-01-02\n" in folder.read(path)
    assert ("# until tried" in folder.read(path)) == ("#" in status)
    assert not (folder.root / ".skilltree/.cache").exists()


def test_a_retired_skill_takes_its_files_along_and_leaves_the_loadout(folder):
    skill(folder, "glaze")
    folder.note(".skilltree/skills/glaze/reference.md", status="draft")
    state = {"available": [["glaze", {}]], "expanded": ["glaze"], "pending": []}
    folder.write(LOADOUT, json.dumps(state))
    assert items(folder) == []
    with undone_afterwards(folder) as vault:
        vault.archive("glaze")
        assert (folder.root / "archive/.skilltree/skills/glaze/reference.md").exists()
        assert keys(folder, "glaze")["status"] == "deprecated"
        assert loadout(folder)["available"] == loadout(folder)["expanded"] == []


@pytest.mark.parametrize(("verb", "answer"), [("approve", "granted"), ("reject", "denied")])
def test_a_request_changes_the_loadout_and_never_retires(folder, verb, answer):
    skill(folder, "glaze")
    folder.write(LOADOUT, json.dumps({"pending": ["glaze"]}))
    with undone_afterwards(folder) as vault:
        getattr(vault, verb)(item_of(folder, "skill-request"))
        assert (keys(folder, "glaze")["loadout"], vault.note("glaze").state) == (answer, "live")
        assert ("glaze" in dict(loadout(folder)["available"])) == (answer == "granted")
        assert items(folder) == []


def test_a_skill_that_a_person_keeps_gets_the_one_status_that_skill_tree_reads(folder):
    path = folder.note("playbooks/glaze/SKILL.md", name="glaze", status='"Active"')
    folder.vault.verify(path)
    assert "\nstatus: active\n" in folder.read(path)
