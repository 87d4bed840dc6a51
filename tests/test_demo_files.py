"""The sample vault as files, read without curator's own parser."""

import json
import re
from collections import Counter
from datetime import date
from difflib import SequenceMatcher
from pathlib import Path

import networkx as nx
import pytest
from ruamel.yaml import YAML, YAMLError

from curator import Vault
from curator.demo import write_demo
from curator.model.errors import Refused

TODAY = date(2030, 3, 1)
BROKEN_NOTE = "on-call"
BROKEN_LINK = "k-idempotency-key"


def files_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def split(text):
    if not text.startswith("---\n"):
        return "", text
    _, frontmatter, body = text.split("---\n", 2)
    return frontmatter, body


def keys_of(text):
    return YAML(typ="safe").load(split(text)[0]) or {}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    write_demo(folder, TODAY)
    return folder


@pytest.fixture(scope="module")
def notes(demo):
    """Each note's text, by the name that other notes call it."""
    paths = [path for path in demo.rglob("*.md") if path.name != "MEMORY.md"]
    texts = {
        path.parent.name if path.name == "SKILL.md" else path.stem: path.read_text("utf-8")
        for path in paths
    }
    assert len(texts) == len(paths)
    return texts


@pytest.fixture(scope="module")
def keys(notes):
    return {name: keys_of(text) for name, text in notes.items() if name != BROKEN_NOTE}


@pytest.fixture(scope="module")
def links(notes, keys):
    graph = nx.Graph()
    for name, text in notes.items():
        own = keys.get(name, {})
        targets = re.findall(r"\[\[([^]|]+)", text)
        targets += [Path(path).stem for path in re.findall(r"\]\((.+?\.md)\)", text)]
        targets += [own[key] for key in ("target", "supersedes") if key in own]
        for key in ("links", "evidence", "source-experiments", "related"):
            targets += [to["target"] if isinstance(to, dict) else to for to in own.get(key, [])]
        graph.add_edges_from((name, target) for target in targets)
    return graph


def test_the_same_day_gives_the_same_bytes(demo, tmp_path):
    write_demo(tmp_path / "new" / "folder", TODAY)
    assert files_of(tmp_path / "new" / "folder") == files_of(demo)


def test_dates_count_from_today(demo, keys):
    assert keys["weather-vouchers"]["decision_date"] == date(2030, 2, 22)
    assert keys["load-factor"]["stale_after"].startswith("2030-03-27")
    assert not [path for path, content in files_of(demo).items() if b"{{" in content]


def test_a_folder_with_files_is_refused_and_left_alone(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "mine.md").write_bytes(b"mine")
    with pytest.raises(Refused, match="not an empty folder"):
        write_demo(folder, TODAY)
    assert files_of(folder) == {Path("mine.md"): b"mine"}


@pytest.mark.parametrize("destination", ["file", "file/below"])
def test_a_file_in_the_way_is_refused(tmp_path, destination):
    (tmp_path / "file").touch()
    with pytest.raises(Refused):
        write_demo(tmp_path / destination, TODAY)


def test_one_note_has_broken_frontmatter(notes):
    with pytest.raises(YAMLError):
        keys_of(notes[BROKEN_NOTE])


def test_one_link_is_broken(notes, links):
    assert set(links) - set(notes) == {BROKEN_LINK}


def test_every_filed_note_is_in_one_graph(demo, notes, links):
    unfiled = {path.stem for path in (demo / "inbox").iterdir()}
    assert nx.node_connected_component(links, "gateway") >= set(notes) - unfiled


def test_one_entity_waits_to_be_consolidated(demo, keys):
    observations = (demo / "memory/knowledge/observations").iterdir()
    mentions = Counter(entity for path in observations for entity in keys[path.stem]["entities"])
    assert {entity for entity, count in mentions.items() if count >= 3} - set(keys) == {"scanner"}


def test_each_skill_matches_its_stored_version(demo, notes, keys):
    folders = list((demo / ".skilltree/skills").iterdir())
    assert folders
    for name in (folder.name for folder in folders):
        version = demo / ".skilltree/.versions" / name / f"{keys[name]['version']}.json"
        stored = json.loads(version.read_bytes())["skill"]
        assert stored["instructions"] == split(notes[name])[1].strip()


def test_the_release_delta_has_two_separate_hunks(notes):
    current = notes["deploy-to-production"].split("## Steps")[1].split("##")[0]
    proposed = split(notes["tighten-the-release-steps"])[1]
    matcher = SequenceMatcher(None, current.strip().splitlines(), proposed.strip().splitlines())
    assert len(list(matcher.get_grouped_opcodes(3))) == 2


def test_detection_finds_the_planted_duplicates_and_no_others(demo):
    duplicates = [item for item in Vault(demo).queue("conflicts") if item.kind == "duplicate"]
    assert sorted(item.notes[0].rpartition("/")[2] for item in duplicates) == [
        "k-amounts-in-cents.md",
        "k-webhooks-unordered.md",
    ]
