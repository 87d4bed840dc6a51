import pytest


@pytest.fixture
def draw(folder):
    """Write plain notes from lines such as `a led-to b`, or `a` alone, and return the vault."""

    def write(*lines):
        links = {}
        for source, *rest in map(str.split, lines):
            links.setdefault(source, [])
            if rest:
                links[source].append(f"{{relation: {rest[0]}, target: {rest[1]}}}")
                links.setdefault(rest[1], [])
        for name, its_links in links.items():
            folder.note(f"{name}.md", id=name, links=f"[{', '.join(its_links)}]")
        return folder.vault

    return write
