"""`curator check --hook`, with payloads in the shape of Claude Code's hooks reference."""

import io
import json

import pytest

from curator.agents.hook import BLOCK, FAILED, PASS, run_hook

REVIEWED = "---\nowner: Ana\nreviewed_by: Ana\nreviewed_hash: abc\n---\nAna opens the shop.\n"


def payload(folder, tool, path, **given):
    return json.dumps(
        {
            "session_id": "abc123",
            "cwd": str(folder.root),
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_input": {"file_path": str(folder.root / path), **given},
            "tool_use_id": "toolu_01",
        }
    )


@pytest.fixture
def hook(folder, monkeypatch):
    def run(text):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return run_hook(str(folder.root))

    return run


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ("tags: [a, b", "line 2: tags is not valid YAML"),
        ("status: a\nstatus: b", "repeated"),
        ("confidence: 7", "confidence"),
        ("type: fact\nfreshness_days: 9", "claim is missing"),
        ("reviewed_by: Ana", "reviewed_by"),
        ("Reviewed-Hash: abc", "reviewed_hash"),
        ("loadout: granted", "loadout"),
        ("type: a\nverified: {by: 'human:ana', at: 2027-01-01}", "entry in verified"),
    ],
)
def test_a_bad_write_is_blocked_with_the_reason(folder, hook, capsys, keys, reason):
    assert hook(payload(folder, "Write", "new/a.md", content=f"---\n{keys}\n---\nText\n")) == BLOCK
    assert reason in capsys.readouterr().err


@pytest.mark.parametrize(
    "content",
    [
        "No frontmatter.\n\nreviewed_by: Ana\n",
        "---\ntags: [a]\n---\n",
        "---\ntype: a\nverified: {by: 'process:ci', at: 2027-01-01}\n---\n",
        "",
    ],
)
def test_a_sound_write_passes(folder, hook, content):
    assert hook(payload(folder, "Write", "a.md", content=content)) == PASS


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "everywhere", "expected"),
    [
        ("opens", "closes", False, PASS),
        ("Ana", "Bo", False, PASS),
        ("Ana", "Bo", True, BLOCK),
        ("reviewed_hash: abc\n", "", False, BLOCK),
        ("abc\n---", "abc", False, BLOCK),
        ("absent", "reviewed: x", False, PASS),
    ],
)
def test_an_edit_is_judged_by_its_result(folder, hook, line_end, old, new, everywhere, expected):
    folder.write("a.md", REVIEWED.replace("\n", line_end))
    edit = {"old_string": old, "new_string": new, "replace_all": everywhere}
    assert hook(payload(folder, "Edit", "a.md", **edit)) == expected


@pytest.mark.parametrize("status", ["proposed", "rejected"])
def test_an_agent_cannot_make_a_note_live(folder, hook, status):
    folder.note("a.md", status=status)
    assert hook(payload(folder, "Edit", "a.md", old_string=status, new_string="accepted")) == BLOCK


def test_an_old_fault_bars_no_edit_and_a_repair_passes(folder, hook):
    folder.note("faulty.md", confidence=7)
    assert hook(payload(folder, "Edit", "faulty.md", old_string="Some", new_string="More")) == PASS
    folder.write("broken.md", REVIEWED.replace("abc\n---", "abc"))
    assert hook(payload(folder, "Write", "broken.md", content=REVIEWED)) == PASS
    forged = REVIEWED.replace("abc", "def")
    assert hook(payload(folder, "Write", "broken.md", content=forged)) == BLOCK


@pytest.mark.parametrize(
    "path",
    ["a.py", "../outside.md", "node_modules/a.md", "drafts/a.md", "s/notes.md", "MEMORY.md"],
)
def test_what_is_no_note_passes(folder, hook, path):
    folder.write(".curator/config.toml", "ignore = ['drafts/']\n")
    folder.note("s/SKILL.md")
    assert hook(payload(folder, "Write", path, content=REVIEWED)) == PASS


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"tool_name": "Write", "tool_input": {"file_path": "a.md"}}']
)
def test_a_bad_payload_is_reported_and_blocks_nothing(hook, capsys, text):
    assert hook(text) == FAILED
    assert "not a PreToolUse payload" in capsys.readouterr().err


def test_the_command_opens_no_index_and_loads_the_vault_only_for_a_note(
    folder, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    other, note = (
        folder.run("check", "--hook", stdin=payload(folder, "Write", path, content=REVIEWED))
        for path in ("a.py", "a.md")
    )
    assert (other.returncode, note.returncode) == (PASS, BLOCK)
    assert "curator.vault" not in other.stderr
    assert "curator.vault" in note.stderr
    assert not (tmp_path / "cache").exists()
    assert folder.files() == {}
