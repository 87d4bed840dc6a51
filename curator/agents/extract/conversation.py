"""Pair tool calls with their results, in Anthropic's and OpenAI's spelling of a message."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from curator.agents.extract.steps import make_step
from curator.agents.extract.values import Step


class _Block(Struct):
    type: str = "text"
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    is_error: bool | None = None


class _Function(Struct):
    name: str = ""
    arguments: Any = None


class _ToolCall(Struct):
    id: str = ""
    function: _Function | None = None


class Message(Struct):
    role: str = ""
    content: str | list[_Block] | dict[str, Any] | None = None
    # OpenAI's Chat Completions
    tool_calls: list[_ToolCall] | None = None
    tool_call_id: str | None = None
    function_call: _Function | None = None
    # OpenAI's Responses, where a call and its output are items of their own
    type: str = ""
    call_id: str = ""
    name: str | None = None
    arguments: Any = None
    output: Any = None


class _Call(Struct):
    id: str
    tool: str
    arguments: Any


class _Result(Struct):
    id: str
    content: Any
    is_error: bool | None = None


def follow_conversation(messages: Iterable[Message]) -> tuple[tuple[Step, ...], str]:
    """The calls that were answered, and what the agent said after the last one."""
    steps = []
    said: list[str] = []
    waiting: dict[str, list[tuple[_Call, str]]] = {}  # without ids, results come in call order
    for message in messages:
        if message.role == "assistant":
            said.extend(_texts(message))
        for call in _calls(message):
            waiting.setdefault(call.id, []).append((call, "\n".join(said)))
            said = []
        for result in _results(message):
            if calls := waiting.get(result.id):
                call, thought = calls.pop(0)
                steps.append(
                    make_step(call.tool, call.arguments, thought, result.content, result.is_error)
                )
    return tuple(steps), "\n".join(said)


def _blocks(message: Message) -> list[_Block]:
    return message.content if isinstance(message.content, list) else []


def _texts(message: Message) -> list[str]:
    if isinstance(message.content, str):
        return [message.content]
    return [block.text for block in _blocks(message) if block.text]


def _calls(message: Message) -> Iterator[_Call]:
    for block in _blocks(message):
        if block.type == "tool_use":
            yield _Call(block.id, block.name, block.input)
    for call in message.tool_calls or ():
        if call.function:
            yield _Call(call.id, call.function.name, call.function.arguments)
    if message.function_call:
        yield _Call("", message.function_call.name, message.function_call.arguments)
    if message.type == "function_call":
        yield _Call(message.call_id, message.name or "", message.arguments)


def _results(message: Message) -> Iterator[_Result]:
    for block in _blocks(message):
        if block.type == "tool_result":
            yield _Result(block.tool_use_id, block.content, block.is_error)
    if message.role in ("tool", "function"):
        content = "\n".join(_texts(message)) if _blocks(message) else message.content
        yield _Result(message.tool_call_id or "", content)
    if message.type == "function_call_output":
        yield _Result(message.call_id, message.output)
