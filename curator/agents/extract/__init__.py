"""Draft notes from the record of an agent's run. Nothing here writes or uses the network.

file -> Run (`reading`) -> redacted Run (`redaction`) -> `recoveries`, `requirements` -> `drafting`
"""

from pathlib import Path

from curator.agents.extract.drafting import draft_notes
from curator.agents.extract.reading import read_runs
from curator.agents.extract.redaction import redact_run
from curator.agents.extract.values import Extraction
from curator.model.serving import Lesson

__all__ = ["Extraction", "read_run"]


def read_run(path: Path) -> Extraction:
    """Draft what the file's runs teach, each title once. Raises `Refused` if it holds no run."""
    runs, skipped_lines = read_runs(path)
    drafts: dict[str, Lesson] = {}
    for run in runs:
        for draft in draft_notes(redact_run(run)):
            drafts.setdefault(draft.title, draft)
    return Extraction(tuple(drafts.values()), skipped_lines)
