"""Theme files: the shipped ones, and the user's. A theme may leave out what it does not change."""

import tomllib
from pathlib import Path
from typing import Any

from rich.color import ANSI_COLOR_NAMES, Color, ColorParseError
from rich.style import Style
from textual.theme import Theme

from curator.model.errors import Refused
from curator.model.words import suggestion

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the themes inside the package; a checkout, beside it.
_SHIPPED = _PACKAGE / "themes" if (_PACKAGE / "themes").is_dir() else _PACKAGE.parent / "themes"


class Look:
    """One theme, as Textual's CSS and the drawn text need it."""

    def __init__(self, name: str, table: dict[str, Any]) -> None:
        self.name = name
        self.dark: bool = table["dark"]
        self.colors: dict[str, str] = table["colors"]
        colors, diff = self.colors, table["diff"]
        self.styles = {
            **{
                role: Style(color=colors[role])
                for role in ("text", "muted", "border", "accent", "good", "warning", "bad")
            },
            **{f"state.{state}": Style(color=color) for state, color in table["states"].items()},
            **{f"layer.{layer}": Style(color=color) for layer, color in table["layers"].items()},
            **{kind: Style(color=diff[kind]) for kind in ("added", "removed")},
            **{
                f"{kind}.words": Style(
                    color=diff[kind], bgcolor=diff[f"{kind}_background"], bold=True, underline=True
                )
                for kind in ("added", "removed")
            },
            "selected": Style(bgcolor=colors["selection"]),
            "heading": Style(color=colors["accent"], bold=True),
            "key": Style(color=colors["accent"], bold=True),
            "tab": Style(color=colors["accent"], bold=True, reverse=True),
            "code": Style(color=table["layers"]["entity"]),
            "link": Style(color=colors["accent"], underline=True),
            "claim": Style(color=colors["warning"], bold=True, underline=True),
        }

    def for_textual(self) -> Theme:
        css = {role: _css(color) for role, color in self.colors.items()}
        uses_palette = any(color.startswith("ansi_") for color in css.values())
        cursor = {
            "input-cursor-background": css["accent"],
            "input-cursor-foreground": css["background"],
            "input-selection-background": css["accent" if uses_palette else "selection"],
        }
        return Theme(
            name=f"curator-{self.name}",
            primary=css["accent"],
            foreground=css["text"],
            background=css["background"],
            surface=css["background"],
            panel=css["panel"],
            dark=self.dark,
            ansi=uses_palette,
            variables={
                "line": css["border"],
                "muted": css["muted"],
                "ansi-background": "ansi_default",
                "ansi-foreground": "ansi_default",
                **cursor,
            },
        )


def _css(name: str) -> str:
    color = Color.parse(name)
    in_palette = color.is_default or ANSI_COLOR_NAMES.get(color.name, 16) < 16
    return f"ansi_{color.name}" if in_palette else color.get_truecolor().hex


class Themes:
    def __init__(self, config_folder: Path) -> None:
        folders = (_SHIPPED, config_folder / "themes")
        self._files = {
            file.stem: file for folder in folders for file in sorted(folder.glob("*.toml"))
        }

    def names(self) -> list[str]:
        return list(self._files)

    def load(self, name: str, asked_by: str = "theme") -> Look:
        if name not in self._files:
            raise Refused(
                f"{asked_by}: there is no theme {name!r}. {suggestion(name, self._files)}"
            )
        file = self._files[name]
        given = _read(file)
        table = _read(_SHIPPED / ("dark.toml" if given.get("dark", True) else "light.toml"))
        for section, values in given.items():
            _require(file, section, table)
            if type(values) is not type(table[section]):
                raise Refused(
                    f"{file}: {section} must be "
                    f"{'true or false' if section == 'dark' else 'a table'}"
                )
            for key, color in values.items() if isinstance(values, dict) else ():
                _require(file, key, table[section], f"{section}.")
                table[section][key] = _color(file, f"{section}.{key}", color)
        return Look(name, table)


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Refused(f"{file}: {error}") from None


def _require(file: Path, key: str, known: dict[str, Any], above: str = "") -> None:
    if key not in known:
        raise Refused(f"{file}: a theme has no {above}{key}. {suggestion(key, known)}")


def _color(file: Path, key: str, value: object) -> str:
    try:
        return Color.parse(str(value)).name
    except ColorParseError:
        near = suggestion(str(value), ANSI_COLOR_NAMES)
        raise Refused(
            f"{file}: {key}: {value!r} is no #rrggbb and no colour's name. {near}"
        ) from None
