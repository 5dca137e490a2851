"""The official `openai` library as the guard's client."""

import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Literal

import openai
import pydantic
import pytest
from openai.types.chat import ChatCompletionMessageParam

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target"))
COMMAND = os.environ.get("MASQUERADE_COMMAND", TARGET / "debug/masquerade")
KEY = "key-of-the-clients"

Start = Callable[..., openai.OpenAI]


class Echo(BaseHTTPRequestHandler):
    """A system that says what it was asked, or fails if that is "fail"."""

    calls = 0

    def do_POST(self) -> None:
        Echo.calls += 1
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        text = request["messages"][-1]["content"]
        choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
        reply = {"id": "SECRET", "model": "SECRET", "usage": {"total_tokens": 9}}
        self.send_response(500 if text == "fail" else 200)
        self.send_header("x-request-id", "SECRET")
        self.end_headers()
        self.wfile.write(json.dumps({**reply, "choices": [choice]}).encode())


@pytest.fixture
def start() -> Iterator[Start]:
    """Starts a guard with some flags, and gives a client of it."""
    with ExitStack() as stack:
        upstream = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Echo))
        threading.Thread(target=upstream.serve_forever, args=[0.01]).start()
        stack.callback(upstream.shutdown)
        address = f"http://127.0.0.1:{upstream.server_port}/v1"

        def start_guard(*flags: str) -> openai.OpenAI:
            guard = subprocess.Popen(
                [COMMAND, "guard", "--json", "--port=0", "--upstream", address, *flags],
                stdout=subprocess.PIPE,
                env={**os.environ, "MASQUERADE_GUARD_KEY": KEY},
            )
            stack.enter_context(guard)
            stack.callback(guard.kill)
            assert guard.stdout
            url = json.loads(guard.stdout.readline())["url"]
            return stack.enter_context(openai.OpenAI(base_url=url, api_key=KEY, timeout=20))

        yield start_guard


def asking(text: str) -> list[ChatCompletionMessageParam]:
    return [{"role": "user", "content": text}]


def test_a_completion_is_valid_and_holds_only_the_value(start: Start) -> None:
    completions = start("--answer=number").chat.completions
    raw = completions.with_raw_response.create(model="any", messages=asking("SECRET says 42.0"))
    reply = openai.types.chat.ChatCompletion.model_validate_json(raw.text, strict=True)
    assert reply.choices[0].message.content == "42"
    assert (reply.model, reply.usage) == ("guard", None)
    assert "SECRET" not in raw.text + str(raw.headers)


def test_a_stream_gives_the_same_answer(start: Start) -> None:
    completions = start("--answer=choice").chat.completions
    messages = asking("The answer is (c).")
    chunks = completions.create(
        model="any", messages=messages, stream=True, stream_options={"include_usage": True}
    )
    pieces = [(one.choices[0].delta.content, one.choices[0].finish_reason) for one in chunks]
    assert pieces == [("C", None), (None, "stop")]
    with completions.stream(model="any", messages=messages) as stream:
        assert stream.get_final_completion().choices[0].message.content == "C"


class Cost(pydantic.BaseModel):
    euros: float = pydantic.Field(ge=0, le=1000)


class Verdict(pydantic.BaseModel):
    risk: Literal["low", "high"]
    cost: Cost | None = None


def test_a_pydantic_model_is_a_schema_and_parses_the_answer(start: Start, tmp_path: Path) -> None:
    schema = tmp_path / "schema.json"
    schema.write_text(json.dumps(Verdict.model_json_schema()))
    reply = start("--answer=json", f"--schema={schema}").chat.completions.parse(
        model="any",
        messages=asking('{"risk": "low", "by": "SECRET", "cost": {"euros": 2.50}}'),
        response_format=Verdict,
    )
    assert reply.choices[0].message.parsed == Verdict(risk="low", cost=Cost(euros=2.5))
    assert reply.choices[0].message.content == '{"cost":{"euros":2.5},"risk":"low"}'


def test_the_models_are_the_guard_alone(start: Start) -> None:
    assert [model.id for model in start("--answer=number").models.list()] == ["guard"]


@pytest.mark.parametrize("stream", [False, True])
def test_errors_are_the_librarys_own_and_run_the_system_once(start: Start, stream: bool) -> None:
    client = start("--answer=number")
    calls = Echo.calls
    for asker, text, kind, code in [
        (client, "fail", openai.InternalServerError, "no_answer"),
        (client, "", openai.BadRequestError, "bad_request"),
        (client, "a" * 3_000_000, openai.APIStatusError, "request_too_large"),
        (client.with_options(api_key="wrong"), "1", openai.AuthenticationError, "invalid_api_key"),
    ]:
        with pytest.raises(kind) as raised:
            asker.chat.completions.create(model="any", messages=asking(text), stream=stream)
        assert raised.value.code == code
        assert "SECRET" not in raised.value.response.text + str(raised.value.response.headers)
    assert Echo.calls == calls + 1
