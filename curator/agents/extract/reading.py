"""Split a JSON or JSONL file into the runs that it records."""

from collections import defaultdict
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from curator.agents.extract.conversation import Message, follow_conversation
from curator.agents.extract.steps import make_step
from curator.agents.extract.values import Run
from curator.model.errors import Refused

_TOOL_ITEMS = ("function_call", "function_call_output")


class _Task(Struct):
    domain: str | None = None


class _Outcome(Struct):
    success: bool | None = None


class _TrajectoryStep(Struct):
    thought: str | None = None
    action: str | dict[str, Any] | None = None
    observation: Any = None


class _Trajectory(Struct):
    steps: list[_TrajectoryStep]
    id: str | int | None = None
    task: _Task | str | None = None
    outcome: _Outcome | None = None


class _MessageList(Struct):
    messages: list[Message]
    id: str | int | None = None


class _TranscriptLine(Struct, rename="camel"):
    """Claude Code's envelope around a message."""

    message: Message
    session_id: str = ""
    cwd: str = ""
    is_sidechain: bool = False
    agent_id: str | None = None


_Record = _Trajectory | _MessageList | _TranscriptLine


def read_runs(path: Path) -> tuple[list[Run], int]:
    """The file's runs, and how many of its lines (or list items) could not be read."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise Refused(f"Can't read {path}: {error.strerror}.") from error
    if not text.strip():
        raise Refused(f"{path} is not an agent run: it is empty.")

    values, skipped = _decode(text)
    cause = (
        "it holds no Claude Code transcript, message list or trajectory"
        if values or not skipped
        else "it is neither JSON nor JSON Lines in UTF-8"
    )
    records: list[_Record] = []
    for value in values:
        try:
            if record := _recognise(value):
                records.append(record)
        except msgspec.ValidationError as error:
            skipped += 1
            cause = str(error)
    if not records:
        raise Refused(f"{path} is not an agent run: {cause}.")
    return _assemble(records), skipped


def _decode(text: str) -> tuple[list[Any], int]:
    try:
        document = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return _decode_lines(text)
    return (document if isinstance(document, list) else [document]), 0


def _decode_lines(text: str) -> tuple[list[Any], int]:
    values, skipped = [], 0
    # Not splitlines(): a JSON string may hold U+2028 unescaped.
    for line in filter(str.strip, text.split("\n")):
        try:
            values.append(msgspec.json.decode(line))
        except (msgspec.DecodeError, RecursionError):
            skipped += 1
    return values, skipped


def _recognise(value: Any) -> _Record | None:
    """None for bookkeeping, such as a transcript's summaries and file snapshots."""
    if isinstance(value, list):
        return msgspec.convert({"messages": value}, _MessageList)
    fields = msgspec.convert(value, dict[str, Any])
    if "steps" in fields and fields.keys() & {"task", "outcome", "id"}:
        return msgspec.convert(fields, _Trajectory)
    if "messages" in fields:
        return msgspec.convert(fields, _MessageList)
    if fields.get("type") in ("user", "assistant"):
        return msgspec.convert(fields, _TranscriptLine)
    if "role" in fields or fields.get("type") in _TOOL_ITEMS:
        return _TranscriptLine(msgspec.convert(fields, Message))
    return None


def _assemble(records: list[_Record]) -> list[Run]:
    runs = []
    # Subagents work at the same time as their parent, so each is followed by itself.
    threads: dict[tuple[str, bool, str | None], list[_TranscriptLine]] = defaultdict(list)
    for record in records:
        if isinstance(record, _Trajectory):
            runs.append(_trajectory_run(record))
        elif isinstance(record, _MessageList):
            runs.append(_conversation_run(record.messages, str(record.id or "")))
        else:
            threads[record.session_id, record.is_sidechain, record.agent_id].append(record)
    for lines in threads.values():
        project = lines[0].cwd.replace("\\", "/").rstrip("/").rpartition("/")[2]
        messages = [line.message for line in lines]
        runs.append(_conversation_run(messages, lines[0].session_id, project))
    return runs


def _conversation_run(messages: list[Message], run_id: str, domain: str = "") -> Run:
    steps, closing_words = follow_conversation(messages)
    return Run(run_id, _content_hash(messages), steps, domain, closing_words)


def _trajectory_run(trajectory: _Trajectory) -> Run:
    steps = tuple(
        make_step("", step.action, step.thought or "", step.observation)
        for step in trajectory.steps
    )
    return Run(
        id=str(trajectory.id or ""),
        content_hash=_content_hash(trajectory),
        steps=steps,
        domain=(trajectory.task.domain or "") if isinstance(trajectory.task, _Task) else "",
        succeeded=trajectory.outcome.success if trajectory.outcome else None,
    )


def _content_hash(content: object) -> str:
    return sha256(msgspec.json.encode(content)).hexdigest()[:12]
