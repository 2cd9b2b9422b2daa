import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from reweave import Client, ReweaveError


def refusal(call, *args, **options):
    with pytest.raises(ReweaveError) as caught:
        call(*args, **options)
    return caught.value


def test_values_come_back_as_they_were_sent(client):
    said = {"id": 2**70, "text": 'Été 🙂 "{{ input }}"', "nothing": None}
    run = client.wait(client.start("echo", {"said": said}), timeout=60)
    assert (run.status, run.output) == ("COMPLETED", {"say": said})


def test_a_run_too_large_for_one_answer_is_read_in_pages(client):
    run = client.wait(client.start("bulky", {"text": "x" * 9000}), timeout=60)
    assert len({each.id for each in run.escalations}) == len(run.escalations) == 20


def test_one_key_gives_one_run(client):
    first, second = (client.start("echo", {"said": 1}, idempotency_key="once") for _ in range(2))
    assert first == second


def test_an_event_ends_a_wait(client):
    run_id = client.start("paid", {"id": 17})
    assert client.wait(run_id, until=["WAITING"], timeout=60).status == "WAITING"
    with pytest.raises(TimeoutError, match="WAITING"):
        client.wait(run_id, timeout=0)
    assert [client.send("paid", key=17, data=0, idempotency_key="p") for _ in range(2)] == [True, False]
    assert client.wait(run_id, timeout=60).output == {"paid": 0}


def test_an_approval_with_an_edit(client):
    run = client.wait(client.start("refund"), timeout=60)
    [approval] = run.escalations
    client.decide(approval.id, "APPROVE", edits={"amount": 5}, note="A part of it.")
    run = client.wait(run.id, timeout=60)
    assert (run.status, str(run.output["pay"]), run.escalations) == ("COMPLETED", "5", [])
    assert refusal(client.decide, approval.id, "REJECT").code == "CONFLICT"


def test_cancel(client):
    run_id = client.start("paid", {"id": 18})
    client.cancel(run_id, reason="Not wanted.")
    assert client.wait(run_id, timeout=60).status == "CANCELLED"


def test_refusals_name_their_cause(server, client):
    assert refusal(client.get, "none").code == "NOT_FOUND"
    assert "echo" in str(refusal(client.start, "ecko"))
    assert "JSON" in str(refusal(client.start, "echo", {"said": float("nan")}))
    assert refusal(Client(server.url, "wrong").get, "none").code == "UNAUTHENTICATED"
    assert "http://" in str(refusal(Client, "localhost:4000", "token"))
    assert "secret" not in str(refusal(Client, server.url, "secret\nline"))
    assert "secret" not in str(refusal(Client, server.url.replace("//", "//:secret@"), "token"))


def test_this_machine_is_reached_without_a_proxy(server, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        assert refusal(Client(server.url, server.tokens["operator"]).get, "none").code == "NOT_FOUND"


def test_a_timeout_of_a_proxy_is_no_refusal():
    class Impatient(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_error(408)

    with HTTPServer(("127.0.0.1", 0), Impatient) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        assert refusal(Client(f"http://127.0.0.1:{proxy.server_port}", "token").get, "none").code == "UNAVAILABLE"


def test_the_token_follows_no_redirect():
    paths = []

    class Redirect(BaseHTTPRequestHandler):
        def do_POST(self):
            paths.append(self.path)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Redirect) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        client = Client(f"http://127.0.0.1:{other.server_port}", "token")
        assert "HTTP 302" in str(refusal(client.get, "none"))
        other.shutdown()
    assert paths == ["/graphql"]
    assert refusal(client.wait, "none").code == "UNAVAILABLE"
