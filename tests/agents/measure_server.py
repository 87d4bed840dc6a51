"""Time the MCP server on a generated vault: python -m tests.agents.measure_server FOLDER NOTES"""

import asyncio
import random
import statistics
import sys
import time
from itertools import accumulate
from pathlib import Path

from curator import Refused, Vault
from tests.agents.client import connected
from tests.support import Folder

WORDS = [f"w{number:04}x" for number in range(10_000)]
ZIPF = list(accumulate(1 / rank for rank in range(20, len(WORDS) + 20)))
ROUNDS = 15
chance = random.Random(0)


def prose(words):
    return " ".join(chance.choices(WORDS, cum_weights=ZIPF, k=words))


def generate(folder, notes):
    for number in range(notes):
        folder.note(
            f"knowledge/observations/{number // 1000}/k-{number}.md",
            f"# {prose(6)}\n\n{prose(60)}.\n",
            id=f"k-{number}",
            type="observation",
            domain=f"d{number % 20}",
            entities=f"[e{chance.randrange(2000)}]",
            related=f"[k-{chance.randrange(notes)}, k-{chance.randrange(notes)}]",
        )


async def measure(folder, notes):
    def some_note():
        return f"k-{chance.randrange(notes)}"

    async def seconds(tool, **arguments):
        start = time.perf_counter()
        try:
            await agent.call(tool, **arguments)
        except Refused as refusal:
            print(refusal, file=sys.stderr)
        return time.perf_counter() - start

    calls = {
        "read": lambda: {"note": some_note()},
        "search": lambda: {"query": prose(2)},
        "context": lambda: {"task": prose(6)},
        "neighbours": lambda: {"note": some_note()},
        "path": lambda: {"start": some_note(), "end": some_note()},
        "glossary": dict,
        "loadout": dict,
    }
    start = time.perf_counter()
    async with connected(folder) as agent:
        await seconds("read", note=some_note())
        print(f"first answer  {time.perf_counter() - start:.1f} s")
        for tool, arguments in calls.items():
            times = [1000 * await seconds(tool, **arguments()) for _ in range(ROUNDS)]
            print(f"{tool:12}  median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")
        operator, old = Vault(folder.root, auto_refresh=False), some_note()
        operator.supersede(old, by="k-0")
        assert (await agent.call("read", note=old)).startswith("## `k-0`")
        operator.undo()
        assert (await agent.call("read", note=old)).startswith(f"## `{old}`")


if __name__ == "__main__":
    vault, size = Folder(Path(sys.argv[1])), int(sys.argv[2])
    if not any(vault.root.iterdir()):
        generate(vault, size)
    vault.run("index")
    asyncio.run(measure(vault, size))
