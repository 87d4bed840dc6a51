"""What `curator extract` does with a run's lessons."""

import json

import pytest
from msgspec.structs import replace

from curator import State
from curator.model.serving import Lesson

LESSON = Lesson("`vite` requires Node 18.2", "The run showed this.\n", "run-1", "web", ("vite",))


def outcomes(folder, *lessons):
    return [learned.outcome for learned in folder.vault.learn(lessons)]


def test_a_lesson_becomes_an_inbox_note_linked_to_its_cause(folder):
    fix = replace(LESSON, title="Upgrading fixes the build", caused_by=LESSON.title)
    cause, effect = folder.vault.learn([LESSON, fix])
    note = folder.vault.note(cause.path)
    assert (note.title, note.state, note.confidence) == (LESSON.title, State.INBOX, 0.3)
    assert (note.entities, note.domains, note.origins) == (("vite",), ("web",), ("run-1",))
    links = [(edge.relation, edge.path) for edge in folder.vault.links(effect.path)]
    assert links == [("caused-by", cause.path)]
    assert folder.vault.problems() == []
    assert folder.vault.log() == []


@pytest.mark.parametrize("decision", [None, "approve", "reject"])
def test_the_same_run_adds_nothing_whatever_was_decided(folder, decision):
    (learned,) = folder.vault.learn([LESSON])
    if decision:
        getattr(folder.vault, decision)(learned.path)
    before = folder.files()
    assert outcomes(folder, LESSON) == ["known"]
    assert folder.files() == before


def test_a_known_fact_reinforces_its_note_once_a_source(folder):
    folder.note("build.md", "# Building\n\nMind this. Vite requires node 18.2.\n", confidence=0.5)
    assert outcomes(folder, LESSON, LESSON) == ["seen-again", "known"]
    assert folder.vault.note("build.md").confidence == 0.5
    folder.vault.approve(*folder.vault.queue("proposals"))
    assert folder.vault.note("build.md").confidence == 0.55
    assert outcomes(folder, LESSON, replace(LESSON, run_id="run-2")) == ["known", "seen-again"]


@pytest.mark.parametrize(
    ("title", "domain"),
    [
        ("Vite requires Node 20", "web"),
        ("Vite requires Node 2.18", "web"),
        ("Vite does not require Node 18.2", "web"),
        ("Vite requires Node 18.2", "docs"),
    ],
)
def test_another_fact_is_not_taken_for_it(folder, title, domain):
    folder.note("build.md", f"# {title}\n", domain=domain)
    assert outcomes(folder, LESSON) == ["drafted"]


def test_the_command_redacts_counts_bad_lines_and_repeats_nothing(folder, tmp_path):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    turns = [
        ("python app.py", f"using {token}\nModuleNotFoundError: No module named 'yaml'", True),
        ("pip install pyyaml", "Successfully installed pyyaml-6.0.2", False),
        ("python app.py", "Listening on port 8000", False),
    ]
    lines = ["{broken"]
    for number, (command, output, failed) in enumerate(turns):
        use = {
            "type": "tool_use",
            "id": f"t{number}",
            "name": "Bash",
            "input": {"command": command},
        }
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output}
        for role, block in (("assistant", use), ("user", result | {"is_error": failed})):
            message = {"role": role, "content": [block]}
            lines.append(json.dumps({"type": role, "sessionId": "s-1", "message": message}))
    run = tmp_path / "run.jsonl"
    run.write_text("\n".join(lines))

    assert "+confidence: 0.3" in folder.run("extract", run, "--dry-run").stdout
    assert folder.files() == {}
    answer = folder.ask("extract", run, run)
    assert [note["outcome"] for note in answer["notes"]] == ["drafted", "known"]
    assert answer["skipped_lines"] == 2
    written = folder.read(answer["notes"][0]["path"])
    assert "pip install pyyaml" in written
    assert token not in written
