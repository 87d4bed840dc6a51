"""No secret reaches a draft. Each one here is fake, and put together at run time."""

import base64
import json
import socket

import pytest

from curator.agents.extract import read_run

FAKE = "fake" + "0" * 4 + "fake"
DASHES = "-" * 5


def encoded(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


def pem(edge):
    return f"{DASHES}{edge} RSA PRIVATE KEY{DASHES}"


@pytest.fixture
def extract(tmp_path):
    def read(output="Error: denied", fix="make login", run_id="t-1", domain="ops"):
        steps = [("make deploy", output), (fix, ""), ("make deploy", "done")]
        run = {
            "id": run_id,
            "task": {"domain": domain},
            "steps": [{"action": action, "observation": seen} for action, seen in steps],
        }
        path = tmp_path / "run.json"
        path.write_text(json.dumps(run))
        return read_run(path).drafts[-1]

    return read


@pytest.mark.parametrize(
    "text",
    [
        f"postgres://app:{FAKE}@db/shop",
        f"redis://:p@{FAKE}@cache",
        f"Authorization: Bearer {FAKE}",
        f"Authorization: Basic {FAKE}",
        f"STRIPE_KEY={FAKE}",
        f"PGPASSWORD={FAKE}",
        f"DB_PASS='two words {FAKE}'",
        f"SECRET_KEY_BASE = {FAKE}",
        f"token: {FAKE}",
        f"X-Api-Key: {FAKE}",
        json.dumps({"apiKey": FAKE}),
        json.dumps(json.dumps({"password": FAKE})),
        f"--password {FAKE}",
        f"mysql -u root -p{FAKE}",
        f"docker login -u me -p {FAKE}",
        f"curl -u me:{FAKE}",
        f"the password is {FAKE}",
        "ghp" + "_" + FAKE * 3,
        "sk" + "-ant-" + FAKE * 2,
        "AKIA" + FAKE.upper() + "FAKE",
        ".".join([encoded('{"alg":"none"}'), encoded('{"sub":"nobody"}'), FAKE]),
    ],
    ids=lambda text: text[:12],
)
def test_a_secret_is_masked_in_output_and_commands(extract, text):
    for draft in (extract(output=f"Error: denied {text}"), extract(fix=f"tool {text}")):
        assert "fake" not in repr(draft).lower()
        assert "[REDACTED]" in draft.body


@pytest.mark.parametrize("ending", [pem("END"), ""])
def test_a_whole_key_block_is_masked(extract, ending):
    draft = extract(output="\n".join(["Error: bad key", pem("BEGIN"), *[FAKE] * 30, ending]))
    assert FAKE not in draft.body
    assert "Error: bad key\n[REDACTED]" in draft.body


@pytest.mark.parametrize("padding", range(150, 200, 10))
def test_cutting_a_line_leaves_no_part_of_a_secret(extract, padding):
    draft = extract(output="Error: " + "x " * (padding // 2) + "ghp" + "_" + FAKE * 3)
    assert "ghp" not in repr(draft)


def test_a_secret_is_masked_where_it_is_repeated_without_a_label(extract):
    draft = extract(output=f"Error: {FAKE} was refused", fix=f"export API_TOKEN={FAKE}")
    assert FAKE not in repr(draft)


def test_the_id_and_domain_are_redacted_too(extract):
    draft = extract(run_id=f"token={FAKE}", domain=f"password={FAKE}")
    assert FAKE not in repr(draft)
    assert draft.run_id.startswith("run-")


@pytest.mark.parametrize(
    "fix",
    [
        "export NODE_OPTIONS=--max-old-space-size=4096",
        "export API_TOKEN=$CI_TOKEN",
        "git checkout " + "0123abcd" * 5,
        "mkdir -p build/keys",
    ],
)
def test_what_is_no_secret_stays(extract, fix):
    assert fix in extract(fix=fix).body


def test_secrets_are_not_verified_online(extract, monkeypatch):
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    draft = extract(output="Error: denied " + "sk" + "_live_" + FAKE * 2)
    assert FAKE not in repr(draft)
    assert attempts == []
