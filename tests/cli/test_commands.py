"""The command line's contract: names, JSON fields, exit codes, and where messages go."""

import io
import json
import sys
from typing import NamedTuple

import pytest

from curator.cli import main


class Done(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(folder, monkeypatch, capsys):
    """The real entry point, in this process."""
    monkeypatch.chdir(folder.root)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["curator", *arguments])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return Done(1, out, err + code) if isinstance(code, str) else Done(code, out, err)

    return run


@pytest.fixture
def ask(run):
    def ask(*arguments, **options):
        done = run(*arguments, "--json", **options)
        assert done.code == 0, done.err
        return json.loads(done.out)

    return ask


@pytest.fixture(autouse=True)
def _notes(folder):
    folder.note("oak.md", "Oak is hard. [[Ash]] [[Yew]]\n", id="w-1", title="On oak", tags="[wood]")
    folder.note("ash.md", "Ash bends.\n", contradicts="w-1", proposed_by="scout")
    folder.note("elm.md", "Elm is rare.\n", status="draft")
    folder.note("fir.md", "Fir is soft.\n", status="archived")


def test_looking_gives_the_promised_fields_and_writes_nothing(folder, ask):
    before = folder.files()
    note = ask("show", "On oak")
    assert note == ask("show", "w-1") == ask("show", "oak.md")
    assert {key: note[key] for key in ("path", "id", "format", "state", "stale", "tags")} == {
        "path": "oak.md",
        "id": "w-1",
        "format": "plain",
        "state": "live",
        "stale": False,
        "tags": ["wood"],
    }
    assert (note["confidence"], note["effective_confidence"], note["problems"]) == (None, None, [])
    assert [(link["target"], link["path"]) for link in note["links"]] == [
        ("Ash", "ash.md"),
        ("Yew", None),
    ]
    [item] = ask("queue", "proposals")
    assert (item["queue"], item["kind"], item["notes"]) == ("proposals", "note", ["elm.md"])
    assert ask("search", "rare")[0].keys() >= {"path", "title", "state", "score"}
    assert (ask("index")["notes"], ask("log"), ask("check")) == (4, [], [])
    assert folder.files() == before
    assert not (folder.root / ".curator").exists()


@pytest.mark.parametrize(
    "command",
    [
        "approve elm",
        "reject elm --reason Wrong",
        "archive oak ash",
        "restore fir",
        "verify oak",
        "snooze elm --days 3",
        "supersede oak --by ash",
        "invalidate oak --by ash",
        "merge oak --into ash",
        "coexist oak ash",
        "dismiss oak ash",
        "retract scout",
        "set oak confidence=0.7",
    ],
)
def test_dry_run_then_decide_undo_and_redo(folder, run, ask, command):
    before = folder.files()
    assert "\n+++ b/" in run(*command.split(), "--dry-run").out
    assert folder.files() == before
    entry = ask(*command.split())
    after = folder.files()
    assert after != before
    assert [logged["id"] for logged in ask("log")] == [entry["id"]]
    ask("undo")
    assert folder.files() == before
    ask("redo")
    assert folder.files() == after


def test_an_items_id_is_a_ref(ask):
    [item] = ask("queue", "conflicts")
    ask("supersede", item["id"], "--by", "oak")
    assert ask("show", "ash")["state"] == "superseded"


@pytest.mark.parametrize(
    ("command", "code", "message"),
    [
        ("show yew", 1, "no note"),
        ("approve elm yew", 1, "no note"),
        ("archive twin", 1, "a/twin.md, b/twin.md"),
        ("supersede oak --by oak", 1, "its own successor"),
        ("undo", 1, "undo"),
        ("skill history oak", 1, "no skill"),
        ("queue --vault nowhere", 1, "does not exist"),
        ("check nowhere.md", 1, "not a file or folder"),
        ("supersede oak", 2, "--by"),
        ("queue everything", 2, "inbox"),
        ("approve elm --hunks x", 2, "hunk numbers"),
        ("snooze elm --days 3 --until 2027-03-01", 2, "not both"),
        ("propose - --section A", 2, "--target"),
    ],
)
def test_refusals_and_wrong_usage(folder, run, command, code, message):
    folder.write("a/twin.md", "One.\n")
    folder.write("b/twin.md", "Two.\n")
    before = folder.files()
    done = run(*command.split())
    assert (done.code, done.out, folder.files()) == (code, "", before)
    assert message in done.err


def test_the_vault_is_found_from_anywhere(folder, ask, monkeypatch, tmp_path):
    ask("approve", "elm")
    (folder.root / "below").mkdir()
    monkeypatch.chdir(folder.root / "below")
    assert ask("show", "elm")["state"] == "live"
    monkeypatch.chdir(tmp_path)
    assert ask("show", "elm", "--vault", "vault")["path"] == "elm.md"
    monkeypatch.setenv("CURATOR_VAULT", str(folder.root))
    assert ask("show", "elm")["path"] == "elm.md"


def test_check_and_fix(folder, run, ask):
    folder.note("docs/a.md", title="A: one")
    folder.note("docs/b.md", title="B: two", confidence=7)
    before = folder.files()
    assert run("check", "oak.md") == (0, "", "")
    done = run("check", "docs")
    places = [line.partition(": ")[0] for line in done.out.splitlines()]
    assert (done.code, places) == (1, ["docs/a.md:2", "docs/b.md:2", "docs/b.md:3"])
    assert '+title: "A: one"' in run("check", "--fix", "--dry-run").out
    done = run("check", "--fix")
    assert (done.code, done.out.partition(": ")[0]) == (1, "docs/b.md:3")
    ask("undo")
    assert folder.files() == before


def test_propose_and_a_skills_versions(folder, run, ask):
    folder.note("playbooks/saw/SKILL.md", "## Steps\n\nCut.\n", name="saw", version="1.0.0")
    made = ask("propose", "-", "--target", "saw", "--section", "Steps", stdin=b"Measure.\n")
    ask("approve", made["path"], "--bump", "minor")
    assert [version["version"] for version in ask("skill", "history", "saw")] == ["1.0.0", "1.1.0"]
    assert "-Cut.\n+Measure.\n" in run("skill", "diff", "saw").out
    ask("skill", "rollback", "saw", "1.0.0")
    assert ask("show", "saw")["body"] == "## Steps\n\nCut.\n"


def test_a_note_cannot_send_escapes_to_the_terminal(folder, run):
    folder.write("red.md", "Plain \x1b[31mred\n")
    assert "␛[31m" in run("show", "red").out


def test_the_installed_command(folder):
    assert folder.ask("show", "elm")["state"] == "proposed"
    refused = folder.run("show", "yew")
    assert (refused.returncode, refused.stdout) == (1, "")
