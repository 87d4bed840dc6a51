import subprocess

import pytest

from curator.model.decision import Decision, Verb

ENTITY = "knowledge/entities/till.md"
FACTS = {
    "k-float": "# The float is counted daily\n\nCount coins before opening.\n",
    "k-paper": "# Receipts use thermal paper\n\n## Supplier\n\nRolls come from Hansen.\n",
    "k-scale": "Produce is weighed on a linked scale.\n",
}


def observe(folder, name, body, **keys):
    keys = {"entities": "[Till]", "domain": "[shop]", "confidence": 0.7} | keys
    return folder.note(
        f"knowledge/observations/{name}.md", body, id=name, type="observation", **keys
    )


def experiment(folder, number, **keys):
    keys = {"date": "2026-12-01", "project": "farm", "tags": "[soil]"} | keys
    folder.note(f"projects/farm/experiments/EXP-{number}.md", "", id=f"EXP-{number}", **keys)


def plan(folder):
    return folder.vault.plan(Decision(Verb.TIDY))


def tidy(folder):
    """Tidy, and check what every tidy promises."""
    vault, before = folder.vault, folder.files()
    items = {item.id for item in vault.queue(everything=True)}
    entry = vault.apply(plan(folder))
    assert plan(folder).steps == ()
    assert {item.id for item in vault.queue(everything=True)} <= items
    vault.undo()
    assert folder.files() == before
    vault.redo()
    return entry.plan


@pytest.fixture
def bank(folder):
    for name, body in FACTS.items():
        observe(folder, name, body)
    return folder


def test_the_sample_vault(demo):
    states = demo.vault.stats().states
    assert (
        tidy(demo).summary == "Tidied: 1 stale tag, 4 entity notes, 2 domain notes, 3 index files"
    )
    assert demo.vault.stats().states == states | {"live": states["live"] + 1}


def test_nothing_to_do(folder):
    folder.note("a.md", confidence=0.1)
    observe(folder, "k-a", "One.\n")
    observe(folder, "k-b", "Two.\n")
    observe(folder, "k-c", "Three.\n", tags="[needs-review]")
    assert plan(folder).steps == ()


def test_a_decayed_note_gets_a_tag_and_nothing_else(folder):
    path = observe(folder, "k-a", "Old.\n", confidence=0.3, updated="2024-01-01", tags="[x]")
    observe(folder, "k-b", "Older.\n", confidence=0.9, updated="2024-01-01")
    before = folder.read(path)
    assert tidy(folder).paths == [path]
    assert folder.read(path) == before.replace("[x]", "[x, stale]")


def test_three_observations_make_an_entity_note(bank):
    tidy(bank)
    page = bank.vault.page(ENTITY)
    assert (page.note.id, page.note.type, page.note.state) == ("till", "entity", "live")
    assert page.fields["links"] == [{"target": name, "relation": "generalizes"} for name in FACTS]
    assert page.body == (
        "\n# Till\n\n"
        "## k-float\n\n### The float is counted daily\n\nCount coins before opening.\n\n"
        "## k-paper\n\n### Receipts use thermal paper\n\n#### Supplier\n\n"
        "Rolls come from Hansen.\n\n"
        "## k-scale\n\nProduce is weighed on a linked scale.\n"
    )


@pytest.mark.parametrize("retired", FACTS)
def test_retiring_an_observation_takes_its_copies_along(bank, retired):
    summary = bank.note("knowledge/domains/shop.md", "# Shop\n", id="shop", type="domain-summary")
    tidy(bank)
    assert "## k-float\n\n- The float is counted daily\n" in bank.read(summary)
    bank.vault.archive(retired)
    for page in map(bank.vault.page, (ENTITY, summary)):
        assert page.note.state == "live"
        assert [name for name in FACTS if name in page.body] == [n for n in FACTS if n != retired]
    assert bank.vault.queue() == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_unchanged_copies_are_rewritten(bank, newline):
    own = "# Till\n\nMine.\n\n## k-scale\n\nIn my own words."
    bank.write(ENTITY, f"---\nid: till\ntype: entity\n---\n{own}".replace("\n", newline))
    bank.vault.verify("till")
    tidy(bank)
    assert bank.vault.note("till").state == "live"
    bank.write(ENTITY, bank.read(ENTITY).replace("Hansen.", "Hansen, says Ada."))
    bank.vault.approve("till")
    for name, body in FACTS.items():
        observe(bank, name, body.replace("coins", "notes").replace("Hansen", "Berg"))
    tidy(bank)
    assert bank.vault.page(ENTITY).body == (
        f"{own}\n\n## k-float\n\n### The float is counted daily\n\nCount notes before opening.\n\n"
        "## k-paper\n\n### Receipts use thermal paper\n\n#### Supplier\n\n"
        "Rolls come from Hansen, says Ada.\n"
    ).replace("\n", newline)


def test_the_copy_of_a_challenged_observation_goes(bank):
    tidy(bank)
    observe(bank, "k-paper", FACTS["k-paper"], tags="[needs-review]")
    tidy(bank)
    body = bank.vault.page(ENTITY).body
    assert [name for name in FACTS if name in body] == ["k-float", "k-scale"]


@pytest.mark.parametrize(
    "body",
    [
        "# Drawer\n\n```sh\nopen --drawer\n",
        "",
        "# Drawer\n\n<!-- proposed-update:BEGIN x -->\nSee x.\n<!-- proposed-update:END -->\n",
        "# Drawer\r\n\r\nIt sticks.\r\n",
        "Long. " * 2000,
    ],
    ids=["open fence", "empty", "banner", "crlf", "long"],
)
def test_an_awkward_observation_stays_within_its_section(bank, body):
    observe(bank, "k-drawer", body)
    tidy(bank)
    bank.vault.archive("k-drawer")
    page = bank.vault.page(ENTITY)
    assert page.note.state == "live"
    assert page.body.startswith("\n# Till\n\n## k-float\n")


def test_a_note_that_cannot_be_edited_is_left_with_a_notice(bank):
    bank.note(ENTITY, "```\nopen\n", id="till", type="entity")
    found = plan(bank)
    assert found.steps == ()
    assert "code block that is not closed" in found.notices[0]


def test_a_new_entity_note_takes_no_other_notes_name(bank):
    bank.write("docs/till.md", "# Till\n")
    bank.write("docs/opening.md", "Unlock the [[till]].\n")
    assert tidy(bank).paths == ["knowledge/entities/entity-till.md"]
    assert bank.vault.links("opening")[0].path == "docs/till.md"


def test_an_archived_entity_note_is_not_made_again(bank):
    tidy(bank)
    bank.vault.archive("till")
    assert plan(bank).steps == ()


def test_git_ignored_text_is_not_copied_into_a_note_that_git_sees(bank):
    subprocess.run(["git", "init", "-q"], cwd=bank.root, check=True)
    observe(bank, "k-safe", "The safe opens with 4711.\n")
    bank.write(".gitignore", "k-safe.md\n")
    tidy(bank)
    assert "k-safe" not in bank.read(ENTITY)


INDEX = "projects/farm/experiments/index.md"


def test_an_atomic_index(folder):
    experiment(folder, 1, summary="Noon is best", status="superseded:EXP-10")
    experiment(folder, 2, summary="Blue light", status="invalidated:EXP-10")
    experiment(folder, 3, summary="Waiting", status="proposed")
    experiment(folder, 9, summary="Clay | sand")
    experiment(folder, 10, summary="Dawn is best")
    tidy(folder)
    lines = [line for line in folder.read(INDEX).splitlines() if line.startswith(("##", "| EXP"))]
    assert lines == [
        "## Active (2)",
        r"| EXP-9 | 2026-12-01 | Clay \| sand | soil | active |",
        "| EXP-10 | 2026-12-01 | Dawn is best | soil | active |",
        "## Superseded / Deprecated (1)",
        "| EXP-1 | 2026-12-01 | Noon is best | soil | superseded by EXP-10 |",
        "## Invalidated (1)",
        "| EXP-2 | 2026-12-01 | Blue light | soil | invalidated by EXP-10 |",
    ]


def test_an_index_keeps_what_a_person_wrote(folder):
    experiment(folder, 1, summary="Noon is best")
    tidy(folder)
    folder.write(INDEX, folder.read(INDEX) + "\nAsk Ada.\n")
    experiment(folder, 2, summary="Mulch helps")
    tidy(folder)
    assert "Mulch" in folder.read(INDEX)
    assert folder.read(INDEX).endswith("\nAsk Ada.\n")

    folder.write(INDEX, folder.read(INDEX).replace("Mulch", "Straw"))
    assert plan(folder).steps == ()
    assert "edited by hand" in plan(folder).notices[0]


def test_another_tools_index_is_left_alone(folder):
    experiment(folder, 1, summary="Noon is best")
    folder.write(INDEX, "# Experiments Index\n")
    assert (plan(folder).steps, plan(folder).notices) == ((), ())


def test_an_index_marks_stale_knowledge(folder):
    keys = {"date": "2026-12-01", "project": "farm", "tags": "[pots]", "summary": "Clay dries"}
    folder.note("projects/farm/knowledge/K-1.md", id="K-1", status="stale", **keys)
    tidy(folder)
    assert "| Clay dries | pots | stale |" in folder.read("projects/farm/knowledge/index.md")
