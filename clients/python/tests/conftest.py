import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from reweave import Client, Worker

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples/python-worker"

WORKFLOWS = {
    "echo": {"nodes": {"say": {"value": "{{ input.said }}"}}},
    "paid": {"nodes": {"paid": {"wait": {"event": "paid", "key": "{{ input.id }}"}}}},
    "refund": {
        "nodes": {"pay": {"run": ["echo", "{{ with.amount }}"], "with": {"amount": 9}, "approve": {"edit": ["amount"]}}}
    },
    "bulky": {"nodes": {f"pay{n}": {"run": "true", "approve": True} for n in range(20)}},
    "task": {"nodes": {"work": {"worker": "work", "with": {"n": "{{ input.n }}"}}}},
    "hinted": {
        "nodes": {
            "rates": {"worker": "rates", "idempotent": True},
            "price": {"worker": "price", "idempotent": True},
        }
    },
}


class Server:
    """The built `reweave serve`, on loopback."""

    def __init__(self, directory):
        self.directory = directory
        shutil.copytree(EXAMPLE / "workflows", directory / "workflows")
        for name, workflow in WORKFLOWS.items():
            (directory / f"workflows/{name}.json").write_text(json.dumps(workflow))
        (directory / "reweave.yaml").write_text("lease: 2s\nretry: { delay: 10ms }\nlimits: { valueBytes: 10000 }\n")
        self.start(0)
        self.tokens = {role: self.token(role) for role in ("operator", "worker")}

    def reweave(self, *args):
        command = ["node", ROOT / "dist/reweave.js", *args, "--json"]
        return subprocess.Popen(command, cwd=self.directory, stdout=subprocess.PIPE, text=True)

    def token(self, role):
        return json.loads(self.reweave("token", "create", "--name", role, "--role", role).communicate()[0])["token"]

    def start(self, port):
        self.process = self.reweave("serve", "--port", str(port))
        self.url = json.loads(self.process.stdout.readline())["url"]

    def stop(self):
        self.process.terminate()
        self.process.communicate()

    def restart(self):
        self.stop()
        self.start(self.url.rsplit(":", 1)[1])


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("project"))
    yield server
    server.stop()


@pytest.fixture
def client(server):
    return Client(server.url, server.tokens["operator"])


@pytest.fixture
def work(server):
    """Starts a worker with a step for each named queue."""
    running = []

    def start(**steps):
        worker = Worker(server.url, server.tokens["worker"])
        for queue, step in steps.items():
            worker.step(queue)(step)
        thread = threading.Thread(target=worker.run, daemon=True)
        thread.start()
        running.append((worker, thread))
        return worker, thread

    yield start
    for worker, thread in running:
        worker.stop()
        thread.join(60)


@pytest.fixture
def example(server):
    environment = {"REWEAVE_URL": server.url, "REWEAVE_TOKEN": server.tokens["worker"]}
    process = subprocess.Popen([sys.executable, EXAMPLE / "worker.py"], env=environment)
    yield process
    process.kill()
