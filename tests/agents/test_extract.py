"""What `read_run` drafts from each shape of run, and what it leaves alone."""

import json

import pytest
from markdown_it import MarkdownIt

from curator.agents.extract import read_run
from curator.model.errors import Refused

NO_YAML = """Traceback (most recent call last):
  File "/srv/shop/app.py", line 3, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'"""
YAML_TITLE = (
    "`ModuleNotFoundError: No module named 'yaml'` from `python app.py`"
    " is fixed by `pip install pyyaml`"
)


def ok(command, output="", said=""):
    return {"tool": "Bash", "input": {"command": command}, "output": output, "said": said}


def bad(command, output, said=""):
    return ok(command, output, said) | {"failed": True}


def edit(path, text, said=""):
    change = {"file_path": path, "old_string": "old", "new_string": text}
    return {"tool": "Edit", "input": change, "output": "The file was updated.", "said": said}


def call(tool, arguments, output):
    return {"tool": tool, "input": arguments, "output": json.dumps(output), "said": ""}


YAML_STEPS = [
    bad("python app.py", NO_YAML),
    ok("cat requirements.txt", "flask"),
    ok("pip install pyyaml", "Successfully installed pyyaml-6.0.2", "PyYAML is not installed."),
    ok("python app.py", "Listening on port 8000"),
]


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def transcript(steps, **envelope):
    envelope = {"sessionId": "s-1", "cwd": "/srv/shop", "isSidechain": False} | envelope
    lines = [{"type": "summary", "summary": "Start the shop"}]
    for number, step in enumerate(steps):
        use = {"type": "tool_use", "id": f"t{number}", "name": step["tool"], "input": step["input"]}
        result = {
            "type": "tool_result",
            "tool_use_id": f"t{number}",
            "content": "Exit code 1\n" * step.get("failed", False) + step["output"],
            "is_error": step.get("failed", False),
        }
        said = {"type": "text", "text": step["said"]}
        for role, block in (("assistant", said), ("assistant", use), ("user", result)):
            lines.append({"type": role, "message": {"role": role, "content": [block]}} | envelope)
    return jsonl(lines)


def chat(steps):
    messages = [{"role": "user", "content": "Start the shop"}]
    for number, step in enumerate(steps):
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        calls = [{"id": f"c{number}", "type": "function", "function": function}]
        messages.append({"role": "assistant", "content": step["said"] or None, "tool_calls": calls})
        messages.append({"role": "tool", "tool_call_id": f"c{number}", "content": step["output"]})
    return messages


def responses(steps):
    for number, step in enumerate(steps):
        arguments = json.dumps({"command": ["bash", "-lc", step["input"]["command"]]})
        metadata = {"exit_code": int(step.get("failed", False))}
        output = json.dumps({"output": step["output"], "metadata": metadata})
        yield {
            "type": "function_call",
            "call_id": f"c{number}",
            "name": "sh",
            "arguments": arguments,
        }
        yield {"type": "function_call_output", "call_id": f"c{number}", "output": output}


def trajectory(steps, success=True):
    return {
        "id": "t-7",
        "task": {"description": "Start the shop", "domain": "retail"},
        "steps": [
            {
                "thought": step["said"],
                "action": step["input"].get(
                    "command", {"tool": step["tool"], "input": step["input"]}
                ),
                "observation": step["output"],
            }
            for step in steps
        ],
        "outcome": {"success": success},
    }


SHAPES = {
    "transcript": transcript,
    "chat": lambda steps: json.dumps(chat(steps), indent=2),
    "trajectory": lambda steps: json.dumps(trajectory(steps)),
}


@pytest.fixture
def extract(tmp_path):
    def read(content):
        path = tmp_path / "run.jsonl"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_run(path)

    return read


def titles(extraction):
    return [draft.title for draft in extraction.drafts]


@pytest.mark.parametrize(
    "content",
    [
        transcript(YAML_STEPS),
        "\ufeff" + transcript(YAML_STEPS).replace("\n", "\r\n"),
        json.dumps(chat(YAML_STEPS)),
        json.dumps({"model": "any", "messages": chat(YAML_STEPS)}),
        jsonl(chat(YAML_STEPS)),
        jsonl([{"messages": chat(YAML_STEPS)}] * 2),
        jsonl(responses(YAML_STEPS)),
        json.dumps(trajectory(YAML_STEPS), indent=2),
        json.dumps([trajectory([]), trajectory(YAML_STEPS)]),
    ],
    ids=lambda content: str(len(content)),
)
def test_every_shape_gives_the_same_note(extract, content):
    extraction = extract(content)
    assert titles(extraction) == [YAML_TITLE]
    assert extraction.skipped_lines == 0
    assert extraction.drafts[0].entities == ("python", "yaml")


def test_the_body_quotes_the_evidence(extract):
    body = extract(transcript(YAML_STEPS)).drafts[0].body
    for evidence in ("import yaml", "PyYAML is not installed.", "$ pip install", "port 8000"):
        assert evidence in body


def test_a_run_keeps_its_own_id_and_domain(extract):
    drafts = [extract(SHAPES[name](YAML_STEPS)).drafts[0] for name in ("transcript", "trajectory")]
    assert [(draft.run_id, draft.domain) for draft in drafts] == [
        ("s-1", "shop"),
        ("t-7", "retail"),
    ]


def test_a_run_without_an_id_is_named_by_its_content(extract):
    def run_id(content):
        return extract(content).drafts[0].run_id

    assert run_id(jsonl(chat(YAML_STEPS))) == run_id(json.dumps(chat(YAML_STEPS)))
    assert run_id(jsonl(chat(YAML_STEPS))) != run_id(jsonl(chat([*YAML_STEPS, ok("ls")])))


LESSONS = {
    "only the fix that worked": (
        [
            bad("python app.py", NO_YAML),
            ok("pip install --upgrade pip", "Successfully installed pip-25.0"),
            *YAML_STEPS,
        ],
        [YAML_TITLE],
    ),
    "one error after another": (
        [
            *YAML_STEPS[:3],
            bad("python app.py", "sqlite3.OperationalError: no such table: orders"),
            ok("alembic upgrade head"),
            YAML_STEPS[3],
        ],
        [
            YAML_TITLE,
            "`sqlite3.OperationalError: no such table: orders` from `python app.py`"
            " is fixed by `alembic upgrade head`",
        ],
    ),
    "a pipe hides the exit code": (
        [ok("cd shop && python app.py 2>&1 | tail -5", NO_YAML), *YAML_STEPS[1:]],
        [YAML_TITLE],
    ),
    "the fix and the retry in one command": (
        [YAML_STEPS[0], ok("pip install pyyaml && python app.py", "Listening")],
        [YAML_TITLE],
    ),
    "a settings file": (
        [
            bad("npx jest", "ReferenceError: document is not defined"),
            edit("/srv/shop/jest.config.js", "testEnvironment: 'jsdom'"),
            ok("npx jest", "Tests: 12 passed, 0 failed"),
        ],
        [
            "`ReferenceError: document is not defined` from `npx jest`"
            " is fixed by editing `jest.config.js`"
        ],
    ),
    "an option": (
        [
            bad("npm install", "npm ERR! code ERESOLVE\nnpm ERR! ERESOLVE could not resolve"),
            ok("npm install --legacy-peer-deps", "added 812 packages"),
        ],
        [
            "`npm install` fails with `ERESOLVE could not resolve`",
            "`npm install --legacy-peer-deps` works where `npm install` fails",
        ],
    ),
    "another program": (
        [
            bad("docker-compose up -d", "bash: docker-compose: command not found"),
            ok("docker compose up -d", "Container db Started"),
        ],
        [
            "`docker-compose up -d` fails with `bash: docker-compose: command not found`",
            "`docker compose up -d` works where `docker-compose up -d` fails",
        ],
    ),
    "a variable": (
        [
            bad("make migrate", "Error: DATABASE_URL environment variable is not set"),
            ok("source .env"),
            ok("make migrate", "Applied 3 migrations"),
        ],
        [
            "`make migrate` requires `DATABASE_URL` to be set",
            "`DATABASE_URL environment variable is not set` from `make migrate`"
            " is fixed by `source .env`",
        ],
    ),
    "a tool that is no shell": (
        [
            call("export", {"rows": 5000}, {"error": {"message": "batch too large"}}),
            call("export", {"rows": 500}, {"written": 500}),
        ],
        [
            "`export(rows=5000)` fails with `batch too large`",
            "`export(rows=500)` works where `export(rows=5000)` fails",
        ],
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("lesson", LESSONS)
def test_lessons(extract, shape, lesson):
    steps, expected = LESSONS[lesson]
    assert titles(extract(SHAPES[shape](steps))) == expected


@pytest.mark.parametrize("lesson", ["an option", "a variable"])
def test_a_recovery_names_its_cause(extract, lesson):
    cause, recovery = extract(transcript(LESSONS[lesson][0])).drafts
    assert (cause.caused_by, recovery.caused_by) == (None, cause.title)


def test_only_a_successful_run_vouches_for_a_fix_that_was_not_retried(extract):
    assert titles(extract(json.dumps(trajectory(YAML_STEPS[:3])))) == [YAML_TITLE]
    assert titles(extract(json.dumps(trajectory(YAML_STEPS[:3], success=False)))) == []


@pytest.mark.parametrize(
    ("output", "title"),
    [
        (
            "ERROR: Package 'shop' requires a different Python: 3.9.2 not in '>=3.11'",
            "shop requires Python >=3.11",
        ),
        ("go: go.mod requires go >= 1.22.0 (running go 1.20.4)", "go.mod requires go >= 1.22.0"),
        (
            "error: it requires rustc 1.74 or newer, while 1.70 is active",
            "`make` requires rustc 1.74 or newer",
        ),
        (
            'The engine "node" is incompatible with this module. Expected version ">=18".',
            "`make` requires node >=18",
        ),
        ("CMake 3.20 or higher is required.", "`make` requires CMake 3.20 or higher"),
        ("You must set max_connections to 200", "`make` requires `max_connections` to be set"),
        ("error: 'user.email' must be configured", "`make` requires `user.email` to be set"),
        ("KeyError: 'SENTRY_DSN'", "`make` requires `SENTRY_DSN` to be set"),
        (
            "Missing required environment variable: API_TOKEN",
            "`make` requires `API_TOKEN` to be set",
        ),
    ],
)
def test_requirements(extract, output, title):
    assert titles(extract(transcript([bad("make", output)]))) == [title]


def test_a_warning_can_state_a_requirement(extract):
    warning = ok("npm ci", "npm warn EBADENGINE   required: { node: '>=20' },\nadded 3 packages")
    assert titles(extract(transcript([warning]))) == ["`npm ci` requires node >=20"]


def test_the_agents_claim_counts_when_the_run_bears_it_out(extract):
    claim = ok("ls", said="This project requires Node 20 or later.")
    seen = ok("cat package.json", '{"engines": {"node": ">=20"}}')
    assert titles(extract(transcript([seen, claim]))) == [
        "The `shop` project requires Node 20 or later"
    ]
    assert titles(extract(transcript([ok("ls"), claim]))) == []


def test_the_agents_claim_counts_when_it_acts_on_it(extract):
    upgrade = ok("nvm use 20", "Now using node v20.1.0", "Vite 5 requires Node 18 or newer.")
    assert titles(extract(transcript([upgrade]))) == ["Vite 5 requires Node 18 or newer"]


def test_a_step_that_the_agent_calls_the_fix_needs_no_retry(extract):
    failure = bad("make", "TypeError: fetch is not a function")
    fix = ok("nvm use 20", said="Fixing it with a newer runtime.")
    assert titles(extract(json.dumps(trajectory([failure, fix])))) == [
        "`TypeError: fetch is not a function` from `make` is fixed by `nvm use 20`"
    ]


def test_closing_words_do_not_displace_the_diagnosis(extract):
    messages = [*chat(YAML_STEPS), {"role": "assistant", "content": "The docs are missing."}]
    [draft] = extract(json.dumps(messages)).drafts
    assert "The agent said:\n\n```text\nPyYAML is not installed.\n" in draft.body


NO_LESSONS = {
    "all went well": [ok("make", "0 errors, 0 failed"), ok("git commit -m 'Fix error: x'")],
    "reading about errors": [ok("cat app.log", NO_YAML), ok("make"), ok("cat app.log", "fine")],
    "a search with no match": [bad("grep -r foo .", ""), ok("grep -ri foo .", "a.py: Foo")],
    "never solved": [*YAML_STEPS[:3], YAML_STEPS[0]],
    "luck": [bad("make", "Error: connection reset"), ok("sleep 5 && make -v")],
    "a typo": [bad("pytets -q", "bash: pytets: command not found"), ok("pytest -q", "3 passed")],
    "a mistyped subcommand": [
        bad("npm run biuld", 'npm error Missing script: "biuld"'),
        ok("npm run build", "built", "I'll use build instead."),
    ],
    "a wrong path": [
        bad("python run.py", "python: can't open file 'run.py': No such file or directory"),
        ok("python src/run.py", "done"),
    ],
    "test-driven work": [
        bad("pytest", "E   AssertionError: assert 3 == 4\n1 failed"),
        edit("cart.py", "return total + 1", "It fails because shipping is missing."),
        ok("pytest", "1 passed"),
    ],
    "the agent's own slip": [
        edit("cart.py", "total + None"),
        bad("python cart.py", "TypeError: unsupported operand"),
        edit("cart.py", "total + 0", "That broke because I added None."),
        ok("python cart.py", "4"),
    ],
    "editing through the shell": [
        bad("pytest", "E   assert 1 == 2\n1 failed"),
        ok("sed -i s/1/2/ cart.py"),
        ok("pytest", "1 passed"),
    ],
    "a linter's own fix": [bad("ruff check", "Found 1 error."), ok("ruff check --fix")],
    "a throwaway script": [
        bad('python -c "print(rows[1])"', "KeyError: 1"),
        ok('python -c "print(rows)"', "{}"),
    ],
    "a mistyped argument": [
        call("get_weather", {"city": "Pariss"}, {"error": "unknown city"}),
        call("get_weather", {"city": "Paris"}, {"celsius": 3}),
    ],
    "other tests pass": [
        bad("pytest tests/test_cart.py", "E   OSError: disk full"),
        ok("pytest tests/test_users.py", "3 passed"),
    ],
    "moving on": [
        bad("make docs", "Error: no theme"),
        ok("git push", "done", "That is not my task."),
    ],
    "refused by the user": [
        bad("rm -r build", "The user doesn't want to proceed with this tool use."),
        ok("rm -r build/tmp", said="I'll remove only tmp instead."),
    ],
    "counts are no versions": [
        bad("make", "Error: password must be at least 8 characters; upload needs about 5 minutes")
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", NO_LESSONS)
def test_routine_work_gives_nothing(extract, shape, name):
    assert titles(extract(SHAPES[shape](NO_LESSONS[name]))) == []


def test_a_subagents_success_is_not_its_parents(extract):
    content = transcript(YAML_STEPS[:1]) + transcript(YAML_STEPS[1:], isSidechain=True)
    assert titles(extract(content)) == []


def test_evidence_is_bounded_and_cannot_leave_its_fence(extract):
    noise = "compiling a module\n" * 2000
    output = f"{noise}```\n# Heading\n<!-- hidden -->\n\x1b[31mError: no `disk`\x1b[0m\n{noise}"
    [draft] = extract(transcript([bad("make", output), ok("make clean"), ok("make")])).drafts
    blocks = {token.type for token in MarkdownIt().parse(draft.body)}
    assert blocks == {"paragraph_open", "inline", "paragraph_close", "fence"}
    assert "<!-- hidden -->\nError: no `disk`\n" in draft.body
    assert len(draft.body) < 1000


def test_bad_lines_are_skipped_and_counted(extract):
    bad_lines = [b"{cut", b"42", b'{"type": "user", "message": 7}', b"\xff\xfe", b"[" * 100_000]
    steps = [ok("ls", "one\u2028line"), *YAML_STEPS]
    extraction = extract(b"\n\n".join([*bad_lines, transcript(steps).encode()]))
    assert (titles(extraction), extraction.skipped_lines) == ([YAML_TITLE], len(bad_lines))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "empty"),
        ("# A note\n", "neither JSON nor JSON Lines"),
        ('{"name": "shop"}', "no Claude Code transcript"),
        ("[]", "no Claude Code transcript"),
        ('{"id": "t", "steps": 3}', r"\$\.steps"),
    ],
)
def test_a_file_that_is_no_run_is_refused(extract, content, cause):
    with pytest.raises(Refused, match=cause):
        extract(content)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(Refused, match="Can't read"):
        read_run(tmp_path / "absent.jsonl")
