"""The real server, in a process of its own, with the SDK's client on its stdin and stdout."""

import json
import os
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from curator import Refused


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        if result.is_error:
            raise Refused(result.content[0].text)
        return result.content[0].text

    async def ask(self, tool, **arguments):
        return json.loads(await self.call(tool, **arguments))


@asynccontextmanager
async def connected(folder):
    command = ["-P", "-m", "curator", "mcp", "--vault", str(folder.root)]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    async with Client(server) as client:
        yield Agent(client)
