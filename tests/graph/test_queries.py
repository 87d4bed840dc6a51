import random
from itertools import pairwise

import networkx as nx
import pytest

from curator.model.errors import Refused


def names(found):
    return [node.name for node in getattr(found, "nodes", found)]


def arrows(graph):
    return sorted(f"{e.source[:-3]} {e.relation} {e.path[:-3]}" for e in graph.edges)


@pytest.fixture
def tangle(draw):
    """A random vault, and the same graph in networkx."""
    chance = random.Random(7)
    pairs = {(f"n{chance.randrange(40)}", f"n{chance.randrange(40)}") for _ in range(42)}
    vault = draw(*(f"{a} uses {b}" for a, b in sorted(pairs)))
    vault.refresh()
    vault.auto_refresh = False
    return vault, nx.DiGraph(sorted(pairs))


@pytest.mark.parametrize("depth", [0, 1, 3])
def test_neighbours_are_the_ego_graph(tangle, depth):
    vault, truth = tangle
    for name in truth:
        ego, found = (
            nx.ego_graph(truth, name, depth, undirected=True),
            vault.neighbours(name, depth),
        )
        assert sorted(names(found)) == sorted(ego)
        assert arrows(found) == sorted(f"{a} uses {b}" for a, b in ego.edges)


def test_routes_are_shortest_and_in_order(tangle):
    vault, truth = tangle
    distances = dict(nx.shortest_path_length(truth.to_undirected()))
    assert not nx.is_weakly_connected(truth)
    for start in list(truth)[:8]:
        for end in truth:
            if end not in distances[start]:
                with pytest.raises(Refused, match="no path"):
                    vault.route(start, end)
                continue
            route = vault.route(start, end)
            assert (names(route)[0], names(route)[-1]) == (start, end)
            assert len(route.edges) == distances[start][end]
            steps = [{a.path, b.path} for a, b in pairwise(route.nodes)]
            assert [{edge.source, edge.path} for edge in route.edges] == steps


def test_a_route_keeps_to_its_layers(draw):
    vault = draw("a uses c", "a led-to b", "b led-to c")
    assert names(vault.route("a", "c")) == ["a", "c"]
    assert names(vault.route("a", "c", ["causal"])) == ["a", "b", "c"]
    with pytest.raises(Refused, match="in these layers"):
        vault.route("a", "c", ["temporal"])


def test_a_route_is_inferred_only_where_none_is_stated(folder):
    folder.note("a.md", "[[b]]\n", entities="[till]")
    folder.note("b.md", "[[c]]\n")
    folder.note("c.md", entities="[till]")
    folder.note("d.md", entities="[till]")
    assert names(folder.vault.route("a", "c")) == ["a", "b", "c"]
    (edge,) = folder.vault.route("a", "d").edges
    assert (edge.relation, edge.inferred) == ("shares till", True)
    with pytest.raises(Refused):
        folder.vault.route("a", "d", inferred=False)


@pytest.mark.parametrize(("sharing", "edges"), [(20, 19), (40, 0)])
def test_a_shared_entity_adds_at_most_one_edge_a_note(folder, sharing, edges):
    for number in range(sharing):
        folder.note(f"n{number}.md", entities="[till]")
    assert len(folder.vault.neighbours("n0", 3, inferred=True).edges) == edges


def test_chains_run_from_cause_to_effect_however_they_are_spelled(draw):
    vault = draw("a led-to b", "c caused-by b", "c broke d", "b enabled e", "d uses f")
    assert names(vault.causes("d")) == ["d", "c", "b", "a"]
    assert names(vault.causes("a")) == ["a"]
    assert arrows(vault.effects("b")) == ["b enabled e", "c broke d", "c caused-by b"]


def test_lineage_is_oldest_first(draw):
    vault = draw("b supersedes a", "b superseded-by c", "d supersedes c", "d supersedes aside")
    assert names(vault.lineage("b")) == ["a", "b", "c", "d"]


def test_impact_follows_what_rests_on_a_note(draw):
    vault = draw("b depends-on a", "c evidence b", "a depends-on z", "d related-to a")
    assert arrows(vault.dependants("a")) == ["b depends-on a", "c evidence b"]


def test_a_ring_ends_a_chain_and_is_a_cycle(draw):
    vault = draw("b led-to c", "c led-to a", "b caused-by a", "x uses y", "y uses x")
    assert names(vault.effects("a")) == ["a", "b", "c"]
    assert vault.cycles(10).groups == [["a.md", "b.md", "c.md"]]


def test_superseding_from_both_sides_is_no_cycle(draw):
    assert draw("b supersedes a", "a superseded-by b").cycles(10).groups == []


def test_the_shape_of_two_triangles_and_a_bridge(draw):
    triangles = ["a uses b", "b uses c", "c uses a", "x uses y", "y uses z", "z uses x"]
    vault = draw(*triangles, "a uses x", "w uses x", "lone", "vain uses vain")
    assert names(vault.hubs(2)) == ["x", "a"]
    assert names(vault.bridges(10)) == ["x", "a"]
    assert names(vault.orphans()) == ["lone", "vain"]
    assert vault.communities(10).groups == [
        ["x.md", "y.md", "z.md", "w.md"],
        ["a.md", "b.md", "c.md"],
    ]


def test_a_filtered_subgraph_has_only_the_edges_within_it(folder):
    folder.note("a.md", "[[b]] [[c]]\n", tags="[x]")
    folder.note("b.md", tags="[x]")
    folder.note("c.md", "[[a]]\n")
    found = folder.vault.subgraph("tag:x")
    assert (names(found), arrows(found)) == (["a", "b"], ["a links-to b"])


def test_two_notes_with_one_name_stay_two(folder):
    folder.note("a.md", "[[till]]\n")
    folder.note("east/till.md")
    folder.note("west/till.md")
    found = folder.vault.neighbours("a")
    assert names(found) == ["a"]
    assert found.ambiguities == {"till": ["east/till.md", "west/till.md"]}


def test_an_empty_vault_has_an_empty_graph(folder):
    vault = folder.vault
    assert vault.hubs(5) == vault.bridges(5) == vault.orphans() == []
    assert vault.communities(5).nodes == vault.cycles(5).nodes == vault.subgraph().nodes == []


def test_hubs_count_links_in_and_out_and_put_the_retired_last(folder, draw):
    inward = [f"n{number} uses {hub}" for hub in ("both", "gone") for number in range(7)]
    outward = [f"both uses n{number}" for number in range(7)]
    outward += [f"out uses n{number}" for number in range(13)]
    vault = draw(*inward, *outward)
    folder.note("gone.md", " ".join(f"[[n{n}]]" for n in range(13)), id="gone", status="archived")
    assert names(vault.hubs(2)) == ["both", "out"]
    assert names(vault.hubs(3)) == ["both", "out", "n0"]
    assert names(vault.hubs(99))[-1] == "gone"
