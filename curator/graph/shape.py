"""The shape of the whole graph, by its stated edges."""

from curator.model.note import IN_PLAY
from curator.store.database import one_of
from curator.store.index import Index


def hubs(index: Index, limit: int) -> list[str]:
    """The notes with the most links in and out; those in play before the retired."""
    return index.db.column(
        f"""SELECT path FROM notes n ORDER BY n.state NOT IN {one_of(IN_PLAY)},
            (SELECT count(*) FROM links WHERE src = n.id AND dst != src AND layer != '')
            + (SELECT count(*) FROM links WHERE dst = n.id AND dst != src AND layer != '') DESC,
            path LIMIT ?""",
        limit,
    )
