"""What curator is measured beside. Each runs as: python peers.py NAME VAULT."""

import sys
from pathlib import Path


def load(root):
    """A python-frontmatter loop that only loads the files."""
    import frontmatter

    for file in root.rglob("*.md"):
        frontmatter.load(file)


def natives(root):
    """Only an index's native calls: read, parse the YAML, and fill a full-text table."""
    import os
    import sqlite3

    import yaml_rs

    def bodies():
        for folder, _, names in os.walk(root):
            for name in names:
                with open(f"{folder}/{name}", "rb", buffering=0) as file:
                    head, _, body = file.read().decode().rpartition("\n---\n")
                yaml_rs.loads(head)
                yield (body,)

    with sqlite3.connect("") as db:  # a temporary file
        db.execute("CREATE VIRTUAL TABLE texts USING fts5 (body)")
        db.execute("INSERT INTO texts (texts, rank) VALUES ('hashsize', 16000000)")
        db.executemany("INSERT INTO texts VALUES (?)", bodies())


def empty(root):
    from textual.app import App
    from textual.widgets import Static

    class Empty(App):
        def compose(self):
            yield Static("ready")

    Empty().run()


def table(root):
    """The inbox in a DataTable, with the current note in a Markdown widget."""
    from textual.app import App
    from textual.containers import Horizontal
    from textual.widgets import DataTable, Markdown

    files = sorted(root.glob("inbox/*.md"))

    class Table(App):
        CSS = "DataTable { width: 36; } Markdown { width: 1fr; }"

        def compose(self):
            yield Horizontal(DataTable(cursor_type="row"), Markdown())

        def on_mount(self):
            rows = self.query_one(DataTable)
            rows.add_columns("ready")
            rows.add_rows([file.stem] for file in files)

        async def on_data_table_row_highlighted(self, event):
            text = files[event.cursor_row].read_text(encoding="utf-8")
            await self.query_one(Markdown).update(text.rpartition("\n---\n")[2])

    Table().run()


if __name__ == "__main__":
    {peer.__name__: peer for peer in (load, natives, empty, table)}[sys.argv[1]](Path(sys.argv[2]))
