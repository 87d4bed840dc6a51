"""Turn one tool call and its result, however the agent spelled them, into a Step."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from curator.agents.extract.commands import edited_file, only_looks
from curator.agents.extract.failures import reads_as_failure
from curator.agents.extract.values import Step

_COMMAND_KEYS = ("command", "cmd")
_PATH_KEYS = ("file_path", "path", "notebook_path", "filename", "file")
_CHANGE_KEYS = ("new_string", "new_str", "content", "file_text", "new_source", "patch", "edits")
_OUTPUT_KEYS = ("stdout", "output", "stderr", "text")
_EXIT_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status")

_EDITING_TOOL = re.compile(r"edit|write|replace|patch|create_file", re.I)
_LOOKING_TOOL = re.compile(
    r"read|view|open|grep|glob|ls$|list|find|search|web|todo|task|agent|think|skill|ask"
    r"|bashoutput|kill(shell|bash)|\w*plan(mode)?$",
    re.I,
)
_PATCHED_FILE = re.compile(r"^(?:\*\*\* (?:Update|Add) File: |\+\+\+ b/)(.+)", re.M)
_NAMED_SHELL = re.compile(
    r"^(?:(?:bash|shell|sh|run|exec(?:ute)?|run_command): +|\$ |run (?=\S+ ))", re.I
)
_WRITTEN_CALL = re.compile(r"(\w+)[(\[](.*)[)\]]", re.S)
_SHELL_TOOL = re.compile(r"bash|shell|sh|terminal|run|exec(ute)?|\w+_(command|shell|bash)", re.I)
_DESCRIBED_EDIT = re.compile(
    r"(?:edit|write|modify|update)(?:_file)?:? +([\w./-]*\.\w+|\w+file)\b", re.I
)
_STATED_EXIT = re.compile(
    r"^\W*(?:\w+ )?exit(?:ed with)?[ _](?:code|status)\W{0,3}(\d{1,3})\W*$", re.I | re.M
)
_HIDES_EXIT_CODE = re.compile(r"[|;\n]")
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def make_step(
    tool: str, arguments: Any, thought: str, result: Any, is_error: bool | None = None
) -> Step:
    """`tool` is empty for a trajectory's action, which names its tool itself or has none."""
    step = _read_call(tool, _parsed(arguments)) if tool else _read_action(arguments)
    result = _parsed(result)
    output = _printable(_output_text(result))
    return Step(
        kind=step.kind,
        action=_printable(step.action),
        change=_printable(step.change),
        thought=_printable(thought),
        output=output,
        failed=is_error or _has_failed(step, result, output, is_error),
    )


def _read_action(action: str | dict[str, Any] | None) -> Step:
    if isinstance(action, dict):
        tool = _first(action, ("tool", "name", "type")) or "call"
        arguments = _first(action, ("input", "arguments", "args", "parameters")) or action
        return _read_call(str(tool), _parsed(arguments))
    text = _NAMED_SHELL.sub("", (action or "").strip())
    if call := _WRITTEN_CALL.fullmatch(text):
        return _read_call(call[1], _parsed(call[2]))
    if edit := _DESCRIBED_EDIT.match(text):
        return Step("edit", edit[1], change=text)
    return _shell_step(text)


def _read_call(tool: str, arguments: Any) -> Step:
    fields = arguments if isinstance(arguments, dict) else {}
    call = Step("call", f"{tool}({_arguments_text(arguments)})")
    command = _first(fields, _COMMAND_KEYS)
    if _LOOKING_TOOL.match(tool) or command == "view":
        return replace(call, kind="look")
    if _EDITING_TOOL.search(tool):
        change = str(_first(fields, (*_CHANGE_KEYS, "input")) or _arguments_text(arguments))
        patched = _PATCHED_FILE.search(change)
        path = patched[1] if patched else _first(fields, _PATH_KEYS)
        return Step("edit", str(path), change) if path else call
    if isinstance(command, list):
        words = [str(word) for word in command]
        return _shell_step(" ".join(words[2:] if words[1:2] in (["-c"], ["-lc"]) else words))
    if command:
        return _shell_step(str(command))
    if isinstance(arguments, str) and _SHELL_TOOL.fullmatch(tool):
        quoted = re.fullmatch(r"""(?:\w+=)?(["'])(.*)\1""", arguments, re.S)
        return _shell_step(quoted[2] if quoted else arguments)
    return call


def _shell_step(command: str) -> Step:
    if path := edited_file(command):
        return Step("edit", path, change=command)
    return Step("look" if only_looks(command) else "shell", command)


def _has_failed(step: Step, result: Any, output: str, is_error: bool | None) -> bool:
    """Believe a reported status, unless a pipe replaced it with that of `tail` or the like."""
    reported = _reported_failure(result, output)
    if reported is None:
        reported = is_error
    if reported is None or (step.kind == "shell" and _HIDES_EXIT_CODE.search(step.action)):
        return reported or reads_as_failure(output)
    return reported


def _reported_failure(result: Any, output: str) -> bool | None:
    if isinstance(result, dict):
        metadata = result.get("metadata")
        code = _first(metadata if isinstance(metadata, dict) else result, _EXIT_KEYS)
        if code is not None:
            return str(code) != "0"
        if result.get("error") or _first(result, ("success", "ok")) is False:
            return True
        if result.get("status") in ("error", "failed"):
            return True
    stated = _STATED_EXIT.search(output)
    return int(stated[1]) != 0 if stated else None


def _output_text(result: Any) -> str:
    if isinstance(result, list):
        return "\n".join(map(_output_text, result))
    if not isinstance(result, dict):
        return "" if result is None else str(result)
    if result.get("type") == "image":
        return ""
    parts = [_output_text(result[key]) for key in _OUTPUT_KEYS if key in result]
    if error := result.get("error"):
        message = error.get("message", error) if isinstance(error, dict) else error
        parts.append(f"Error: {result.get('message', message)}")
    return "\n".join(parts) if parts else _json(result)


def _arguments_text(arguments: Any) -> str:
    if isinstance(arguments, dict):
        return ", ".join(f"{name}={_json(value)}" for name, value in arguments.items())
    return "" if arguments is None else str(arguments)


def _parsed(value: Any) -> Any:
    """Arguments and results are often a JSON object inside a string."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            return msgspec.json.decode(value)
        except (msgspec.DecodeError, RecursionError):
            return value
    return value


def _first(fields: dict[str, Any], keys: Iterable[str]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _printable(text: str) -> str:
    return _TERMINAL_CODES.sub("", re.sub(r"\r\n?", "\n", text)).strip()
