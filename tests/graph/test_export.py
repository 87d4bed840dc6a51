import json
import re

import networkx as nx
import pytest

TITLE = 'a "b" <i>&amp;</i> ]] --> |c| `d` %%{x}%% 东京'


@pytest.fixture
def export(folder):
    links = "[{target: b, relation: 'x\"|<y>'}]"
    folder.note("a&.md", "[[gone]]\n", title=json.dumps(TITLE), confidence=0.5, links=links)
    folder.write("b.md", "---\nid: b\n---\n# Bell\x07\n")
    return lambda format: folder.vault.export(folder.vault.neighbours("a&.md"), format)


@pytest.mark.parametrize(
    ("format", "read"),
    [
        ("json", lambda text: nx.node_link_graph(json.loads(text), edges="edges")),
        ("graphml", nx.parse_graphml),
    ],
)
def test_networkx_reads_it_back(export, format, read):
    graph = read(export(format))
    assert sorted(graph.edges(data="relation")) == [
        ("a&.md", "/gone", "links-to"),
        ("a&.md", "b.md", 'x"|<y>'),
    ]
    assert (graph.nodes["a&.md"]["title"], graph.nodes["a&.md"]["confidence"]) == (TITLE, 0.5)
    assert graph.nodes["/gone"]["state"] == "ghost"


def test_mermaid_labels_hold_no_syntax(export):
    label = r'"((?:[\w .,-]|#\d+;)*)"'
    line = re.compile(rf"  n\d(?:\[{label}\](?::::faint)?| -->\|{label}\| n\d)")
    matches = [line.fullmatch(text) for text in export("mermaid").splitlines()[2:]]
    texts = [re.sub(r"#(\d+);", lambda m: chr(int(m[1])), m[1] or m[2]) for m in matches]
    assert texts == [TITLE, "Bell␇", "gone", 'x"|<y>', "links-to"]
