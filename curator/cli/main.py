"""The `curator` command: finds the subcommand, and turns every refusal into a message."""

import gc
import os
import sys
from importlib import import_module

import click

from curator.model.errors import Refused
from curator.model.words import visible

# Each module is imported only when one of its commands runs.
_SECTIONS = {
    "The app": {"app": "open demo snapshot"},
    "Looking": {
        "looking": "queue show search log check index settings",
        "exploring": "stats graph",
    },
    "Deciding": {
        "deciding": "approve reject supersede coexist dismiss merge archive invalidate restore "
        "verify snooze set retract promote tidy undo redo",
    },
    "Agents and playbooks": {
        "proposing": "propose",
        "skills": "skill",
        "agents": "context extract mcp",
    },
}
_MODULES = {
    name: module
    for modules in _SECTIONS.values()
    for module, names in modules.items()
    for name in names.split()
}


class _Curator(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        commands = vars(import_module(f"curator.cli.{_MODULES[cmd_name]}")).values()
        return next(c for c in commands if isinstance(c, click.Command) and c.name == cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:
            args = _with_command_first(ctx, args)
        return super().parse_args(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, modules in _SECTIONS.items():
            commands = [
                self.get_command(ctx, name) for names in modules.values() for name in names.split()
            ]
            with formatter.section(title):
                formatter.write_dl([(str(c.name), c.get_short_help_str(66)) for c in commands if c])


def _with_command_first(ctx: click.Context, args: list[str]) -> list[str]:
    """`curator VAULT` is `curator open VAULT`, and shared options may come before a command."""
    position = 0
    while position < len(args) and args[position].partition("=")[0] in (
        "--vault",
        "--as-of",
        "--theme",
        "--json",
    ):
        position += 1 if "=" in args[position] or args[position] == "--json" else 2
    word = args[position] if position < len(args) else ""
    if word in _MODULES:
        return [word, *args[:position], *args[position + 1 :]]
    if word in ("--help", "-h", "--version"):
        return [word]
    if word.isalpha() and not os.path.exists(word):
        from difflib import get_close_matches

        if near := get_close_matches(word, _MODULES, 1, 0.7):
            raise click.UsageError(
                f"{word!r} is no command and no folder. Did you mean {near[0]!r}?", ctx
            )
    return ["open", *args]


@click.group(
    cls=_Curator,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="[VAULT | COMMAND ...]",
)
@click.version_option(package_name="curator", message="curator %(version)s")
def curator() -> None:
    """Review what AI agents write into a vault of Markdown notes.

    \b
    Examples:
      curator demo                        try it on a sample vault
      curator ~/notes                     open your own
      curator queue conflicts             list what disagrees
      curator supersede OLD --by NEW      settle one; add --dry-run to see the diff first
      curator undo                        take it back
    """


def main() -> None:
    gc.set_threshold(400_000)  # importing and indexing make many objects, and almost no cycles
    try:
        curator(prog_name="curator")
    except Refused as refusal:
        sys.exit(f"curator: {visible(refusal.explained())}")
    except OSError as error:
        sys.exit(f"curator: {visible(str(error))}")
    except UnicodeEncodeError as error:
        sys.exit(f"curator: {error.object[error.start : error.end]!a} is not {error.encoding} text")
    finally:
        gc.freeze()  # or Python would look through them all once more as it ends
