import pytest
from click.testing import CliRunner

from curator.cli.main import curator


def graph(folder, *arguments):
    return CliRunner().invoke(curator, ["graph", "--vault", str(folder.root), *arguments])


def test_json_has_nodes_and_edges(folder, draw):
    draw("a led-to b", "b led-to c", "c led-to d", "a uses d")
    found = folder.ask("graph", "a", "--depth", "2", "--layer", "causal")
    assert [node["path"] for node in found["nodes"]] == ["a.md", "b.md", "c.md"]
    assert [(e["from"], e["to"], e["relation"], e["layer"]) for e in found["edges"]] == [
        ("a.md", "b.md", "led-to", "causal"),
        ("b.md", "c.md", "led-to", "causal"),
    ]


@pytest.mark.parametrize(
    ("arguments", "paths"),
    [
        ("b", "b a c"),
        ("a --to c", "a b c"),
        ("b --causes", "b a"),
        ("a --effects", "a b"),
        ("d --lineage", "e d"),
        ("b --impact", "b c"),
        ("--hubs --limit 1", "b"),
        ("--bridges", "b"),
        ("--orphans", "f"),
        ("--communities", "b a c d e"),
        ("--cycles", ""),
        ("--filter path:f", "f"),
        ("", "a b c d e f"),
    ],
)
def test_each_question_lists_its_notes(folder, draw, arguments, paths):
    draw("a led-to b", "c depends-on b", "d supersedes e", "f")
    done = graph(folder, *arguments.split())
    assert done.exit_code == 0
    assert [word[:-3] for word in done.stdout.split() if word.endswith(".md")] == paths.split()


def test_text_tells_a_missing_note_from_an_ambiguous_one(folder):
    folder.note("a.md", "[[till]] [[gone]]\n")
    folder.note("east/till.md")
    folder.note("west/till.md")
    assert graph(folder, "a").stdout.splitlines()[2:] == [
        "a  links-to -->  gone (missing)",
        "a  links-to -->  till (ambiguous: east/till.md, west/till.md)",
    ]


@pytest.mark.parametrize("arguments", ["--causes", "a --hubs", "a --causes --to b", "a --layer x"])
def test_wrong_usage(folder, arguments):
    assert graph(folder, *arguments.split()).exit_code == 2


def test_no_path_is_a_refusal(folder, draw):
    draw("a", "b")
    done = folder.run("graph", "a", "--to", "b")
    assert (done.returncode, done.stdout) == (1, "")
    assert "no path" in done.stderr
