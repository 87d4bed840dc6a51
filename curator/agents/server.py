"""An MCP server on stdin and stdout, with `tools` as its only way into the vault."""

import inspect
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import wraps
from importlib.metadata import version

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from curator.agents.tools import Tools
from curator.model.errors import Refused
from curator.vault import Vault

_INSTRUCTIONS = (
    "A vault of notes that a person curates. Get context before a task, and cite the id and "
    "version of what you rely on. Check a note marked stale or challenged before you act on it. "
    "You cannot change a note: propose, and a person decides."
)


def serve(folder: str | None) -> None:
    vault = Vault(folder, auto_refresh=False)
    # One thread owns the vault, so calls take turns while the protocol stays responsive.
    with ThreadPoolExecutor(max_workers=1) as keeper:
        keeper.submit(vault.catch_up)  # a head start; a failure shows again in the first call
        try:
            _server(vault, keeper).run("stdio")
        finally:
            keeper.submit(vault.close)


def _server(vault: Vault, keeper: Executor) -> MCPServer:
    server = MCPServer(
        "curator", version=version("curator"), instructions=_INSTRUCTIONS, log_level="WARNING"
    )
    tools = Tools(vault)
    for tool in (*tools.reading, *tools.asking):
        hints = ToolAnnotations(
            read_only_hint=tool in tools.reading,
            destructive_hint=False,
            idempotent_hint=True,
            open_world_hint=False,
        )
        server.add_tool(
            _up_to_date(tool, vault, keeper),
            description=inspect.getdoc(tool),
            annotations=hints,
            structured_output=False,
        )
    return server


def _up_to_date(tool: Callable[..., str], vault: Vault, keeper: Executor) -> Callable[..., str]:
    def answer(arguments: dict[str, object]) -> str:
        vault.catch_up()
        return tool(**arguments)

    @wraps(tool)
    def call(**arguments: object) -> str:
        try:
            return keeper.submit(answer, arguments).result()
        except Refused as refusal:
            raise ToolError(str(refusal)) from None  # `explained` may quote a file

    return call
