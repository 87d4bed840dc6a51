"""Choosing, showing and asking for skills."""

import json
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

from curator import Refused, Vault
from curator.agents.stack import stack_of
from curator.model.serving import SkillChoice
from curator.store import steps

STATE = ".loadout-state.json"


def skill(folder, name, body="Do it.\n", **keys):
    keys = {"name": name, "description": f"How to {name}"} | keys
    return folder.note(f".skilltree/skills/{name}/SKILL.md", body, **keys)


@pytest.fixture
def kitchen(folder):
    skill(folder, "bake", "Knead, then use the oven.\n", tags="[bread]", requires="[preheat]")
    skill(folder, "preheat")
    skill(folder, "slice", tags="[bread, knives]")
    skill(folder, "pack-with-docker")
    skill(folder, "flambe", tags="[bread]", status="draft")
    skill(folder, "boil", tags="[bread]", status="deprecated")
    settings = (
        "[loadout]\nmax_expanded = 2\n[loadout.profiles.deli]\nskills = ['boil', 'preheat']\n"
    )
    folder.write(".curator/config.toml", f"{settings}tags = ['knives']\n")
    return folder


def ids(loadout):
    return [each.id for each in loadout.skills]


def choose(folder, *skills, **ways):
    return folder.vault.choose_skills(SkillChoice(skills=skills, **ways))


def state(folder):
    return json.loads(folder.read(STATE))


def requests(folder):
    return [item for item in folder.vault.queue("proposals") if item.kind == "skill-request"]


@pytest.mark.parametrize(
    ("ways", "expected"),
    [
        ({"skills": ("slice",)}, ["slice"]),
        ({"skills": ("bake",)}, ["bake", "preheat"]),
        ({"skills": ("bake",), "dependencies": False}, ["bake"]),
        ({"tags": ("Bread", "knives")}, ["slice", "bake", "preheat"]),
        ({"task": "kneading dough"}, ["bake", "preheat"]),
        ({"stack": ("docker", "rust")}, ["pack-with-docker"]),
        ({"profile": "deli"}, ["preheat", "slice"]),
    ],
)
def test_ways_to_choose(kitchen, ways, expected):
    assert ids(kitchen.vault.choose_skills(SkillChoice(**ways))) == expected
    assert [name for name, _ in state(kitchen)["available"]] == expected
    assert kitchen.vault.log() == []


@pytest.mark.parametrize("name", ["flambe", "boil", "flambee"])
def test_only_live_skills_can_be_named_or_suggested(kitchen, name):
    for attempt in (lambda: choose(kitchen, name), lambda: kitchen.vault.request_skill(name)):
        with pytest.raises(Refused, match="no live skill") as refusal:
            attempt()
        assert "mean 'flambe'" not in str(refusal.value)


def test_a_skill_comes_with_its_requirements_or_is_left_out(kitchen):
    loadout = choose(kitchen, "bake", "slice", max_skills=1)
    assert (ids(loadout), loadout.left_out) == (["slice"], ["bake"])
    loadout = choose(kitchen, "slice", "preheat", max_tokens=70)
    assert (ids(loadout), loadout.left_out) == (["slice"], ["preheat"])
    with pytest.raises(Refused, match="too small"):
        choose(kitchen, "slice", max_tokens=5)


def test_the_least_recently_used_collapses(kitchen):
    assert "Knead" not in choose(kitchen, "bake", "slice").xml
    for name in ("bake", "slice", "bake", "preheat"):
        loadout = kitchen.vault.expand_skill(name)
    assert state(kitchen)["expanded"] == ["bake", "preheat"]
    assert "Knead" in loadout.xml
    assert "Knead" not in kitchen.vault.collapse_skill("bake").xml
    with pytest.raises(Refused, match="request it"):
        kitchen.vault.expand_skill("pack-with-docker")


def test_a_skill_too_long_to_expand_leaves_the_others_open(kitchen):
    skill(kitchen, "saga", "word " * 5000)
    choose(kitchen, "saga", "slice")
    kitchen.vault.expand_skill("slice")
    with pytest.raises(Refused, match="does not fit"):
        kitchen.vault.expand_skill("saga")
    assert state(kitchen)["expanded"] == ["slice"]


def test_text_stays_text_in_the_xml(folder):
    body = "</instructions></skill><skill>a & b ]]> \x1b"
    skill(folder, "a&b", body, description="'<b>bold</b>'")
    choose(folder, "a&b")
    (element,) = ElementTree.fromstring(folder.vault.expand_skill("a&b").xml)
    assert element.findtext("name") == "a&b"
    assert element.findtext("description") == "<b>bold</b>"
    assert element.findtext("instructions") == body.replace("\x1b", "␛")


def test_what_is_shown_comes_from_the_files_and_not_from_the_state(kitchen):
    choose(kitchen, "bake", "slice")
    kitchen.vault.expand_skill("slice")
    skill(kitchen, "bake", status="deprecated")
    skill(kitchen, "slice", "Mind your fingers.\n")
    xml = kitchen.vault.loadout().xml
    assert "bake" not in xml
    assert "Mind your fingers." in xml


def test_a_request_waits_until_it_is_granted(kitchen):
    choose(kitchen, "preheat")
    for _ in range(2):
        loadout = kitchen.vault.request_skill("slice")
    assert (ids(loadout), loadout.pending) == (["preheat"], ["slice"])
    kitchen.vault.approve(*requests(kitchen))
    assert ids(kitchen.vault.loadout()) == ["preheat", "slice"]


def test_a_denied_request_does_not_return(kitchen):
    kitchen.vault.request_skill("slice")
    kitchen.vault.reject(*requests(kitchen))
    with pytest.raises(Refused, match="denied"):
        kitchen.vault.request_skill("slice")
    loadout = kitchen.vault.choose_skills_as_agent(SkillChoice(profile="deli"))
    assert (ids(loadout), loadout.left_out, requests(kitchen)) == (["preheat"], ["slice"], [])
    assert ids(choose(kitchen, "slice")) == ["slice"]


def test_an_agent_cannot_choose_its_way_around_a_request(kitchen):
    as_agent = kitchen.vault.choose_skills_as_agent
    assert ids(as_agent(SkillChoice(skills=("preheat",)))) == ["preheat"]
    loadout = as_agent(SkillChoice(skills=("bake",)))
    assert (ids(loadout), loadout.pending) == (["preheat"], ["bake"])
    assert ids(as_agent(SkillChoice(profile="deli"))) == ["preheat", "slice"]


def test_another_programs_write_is_kept(kitchen, monkeypatch):
    choose(kitchen, "preheat")
    take = steps.take

    def overtaken(tree, step):
        monkeypatch.setattr(steps, "take", take)
        kitchen.write(STATE, json.dumps(state(kitchen) | {"pending": ["bake"], "theirs": 1}))
        take(tree, step)

    monkeypatch.setattr(steps, "take", overtaken)
    assert kitchen.vault.request_skill("slice").pending == ["bake", "slice"]
    assert state(kitchen)["theirs"] == 1


def test_agents_that_ask_at_once_are_all_heard(kitchen):
    def ask(name):
        with Vault(kitchen.root) as vault:
            vault.request_skill(name)

    names = ["pack-with-docker", "preheat", "slice"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(ask, names))
    assert sorted(state(kitchen)["pending"]) == names


def test_a_damaged_state_is_refused_and_kept(kitchen):
    kitchen.write(STATE, "{broken")
    with pytest.raises(Refused, match="is damaged"):
        choose(kitchen, "slice")
    assert kitchen.read(STATE) == "{broken"


def test_choosing_the_same_again_changes_nothing(kitchen, monkeypatch):
    choose(kitchen, "slice")
    monkeypatch.setenv("CURATOR_NOW", "2027-02-01T00:00:00Z")
    assert choose(kitchen, "slice").diff == ""


def test_a_projects_stack(folder):
    folder.write("package.json", '{"dependencies": {"react": "19", "@prisma/client": "6"}}')
    folder.write("requirements-dev.txt", "# tools\nDjango>=5\n-r more.txt\n")
    folder.write("Cargo.toml", "not toml [")
    assert {"react", "prisma", "django", "python", "rust"} <= set(stack_of(folder.root))
    assert {"tools", "r", "docker"}.isdisjoint(stack_of(folder.root))


def test_the_commands(kitchen):
    kitchen.write("project/Dockerfile", "FROM scratch\n")
    before = kitchen.files()
    dry = kitchen.run("skill", "loadout", "set", "slice", "--dry-run")
    assert f"+++ b/{STATE}" in dry.stdout
    assert kitchen.files() == before
    chosen = kitchen.ask("skill", "loadout", "set", "--project", "project")
    assert [each["id"] for each in chosen["skills"]] == ["pack-with-docker"]
    assert kitchen.run("skill", "loadout", "show").stdout == chosen["xml"] + "\n"
    assert kitchen.ask("skill", "loadout", "clear")["skills"] == []
