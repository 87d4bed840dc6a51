"""Commands that look at the vault as a whole."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import click

from curator.cli.common import Command, Session, columns, progress_line, reads, say
from curator.model.graph import EXPORTS, Node, Subgraph
from curator.model.note import Edge
from curator.model.relations import LAYERS
from curator.model.stats import Ages, Bar, Stats
from curator.model.words import counted

_ABOUT_A_NOTE = {
    "causes": "What led to REF, step by step.",
    "effects": "What came of REF, step by step.",
    "lineage": "What REF replaced and what replaced it, oldest first.",
    "impact": "The served notes that rest on REF.",
}
_ABOUT_THE_VAULT = {
    "hubs": "The notes with the most links.",
    "bridges": "The notes that the most shortest paths go through.",
    "orphans": "The notes with no links.",
    "communities": "Groups of notes that link mostly to each other.",
    "cycles": "Notes that supersede, cause or rest on each other in a ring.",
}
_BAR_WIDTH = 20


@click.command()
@reads
def stats(session: Session) -> None:
    """Print the dashboard's figures."""
    with progress_line() as report:
        session.vault.detect(report)
    figures = session.vault.stats()
    session.answer(figures, lambda: _stats_lines(figures))


def _stats_lines(figures: Stats) -> Iterator[str]:
    share = f" ({figures.reviewed / figures.served:.0%})" if figures.served else ""
    yield (
        f"{counted(figures.notes, 'note')}; {figures.served:,} served to agents, "
        f"of which a person has reviewed {figures.reviewed:,}{share}"
    )
    for name, counts in (("States", figures.states), ("Queues", figures.queues)):
        yield f"{name}: " + (", ".join(f"{k} {n:,}" for k, n in counts.items() if n) or "none")
    tables: dict[tuple[str, ...], Sequence[Sequence[object]]] = {
        ("Confidence", "stored", "effective"): [
            (b.stored.label, b.stored.count, b.effective.count) for b in figures.confidence
        ],
        ("Freshness", "fresh", "due", "stale", "unknown"): [
            _ages_row(ages) for ages in (figures.freshness, *figures.domains)
        ],
        ("Going stale", "notes", ""): _chart(figures.expiring),
        ("Waiting for", "notes", ""): _chart(figures.backlog),
        ("Decided on", "notes", ""): _chart([day for day in figures.decisions if day.count]),
        ("Agent", "approved", "rejected"): [
            (agent.agent, agent.approved, agent.rejected) for agent in figures.agents
        ],
    }
    for heading, rows in tables.items():
        if rows:
            yield from ("", *columns([heading, *rows]))


def _ages_row(ages: Ages) -> Sequence[object]:
    return ages.domain, ages.fresh, ages.due, ages.stale, ages.unknown


def _chart(bars: list[Bar]) -> list[Sequence[object]]:
    most = max([1, *(bar.count for bar in bars)])
    return [(bar.label, bar.count, "█" * -(-_BAR_WIDTH * bar.count // most)) for bar in bars]


def _question_flags(command: Command) -> Command:
    for name, meaning in reversed((_ABOUT_A_NOTE | _ABOUT_THE_VAULT).items()):
        command = click.option(f"--{name}", is_flag=True, help=meaning)(command)
    return command


@click.command()
@click.argument("ref", required=False)
@click.option("--depth", default=1, type=click.IntRange(0), show_default=True, metavar="N")
@click.option(
    "--layer", "layers", multiple=True, type=click.Choice(LAYERS), help="Only these; repeatable."
)
@click.option("--to", metavar="REF", help="The shortest path to this note.")
@click.option("--inferred", is_flag=True, help="Also follow shared entities and runs.")
@_question_flags
@click.option("--filter", "query", metavar="QUERY", help="The notes that match this search.")
@click.option(
    "--limit",
    default=20,
    type=click.IntRange(1),
    show_default=True,
    metavar="N",
    help="The most hubs, bridges, communities or cycles.",
)
@click.option("--export", type=click.Choice(EXPORTS), help="Print it for another tool.")
@reads
def graph(
    session: Session,
    ref: str | None,
    depth: int,
    layers: tuple[str, ...],
    to: str | None,
    inferred: bool,
    query: str | None,
    limit: int,
    export: str | None,
    **flags: bool,
) -> None:
    """Show a note's neighbours, a path, or the shape of the vault.

    \b
    Examples:
      curator graph gateway --depth 2
      curator graph k-retry-storm --to ledger
      curator graph --hubs
      curator graph --filter domain:payments --export mermaid
    """
    question = _question(ref, flags | {"to": to is not None, "filter": query is not None})
    vault, note, chosen = session.vault, ref or "", layers or LAYERS

    def among(nodes: list[Node]) -> Subgraph:
        return vault.among([node.path for node in nodes], chosen)

    answers: dict[str, Callable[[], Subgraph]] = {
        "neighbours": lambda: vault.neighbours(note, depth, chosen, inferred=inferred),
        "to": lambda: vault.route(note, to or "", chosen, inferred=inferred),
        "causes": lambda: vault.causes(note),
        "effects": lambda: vault.effects(note),
        "lineage": lambda: vault.lineage(note),
        "impact": lambda: vault.dependants(note),
        "filter": lambda: vault.subgraph(query or "", chosen),
        "hubs": lambda: among(vault.hubs(limit, chosen)),
        "bridges": lambda: among(vault.bridges(limit, chosen)),
        "orphans": lambda: among(vault.orphans(chosen)),
        "communities": lambda: vault.communities(limit, chosen),
        "cycles": lambda: vault.cycles(limit, chosen),
    }
    found = answers[question]()
    if export:
        say(vault.export(found, export))
    else:
        with_edges = question not in _ABOUT_THE_VAULT
        session.answer(_fields(found), lambda: _graph_lines(found, with_edges), "There are none.")


def _question(ref: str | None, options: dict[str, bool]) -> str:
    asked = [name for name, given in options.items() if given]
    if len(asked) > 1:
        raise click.UsageError(f"--{asked[0]} and --{asked[1]} are two questions; ask one")
    if not asked:
        return "neighbours" if ref else "filter"
    needs_note = asked[0] in ("to", *_ABOUT_A_NOTE)
    if needs_note != bool(ref):
        raise click.UsageError(f"--{asked[0]} {'needs a' if needs_note else 'takes no'} REF")
    return asked[0]


def _fields(found: Subgraph) -> dict[str, object]:
    edges = [
        {"from": edge.source, "to": edge.path}
        | {name: getattr(edge, name) for name in ("relation", "layer", "inferred", "target")}
        for edge in found.edges
    ]
    return {
        "nodes": found.nodes,
        "edges": edges,
        "ambiguities": found.ambiguities,
        "groups": found.groups,
    }


def _graph_lines(found: Subgraph, with_edges: bool) -> Iterator[str]:
    rows = dict(
        zip(
            (node.path for node in found.nodes),
            columns((node.path, node.state, node.title) for node in found.nodes),
            strict=True,
        )
    )
    for number, group in enumerate(found.groups or [list(rows)]):
        yield from [""] * bool(number) + [rows[path] for path in group]
    if with_edges and found.edges:
        names = _short_names(found.nodes)
        yield ""
        yield from columns(
            (
                names.get(edge.source, edge.source),
                f"{edge.relation} {'··>' if edge.inferred else '-->'}",
                names.get(edge.path, edge.path) if edge.path else _ghost(edge, found),
            )
            for edge in found.edges
        )


def _short_names(nodes: list[Node]) -> dict[str, str]:
    """Each note's name by its path, unless another has that name too."""
    uses = Counter(node.name for node in nodes)
    return {node.path: node.name for node in nodes if uses[node.name] == 1}


def _ghost(edge: Edge, found: Subgraph) -> str:
    if edge.ambiguous:
        return f"{edge.target} (ambiguous: {', '.join(found.ambiguities[edge.target])})"
    return f"{edge.target} (missing)"
