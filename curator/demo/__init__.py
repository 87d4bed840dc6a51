"""The sample vault: a fictional ferry-ticketing team's notes, with work in every queue.

The files under `vault/` spell dates as `{{today-12}}` or `{{today+26}}`, so that the same notes
are fresh, due and stale on whichever day the demo is opened.
"""

import re
from datetime import date, timedelta
from pathlib import Path

from curator.model.errors import Refused

_TEMPLATES = Path(__file__).with_name("vault")
_RELATIVE_DATE = re.compile(r"\{\{today([+-]\d+)\}\}")


def write_demo(folder: Path, today: date) -> None:
    """Write the sample vault into a new or empty folder. The same day gives the same bytes."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise Refused(f"{folder} is not an empty folder. Choose a new place for the demo.")
        for template in _TEMPLATES.rglob("*"):
            if template.is_file():
                _write_dated(template, folder / template.relative_to(_TEMPLATES), today)
    except OSError as error:
        raise Refused(f"Can't write the demo to {folder}: {error.strerror}.") from error


def _write_dated(template: Path, destination: Path, today: date) -> None:
    text = _RELATIVE_DATE.sub(
        lambda offset: (today + timedelta(days=int(offset[1]))).isoformat(),
        template.read_text(encoding="utf-8"),
    )
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.write_text(text, encoding="utf-8", newline="\n")
