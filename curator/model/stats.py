"""The dashboard's figures. Each `query` is the search that lists the notes behind a figure."""

from msgspec import Struct


class Bar(Struct, frozen=True):
    label: str
    count: int
    query: str = ""


class Bucket(Struct, frozen=True):
    """The served notes in one range of confidence."""

    low: float
    high: float
    stored: Bar
    effective: Bar


class Ages(Struct, frozen=True):
    domain: str
    fresh: int
    due: int
    stale: int
    unknown: int
    query: str

    @property
    def total(self) -> int:
        return self.fresh + self.due + self.stale + self.unknown


class Approvals(Struct, frozen=True):
    agent: str
    approved: int
    rejected: int
    query: str


class Stats(Struct, frozen=True, kw_only=True):
    notes: int
    served: int
    reviewed: int  # served notes that a person has reviewed, as they read now
    states: dict[str, int]
    queues: dict[str, int]
    confidence: list[Bucket]  # five, from low to high
    freshness: Ages  # of all served notes
    domains: list[Ages]  # the largest first
    expiring: list[Bar]  # four weeks, the nearest first
    backlog: list[Bar]  # waiting notes by age, the youngest first
    decisions: list[Bar]  # fourteen days, the oldest first, labelled with ISO dates
    agents: list[Approvals]  # the busiest first
