"""The tools and libraries that a project uses, by the files at the top of its folder."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

_SIGNS = {
    "package.json": "node nodejs javascript npm",
    "tsconfig.json": "typescript",
    "pyproject.toml": "python",
    "requirements*.txt": "python",
    "setup.py": "python",
    "Cargo.toml": "rust cargo",
    "go.mod": "go golang",
    "Gemfile": "ruby",
    "pom.xml": "java maven",
    "build.gradle*": "java gradle",
    "composer.json": "php",
    "*.csproj": "dotnet csharp",
    "Dockerfile*": "docker",
    "*compose.y*ml": "docker",
    "*.tf": "terraform",
    "Chart.yaml": "helm kubernetes",
    ".github/workflows": "github-actions ci",
}
_PACKAGE = re.compile(r"@?(\w[\w.-]*)")  # a scoped npm package counts as its scope


def _npm(text: str) -> Iterable[str]:
    manifest = json.loads(text)
    return [*manifest.get("dependencies", ()), *manifest.get("devDependencies", ())]


def _pyproject(text: str) -> Iterable[str]:
    manifest = tomllib.loads(text)
    project, poetry = manifest.get("project", {}), manifest.get("tool", {}).get("poetry", {})
    groups = (
        project.get("dependencies", ()),
        poetry.get("dependencies", ()),
        *project.get("optional-dependencies", {}).values(),
        *manifest.get("dependency-groups", {}).values(),
    )
    return [entry for group in groups for entry in group if isinstance(entry, str)]


def _cargo(text: str) -> Iterable[str]:
    manifest = tomllib.loads(text)
    return [*manifest.get("dependencies", ()), *manifest.get("dev-dependencies", ())]


_MANIFESTS: dict[str, Callable[[str], Iterable[str]]] = {
    "package.json": _npm,
    "pyproject.toml": _pyproject,
    "requirements*.txt": str.splitlines,
    "Cargo.toml": _cargo,
}


def stack_of(project: Path) -> tuple[str, ...]:
    found = [
        word for sign, words in _SIGNS.items() if any(project.glob(sign)) for word in words.split()
    ]
    for pattern, dependencies in _MANIFESTS.items():
        for file in sorted(project.glob(pattern)):
            # A manifest that cannot be read still tells the language.
            with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
                entries = dependencies(file.read_text(encoding="utf-8-sig"))
                found += [match[1].lower() for match in map(_PACKAGE.match, entries) if match]
    return tuple(dict.fromkeys(found))
