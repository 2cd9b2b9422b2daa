import json
import sqlite3
import sys
import time
from contextlib import closing
from threading import Event
from urllib.request import Request, urlopen

import pytest

from reweave import ReweaveError, Scored, StepFailure, Worker

CLAIM_S = 6


def read(client, run_id, fields):
    return client.graphql(f"query($id: ID!) {{ run(id: $id) {{ {fields} }} }}", {"id": run_id})["run"]


def first_failure(client, run_id):
    client.wait(run_id, timeout=60)
    return read(client, run_id, "nodes { attempts { failure { kind message } } }")["nodes"][0]["attempts"][0]["failure"]


def test_the_example_outlasts_a_restart_and_stops_on_sigterm(server, client, example):
    failure = first_failure(client, client.start("words", {"text": "?!"}))
    assert failure == {"kind": "INVALID_REQUEST", "message": "The text has no words."}
    server.restart()
    run = client.wait(client.start("words", {"text": "Été, été et hiver"}), timeout=60)
    assert run.output == {"count": {"words": 4, "commonest": "été"}}
    example.terminate()
    assert example.wait(60) == 0


def test_an_async_step_with_scores(client, work):
    async def double(task):
        return Scored(task.args["n"] * 2, {"accuracy": 0.5})

    work(work=double)
    run = client.wait(client.start("task", {"n": 21}), timeout=60)
    assert run.output == {"work": 42}
    assert read(client, run.id, "nodes { scores }")["nodes"] == [{"scores": {"accuracy": 0.5}}]


def test_a_step_uploads_and_downloads_with_its_token(server, client, work):
    def copy(task):
        headers = {"Authorization": f"Bearer {server.tokens['worker']}", "Reweave-Task": task.token}
        with urlopen(Request(f"{server.url}/files?name=a.txt", b"Hello", headers)) as reply:
            file = json.load(reply)
        with urlopen(Request(f"{server.url}/files/{file['$file']}", headers=headers)) as reply:
            return [file["name"], reply.read().decode(), task.token in repr(task)]

    work(work=copy)
    assert client.wait(client.start("task", {"n": 1}), timeout=60).output == {"work": ["a.txt", "Hello", False]}


def test_whatever_goes_wrong_in_a_step_is_its_failure(client, work):
    class Unprintable(Exception):
        def __str__(self):
            return self.missing

    def throw(error):
        raise error

    steps = [
        lambda: 1 / 0,
        lambda: sys.exit(3),
        lambda: {1, 2},
        lambda: Scored(1, {"accuracy": 7}),
        lambda: Scored(1, 0.9),
        lambda: throw(Unprintable()),
        lambda: throw(StepFailure("No rates.", blocked_on={"rates"})),
    ]
    work(work=lambda task: steps[task.args["n"]]())
    messages = [first_failure(client, client.start("task", {"n": n}))["message"] for n in range(len(steps))]
    assert messages[:2] == ["ZeroDivisionError: division by zero", "SystemExit: 3"]
    assert "set is not JSON serializable" in messages[2]
    assert "output was refused" in messages[3]
    assert messages[4].startswith("TypeError")
    assert messages[5:] == ["Unprintable", "No rates."]


def test_a_hint_repairs_the_graph(client, work):
    def price(task):
        if "rates" not in task.needs:
            raise StepFailure("There are no rates.", blocked_on="rates")
        return task.needs["rates"] * 10

    work(rates=lambda task: 2, price=price)
    run = client.wait(client.start("hinted"), timeout=60)
    assert run.output["price"] == 20
    assert {"type": "ADD_EDGE"} in read(client, run.id, "mutations { type }")["mutations"]


def test_a_stop_finishes_a_step_that_outlasts_its_claim(client, work):
    def slow(task):
        worker.stop()
        time.sleep(CLAIM_S + 1)
        return task.attempt

    worker, thread = work(work=slow)
    run_id = client.start("task", {"n": 1})
    thread.join(60)
    assert not thread.is_alive()
    assert client.wait(run_id, timeout=60).output == {"work": 1}


def test_an_answer_outlasts_a_fault_of_the_server(server, client, work, caplog):
    def change_store(statement):
        with closing(sqlite3.connect(server.directory / ".reweave/default/reweave.db", timeout=60)) as store:
            store.execute(statement)

    def repair(record):
        if "The server failed" in record.getMessage():
            change_store("DROP TRIGGER IF EXISTS fault")
        return True

    change_store("CREATE TRIGGER fault BEFORE UPDATE OF result ON Task BEGIN SELECT RAISE(ABORT, 'fault'); END")
    caplog.handler.addFilter(repair)
    work(work=lambda task: task.attempt)
    run = client.wait(client.start("task", {"n": 1}), timeout=60)
    caplog.handler.removeFilter(repair)
    assert "The server failed" in caplog.text
    assert run.output == {"work": 1}


def test_a_step_learns_that_its_run_was_cancelled(client, work):
    started, told = Event(), Event()

    def endless(task):
        started.set()
        if task.cancelled.wait(60):
            told.set()

    work(work=endless)
    run_id = client.start("task", {"n": 1})
    assert started.wait(60)
    client.cancel(run_id)
    assert told.wait(60)


def test_a_token_of_the_wrong_role_ends_the_worker(server):
    worker = Worker(server.url, server.tokens["operator"])
    worker.step("work")(print)
    with pytest.raises(ReweaveError, match="WORKER"):
        worker.run()
