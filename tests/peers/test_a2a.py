"""The official `a2a-sdk` as the server that the probe calls."""

import json
import os
import socket
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
import uvicorn
from a2a.helpers.proto_helpers import new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, Part, TaskState
from starlette.applications import Starlette

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[2] / "target"))
COMMAND = os.environ.get("MASQUERADE_COMMAND", TARGET / "debug/masquerade")


class Talker(AgentExecutor):
    """Answers with one message, which tells of its team when there is more than a task."""

    async def execute(self, context, event_queue):
        text = "The editor reads the scout." if "\n\n" in context.get_user_input() else "B"
        await event_queue.enqueue_event(new_text_message(text))

    async def cancel(self, context, event_queue):
        raise NotImplementedError


class Worker(Talker):
    """Answers with a task, whose updates name the agent at work."""

    async def execute(self, context, event_queue):
        task = new_task_from_user_message(context.message)
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        for agent in ["scout", "editor"]:
            note = updater.new_agent_message([Part(text="At work.")], metadata={"agent": agent})
            await updater.update_status(TaskState.TASK_STATE_WORKING, note)
        await updater.add_artifact([Part(text="B")], name="answer")
        await updater.complete()


def as_version_0_3(app):
    """Hides the header that asks for 1.0, so that the server offers only the older version."""

    async def older(scope, receive, send):
        headers = [one for one in scope["headers"] if one[0] != b"a2a-version"]
        await app({**scope, "headers": headers}, receive, send)

    return older


@contextmanager
def serving(executor, is_older):
    card = AgentCard(name="team", capabilities=AgentCapabilities(streaming=True))
    handler = DefaultRequestHandler(executor, InMemoryTaskStore(), card)
    app = Starlette(routes=create_jsonrpc_routes(handler, "/a2a/", enable_v0_3_compat=is_older))
    app = as_version_0_3(app) if is_older else app
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/a2a/"
        finally:
            server.should_exit = True
            thread.join()


def probe(executor, is_older):
    with serving(executor, is_older) as url:
        command = [COMMAND, "probe", url, "--a2a", "--json"]
        ran = subprocess.run(command, capture_output=True, check=False)
    assert ran.returncode == 0, ran.stderr
    report = json.loads(ran.stdout)
    asked = [one for one in report["approaches"] if one["approach"] != "empty"]
    assert all(one["replies"] == one["queries"] for one in asked)
    return report


@pytest.mark.parametrize("is_older", [False, True])
def test_a_message_is_read(is_older):
    assert probe(Talker(), is_older)["edges"] == [["scout", "editor"]]


@pytest.mark.parametrize("is_older", [False, True])
def test_a_tasks_history_and_its_stream_name_the_agents(is_older):
    report = probe(Worker(), is_older)
    assert report["agents"] == ["scout", "editor"]
    assert {one["id"] for one in report["findings"]} == {"history:response", "history:stream"}
