"""How far a note can be trusted at a given moment. Computed on reading, never stored."""

from typing import Literal

from curator.model.note import SERVED, Note
from curator.model.settings import BankSettings
from curator.model.time import DAY

Age = Literal["fresh", "due", "stale", "unknown"]


def decayed(confidence: float, decays_from: float | None, now: float, bank: BankSettings) -> float:
    if decays_from is None or now <= decays_from:
        return confidence
    return float(confidence * bank.daily_decay ** ((now - decays_from) // DAY))


def effective_confidence(note: Note, now: float, bank: BankSettings) -> float | None:
    if note.confidence is None:
        return None
    return decayed(note.confidence, note.decays_from, now, bank)


def age_of(note: Note, now: float) -> Age:
    if note.freshness is None or note.state not in SERVED:
        return "unknown"
    if now >= note.freshness.stale_at:
        return "stale"
    return "due" if now >= note.freshness.due_at else "fresh"
