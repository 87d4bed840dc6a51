"""An agent's conversations with the real server."""

import asyncio

import pytest

from curator import Refused
from tests.agents.client import connected


def converse(folder, conversation):
    async def talk():
        async with connected(folder) as agent:
            await conversation(agent)

    asyncio.run(talk())


def test_the_loop(folder):
    title = "The ferry leaves at nine"

    async def conversation(agent):
        proposed = await agent.ask("propose_note", title=title, body="From pier two.")
        for name in (proposed["path"], title):
            with pytest.raises(Refused, match="no served note"):
                await agent.call("read", note=name)
        assert await agent.ask("search", query="ferry") == []
        assert await agent.call("context", task="ferry") == "No served note matches."

        done = folder.run("snapshot", "--screen", "inbox", "--keys", "a", "--write")
        assert done.returncode == 0, done.stderr
        (found,) = await agent.ask("search", query="ferry")
        assert found["reviewed"]
        assert "From pier two." in await agent.call("read", note=found["id"])

        newer = await agent.ask(
            "propose_note", title="Boats go at ten", body="New times.", supersedes=found["id"]
        )
        assert "pier two" in await agent.call("context", task="ferry")
        folder.vault.approve(newer["path"])
        for answer in (
            await agent.call("read", note=found["id"]),
            await agent.call("context", task="ferry"),
            await agent.call("search", query="ferry"),
        ):
            assert "Boats go at ten" in answer
            assert "pier two" not in answer

    converse(folder, conversation)


def test_every_other_tool_answers_and_none_changes_a_note(demo):
    before = demo.files()
    waiting = {item.id for item in demo.vault.queue()}

    async def conversation(agent):
        tools = (await agent.client.list_tools()).tools
        assert {tool.name for tool in tools if tool.annotations.read_only_hint} == set(
            "context search read neighbours path glossary loadout".split()
        )
        web = await agent.ask("neighbours", note="gateway", layers=["entity"])
        assert "checkout" in [node["id"] for node in web["nodes"]]
        assert len((await agent.ask("path", start="gateway", end="checkout"))["edges"]) == 1
        (term,) = await agent.ask("glossary", starting_with="gate")
        assert "The proxy" in term["described_by"]["text"]
        assert "make migrate" in await agent.call("loadout")
        assert demo.files() == before

        await agent.call("propose_change", note="k-canary", text="Wait an hour.", reason="Safer")
        await agent.call("report_contradiction", note="k-canary", other="k-ci-cache", reason="No")
        for is_new in (True, False):
            report = await agent.ask("report_seen_again", note="k-canary", source="run-9")
            assert report["created"] is is_new
        assert "make snapshots" in await agent.call("expand_skill", skill="restore-a-snapshot")
        assert "make migrate" not in await agent.call(
            "collapse_skill", skill="deploy-to-production"
        )
        assert "Waiting" in await agent.call("request_skill", skill="rotate-ticket-key")
        assert "deploy-to" not in await agent.call("choose_skills", tags=["database"])
        with pytest.raises(Refused, match="no served note"):
            await agent.call("propose_change", note="../x.md", text="x", reason="x")
        with pytest.raises(Refused, match="limit"):
            await agent.call("search", query="x", limit=0)

    converse(demo, conversation)
    after = demo.files()
    assert [path for path in before if after[path] != before[path]] == [".loadout-state.json"]
    raised = [item.kind for item in demo.vault.queue() if item.id not in waiting]
    assert sorted(raised) == ["contradiction", "delta", "delta"]
    assert demo.vault.log() == []
