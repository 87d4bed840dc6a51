"""Every setting and its default."""

from typing import Annotated

from msgspec import Meta, Struct

Days = Annotated[int, Meta(ge=0, le=36500)]
Count = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(gt=0, lt=1)]


class FreshnessSettings(Struct, frozen=True):
    default_days: Days = 180
    due_days: Days = 14
    snooze_days: Days = 7


class BankSettings(Struct, frozen=True):
    grace_days: Days = 90
    daily_decay: Rate = 0.999
    stale_below: Rate = 0.2
    reinforcement: Share = 0.1
    supersede_penalty: Share = 0.3
    coexist_penalty: Share = 0.15
    coexist_floor: Share = 0.3
    consolidate_at: Count = 3


class TypedSettings(Struct, frozen=True):
    outcome_days: Days = 60
    recurrence: Count = 3


class AtomicSettings(Struct, frozen=True):
    unused_days: Days = 30
    hot_references: Count = 5


class ConflictSettings(Struct, frozen=True):
    nli: bool = False


class GitSettings(Struct, frozen=True):
    commit: bool = False


class LoadoutProfile(Struct, frozen=True):
    skills: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    task: str = ""


class LoadoutSettings(Struct, frozen=True):
    max_skills: Count = 15
    max_tokens: Count = 4000
    max_expanded: Count = 3
    profiles: dict[str, LoadoutProfile] = {}


class Settings(Struct, frozen=True):
    reviewer: str = ""
    theme: str = "dark"
    ignore: tuple[str, ...] = ()
    scopes: tuple[str, ...] = ()
    shared_folder: str = "shared"
    formats: dict[str, str] = {}
    keys: dict[str, str] = {}
    freshness: FreshnessSettings = FreshnessSettings()
    bank: BankSettings = BankSettings()
    typed: TypedSettings = TypedSettings()
    atomic: AtomicSettings = AtomicSettings()
    conflicts: ConflictSettings = ConflictSettings()
    git: GitSettings = GitSettings()
    loadout: LoadoutSettings = LoadoutSettings()
