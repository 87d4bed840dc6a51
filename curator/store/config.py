"""Settings: the vault's config file, over the user's, over the defaults."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from curator.formats.registry import FORMATS
from curator.formats.tree import Tree
from curator.model.errors import Refused
from curator.model.settings import LoadoutProfile, Settings
from curator.model.words import suggestion
from curator.store.location import OWN_FOLDER, config_folder

VAULT_CONFIG = f"{OWN_FOLDER}/config.toml"
# These run a program or download a model, which a vault from elsewhere must not bring about.
_USER_ONLY = (("git", "commit"), ("conflicts", "nli"))
Key = tuple[str, ...]


class Config(msgspec.Struct, frozen=True):
    settings: Settings
    origins: dict[Key, str]  # the file or variable behind each setting that is not a default

    def origin_of(self, *key: str) -> str:
        return self.origins.get(key, "default")

    def in_force(self) -> list[tuple[str, Any, str]]:
        """Each setting's name, value and origin."""
        leaves = _leaves(msgspec.to_builtins(self.settings))
        return [(".".join(key), value, self.origin_of(*key)) for key, value in leaves]


def user_config() -> Path:
    return config_folder() / "config.toml"


def load_config(tree: Tree) -> Config:
    mine = _table(str(user_config()), _user_text())
    vaults = _table(VAULT_CONFIG, tree.read(VAULT_CONFIG) or "")
    for key, value in _leaves(vaults):
        if key in _USER_ONLY and value:
            raise Refused(f"{VAULT_CONFIG}: {'.'.join(key)} can only be set in {user_config()}")
    layers = {str(user_config()): mine, VAULT_CONFIG: vaults}
    if nli := os.environ.get("CURATOR_NLI"):
        layers["CURATOR_NLI"] = {"conflicts": {"nli": nli != "0"}}
    merged: dict[str, Any] = {}
    origins = {}
    for origin, table in layers.items():
        for key, value in _leaves(table):
            parent = merged
            for name in key[:-1]:
                parent = parent.setdefault(name, {})
            parent[key[-1]], origins[key] = value, origin
    return Config(msgspec.convert(merged, Settings), origins)


def remember(name: str, value: str) -> None:
    """Set one top-level key in the user's config file, keeping the rest as it is."""
    import tomlkit

    document = tomlkit.parse(_user_text())
    document[name] = value
    try:
        user_config().parent.mkdir(parents=True, exist_ok=True)
        user_config().write_text(tomlkit.dumps(document), encoding="utf-8")
    except OSError as error:
        raise Refused(f"{user_config()} cannot be written: {error.strerror}") from None


def _user_text() -> str:
    try:
        return user_config().read_text(encoding="utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, UnicodeDecodeError) as error:
        raise Refused(f"{user_config()} cannot be read: {error}") from None


def _table(file: str, text: str) -> dict[str, Any]:
    if not text:
        return {}
    import tomllib

    try:
        table = tomllib.loads(text.removeprefix("\ufeff"))
        msgspec.convert(table, Settings)
    except (ValueError, RecursionError) as error:
        raise Refused(
            f"{file}: " + re.sub(r"(.*) - at `\$\.(.*)`", r"\2: \1", str(error))
        ) from None
    defaults = dict(_leaves(msgspec.to_builtins(Settings())))
    for key, value in _leaves(table):
        known = [".".join(name) for name in defaults]
        if key[:2] == ("loadout", "profiles"):
            known = [".".join((*key[:3], field)) for field in LoadoutProfile.__struct_fields__]
        if key[0] == "formats" and value not in FORMATS:
            raise Refused(
                f"{file}: {'.'.join(key)}: no format {value!r}. {suggestion(value, FORMATS)}"
            )
        if key[0] not in ("formats", "keys") and (name := ".".join(key)) not in known:
            raise Refused(f"{file}: there is no setting {name}. {suggestion(name, known)}")
    return table


def _leaves(table: dict[str, Any], above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*above, name))
        else:
            yield (*above, name), value
