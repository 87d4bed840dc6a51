"""Time curator beside its peers, in one run: python -m tests.benchmarks.speed --help."""

import argparse
import asyncio
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from curator import Decision, Proposal, Vault, Verb
from tests.benchmarks.terminal import DOWN, UP, Terminal
from tests.benchmarks.vaults import NOW, SHAPES, write_vault

CURATOR = [sys.executable, "-P", "-m", "curator"]
PEER = [sys.executable, "-P", str(Path(__file__).with_name("peers.py"))]
SCREENS = ("inbox", "conflicts", "proposals", "graph", "dashboard")
KEYS = ([DOWN] * 5 + [UP] * 5) * 10
TO_AND_FRO = [DOWN, UP] * 50  # a note may have only two links on a side


def timed(work, runs=1):
    def once():
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(runs))


def process(command, runs=1):
    return timed(
        lambda: subprocess.run(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
        ),
        runs,
    )


def p95(seconds):
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]


class Bench:
    def __init__(self, home, count, shape, seed):
        self.root, self.label = home / f"{shape}-{count}-{seed}", f"{shape} {count:,}"
        shutil.rmtree(self.root, ignore_errors=True)
        words = write_vault(self.root, count, shape, seed).words
        self.words = random.Random(seed).sample(words[:3000], 20)
        self.cache = home / "cache"
        os.environ["CURATOR_VAULT"] = str(self.root)

    def report(self, work, seconds, beside=None, peer=""):
        ratio = f"{beside * 1000:10.1f} ms {seconds / beside:6.2f}x  {peer}" if beside else ""
        print(f"{self.label:18}{work:36}{seconds * 1000:10.1f} ms {ratio}", flush=True)

    def report_memory(self, when, app):
        print(f"{self.label:18}memory, {when:28}{app.megabytes():10.0f} MB")

    def forget(self):
        shutil.rmtree(self.cache, ignore_errors=True)

    def first_run(self):
        self.forget()
        with Terminal(CURATOR) as app:
            self.report("first run, to real rows", app.until("Inbox 1/"))
            app.settle(0.1)
            self.report("key while indexing, p95", p95([self._answer(app, key) for key in KEYS]))
            app.wait_until_idle()
            self.report_memory("after the first run", app)

    def _answer(self, app, key):
        """While progress is being drawn there is no silence to wait for; wait for the preview."""
        app.type(key)
        seconds = app.until("inbox/k-")
        app.settle(0.05)
        return seconds

    def cold(self):
        loop = process([*PEER, "load", self.root], 3)
        index = timed(lambda: (self.forget(), process([*CURATOR, "index"])), 3)
        self.report("cold index", index, loop, "python-frontmatter")
        natives = process([*PEER, "natives", self.root], 3)
        self.report("its native calls alone", natives, loop, "python-frontmatter")
        self.report(
            "full conflict scan",
            process([*CURATOR, "queue", "conflicts"]),
            loop,
            "python-frontmatter",
        )

    def ripgrep(self):
        return process(["rg", "-l", "-i", self.words[0], self.root], 5)

    def commands(self):
        ripgrep, task = self.ripgrep(), " ".join(self.words[:4])
        for command in (
            ["search", self.words[0]],
            ["queue"],
            ["show", "k-77"],
            ["context", task],
            ["stats"],
            ["graph", "k-77"],
        ):
            self.report(
                f"curator {command[0]}", process([*CURATOR, *command], 5), ripgrep, "ripgrep"
            )

    def start(self):
        def first_frame(command, text):
            with Terminal(command) as app:
                return app.until(text)

        pairs = [
            (first_frame(CURATOR, "Inbox 1/"), first_frame([*PEER, "empty", "."], "ready"))
            for _ in range(5)
        ]
        self.report(
            "start to first frame", *map(statistics.median, zip(*pairs, strict=True)), "empty app"
        )

    def keys(self):
        ripgrep = self.ripgrep()  # now, since watching the files slows down whoever opens them
        with Terminal([*PEER, "table", self.root]) as peer:
            peer.until("ready")
            peer.wait_until_idle()
            table = p95([peer.press(key, quiet=0.4) for key in KEYS[:40]])
        with Terminal(CURATOR) as app:
            app.until("Inbox 1/")
            app.wait_until_idle()
            with Vault(auto_refresh=False) as vault:
                filled = {name for name in (*SCREENS[:3], "stale") if len(vault.view(name)) > 5}
            for number, screen in enumerate(SCREENS, 1):
                app.type(str(number))
                app.wait_until_idle()
                if screen == "graph" or screen.replace("dashboard", "stale") in filled:
                    app.press(DOWN)
                    self.report(
                        f"key in {screen}, p95",
                        p95(
                            [app.press(key) for key in (TO_AND_FRO if screen == "graph" else KEYS)]
                        ),
                        table,
                        "DataTable",
                    )
            app.press("1")
            for work, key, done in (("approve", "a", "Approved"), ("undo", "u", "Undid")):
                self.report(
                    f"{work}, to the next item",
                    statistics.median(self._decide(app, key, done) for _ in range(20)),
                )
            app.press("/")
            searches = [(app.press(word), app.press("\x15"))[0] for word in self.words]
            self.report("search in the app", statistics.median(searches), ripgrep, "ripgrep")
            self.report_memory("with the follower", app)
            app.press("\x1b", quiet=0.5)
            app.type("")
            (note := self.root / "inbox/a.md").write_text("# Just arrived\n")
            self.report("a new note, to the screen", app.until("Inbox"))
            note.unlink()

    def _decide(self, app, key, done):
        app.type(key)
        seconds = app.until(done)
        app.settle(0.3)
        return seconds

    def library(self):
        with Vault(auto_refresh=False) as vault:
            vault.refresh()
            vault.detect()
            path, task = vault.note("k-77").path, " ".join(self.words[:4])

            def one_changed_note():
                with (self.root / path).open("a") as file:
                    file.write(f"\nThe {self.words[1]} is {random.randrange(999)} wide.\n")
                vault.refresh([path])
                vault.detect()

            for work, call in {
                "one changed note, compared": one_changed_note,
                "context": lambda: vault.context(task),
                "stats": vault.stats,
                "shortest path": lambda: vault.route("k-77", "k-78"),
                "plan to archive": lambda: vault.plan(Decision(Verb.ARCHIVE, (path,))),
                "propose, dry run": lambda: vault.propose(
                    Proposal(text="More.", target=path), dry_run=True
                ),
            }.items():
                self.report(f"library: {work}", timed(call, 5))
            self.report("library: plan to tidy", timed(lambda: vault.plan(Decision(Verb.TIDY))))

    def mcp(self):
        from mcp import Client, StdioServerParameters

        async def ask():
            server = StdioServerParameters(
                command=CURATOR[0], args=[*CURATOR[1:], "mcp"], env=dict(os.environ)
            )
            async with Client(server) as client:
                for tool, name in (("search", "query"), ("context", "task")):
                    seconds = []
                    for word in self.words:
                        started = time.perf_counter()
                        result = await client.call_tool(tool, {name: word})
                        seconds.append(time.perf_counter() - started)
                        assert not result.is_error, result
                    self.report(f"mcp: {tool}", statistics.median(seconds))

        asyncio.run(ask())


PARTS = ("first_run", "cold", "commands", "start", "keys", "library", "mcp")


def main():
    parser = argparse.ArgumentParser(
        description="Needs Linux, ripgrep, and the extras bench and mcp."
    )
    parser.add_argument("--notes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--shape", choices=SHAPES, default="bank")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(
            CURATOR_NOW=NOW.isoformat(), XDG_CACHE_HOME=f"{home}/cache", XDG_CONFIG_HOME=home
        )
        for count in options.notes:
            bench = Bench(Path(home), count, options.shape, options.seed)
            for part in options.only:
                if part not in ("first_run", "cold"):
                    process([*CURATOR, "queue", "conflicts"])
                getattr(bench, part)()


if __name__ == "__main__":
    main()
