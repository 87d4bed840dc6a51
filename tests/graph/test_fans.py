import pytest

from curator.model.relations import LAYERS


def summary(vault, path, layers=LAYERS):
    """Each fan as its direction, its relation and the far ends of its spokes."""
    found = []
    for fan in vault.fans(path, layers):
        spokes = vault.spokes(path, fan, 0, 100)
        assert len(spokes) == fan.total
        ends = [s.node.name if s.node else f"?{s.edge.target}" for s in spokes]
        found.append(("in" if fan.incoming else "out", fan.relation, ends))
    return found


def test_the_most_meaningful_relations_come_first(draw):
    vault = draw("a related-to b", "a uses c", "d led-to a", "a depends-on e", "f contradicts a")
    assert summary(vault, "a.md") == [
        ("in", "contradicts", ["f"]),
        ("out", "depends-on", ["e"]),
        ("in", "led-to", ["d"]),
        ("out", "uses", ["c"]),
        ("out", "related-to", ["b"]),
    ]
    assert summary(vault, "a.md", ["causal"]) == [("in", "led-to", ["d"])]
    assert summary(vault, "a.md", []) == []


def test_a_link_can_name_its_own_layer(folder):
    folder.note("a.md", links="[{target: b, relation: uses, layer: causal}]")
    folder.note("b.md", id="b")
    assert summary(folder.vault, "b.md", ["causal"]) == [("in", "uses", ["a"])]
    assert summary(folder.vault, "b.md", ["entity"]) == []


def test_ghosts_self_links_and_two_spellings_of_one_link(folder):
    folder.note("a.md", "[[a]] [[b]] [again](b.md) [[nowhere]] [[Nowhere]]\n", distinct_from="b")
    folder.note("b.md")
    assert summary(folder.vault, "a.md") == [
        ("in", "links-to", ["a"]),
        ("out", "links-to", ["a", "b", "?Nowhere"]),
    ]


def test_a_relationship_note_joins_the_two_that_it_names(folder):
    folder.note("ada.md")
    folder.note("acme.md")
    keys = {"source_entity": "ada", "target_entity": "acme", "relationship_kind": "works-at"}
    folder.note("job.md", type="relationship", **keys)
    assert summary(folder.vault, "ada.md") == [
        ("out", "works-at", ["acme"]),
        ("in", "joins-from", ["job"]),
    ]
    assert summary(folder.vault, "acme.md")[0] == ("in", "works-at", ["ada"])
    assert [edge.relation for edge in folder.vault.route("ada", "acme").edges] == ["works-at"]

    folder.vault.archive("job")
    assert summary(folder.vault, "ada.md") == [("in", "joins-from", ["job"])]


def test_inferred_fans_come_last_and_an_agent_is_no_run(folder):
    folder.note("a.md", "[[c]]\n", entities="[Till]", source="{agentId: bot, trajectories: [r1]}")
    folder.note("b.md", entities="[till]", source="{agentId: bot}")
    folder.note("c.md", entities="[till]", source="{trajectories: [r1]}")
    folder.note("till.md", id="till", type="entity")
    assert summary(folder.vault, "a.md") == [
        ("out", "links-to", ["c"]),
        ("out", "mentions", ["till"]),
        ("out", "shares r1", ["c"]),
        ("out", "shares till", ["b", "c"]),
    ]
    assert [fan.inferred for fan in folder.vault.fans("a.md", LAYERS)] == [False, True, True, True]
    assert summary(folder.vault, "till.md") == [("in", "mentions", ["a", "b", "c"])]


@pytest.mark.parametrize("path", ["hub.md", "n0.md"])
def test_the_pages_of_a_large_fan_hold_each_note_once(folder, path):
    names = [f"n{number}" for number in range(330)]
    for name in names:
        folder.note(f"{name}.md", "[[hub]]\n", entities="[till]")
    folder.write("hub.md", " ".join(f"[[{name}]]" for name in names))
    vault = folder.vault
    large = [fan for fan in vault.fans(path, LAYERS) if fan.total > 300]
    assert len(large) == (2 if path == "hub.md" else 1)
    for fan in large:
        pages = (vault.spokes(path, fan, start, 100) for start in range(0, 400, 100))
        seen = sorted(spoke.node.name for page in pages for spoke in page)
        assert seen == sorted(name for name in names if f"{name}.md" != path)


def test_a_node_shows_effective_confidence(folder):
    # 100 days past the 90 days of grace
    folder.note("k-a.md", id="k-a", type="observation", confidence=0.5, updated="2026-06-26")
    node = folder.vault.node(folder.vault.note("k-a"))
    assert (node.confidence, node.age) == (pytest.approx(0.5 * 0.999**100), "due")
