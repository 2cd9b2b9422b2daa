"""A Reweave worker that needs only Python's standard library. In this folder:

    reweave serve &
    export REWEAVE_TOKEN=$(reweave token create --name python --role worker)
    python3 worker.py &
    reweave run workflows/words.yaml --input '{"text": "to be or not to be"}'

Put your own step in place of count_words. REWEAVE_URL names another server.
"""

import json
import os
import re
import sys
import threading
import time
import urllib.error
import urllib.request
from collections import Counter
from http.client import HTTPException

QUEUE = "words"
URL = os.environ.get("REWEAVE_URL", "http://127.0.0.1:4000").rstrip("/") + "/graphql"
TOKEN = os.environ.get("REWEAVE_TOKEN", "")
POLL_MS = 30_000
HEARTBEAT_S = 1  # Well inside a claim, which lasts 30 s by default.
RETRY_S = 1

CLAIM = "mutation($queue: String!, $waitMs: Int) { claimTasks(queue: $queue, waitMs: $waitMs) { token context } }"
HEARTBEAT = "mutation($token: String!) { heartbeatTask(token: $token) }"
COMPLETE = "mutation($token: String!, $output: JSON) { completeTask(token: $token, output: $output) }"
FAIL = "mutation($token: String!, $failure: JSON!) { failTask(token: $token, failure: $failure) }"


def count_words(context):
    """The step. It gets the action's context and returns the output. To fail, it raises."""
    words = re.findall(r"\w+", context["with"]["text"].lower())
    if not words:
        raise ValueError("the text has no words")
    return {"words": len(words), "commonest": Counter(words).most_common(1)[0][0]}


class Refused(Exception):
    """The server understood the request and said no, so sending it again would not help."""

    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["extensions"]["code"]


def post(body):
    """Returns the server's reply, or None if it is worth asking again."""
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"}
    request = urllib.request.Request(URL, body, headers)
    try:
        with urllib.request.urlopen(request, timeout=POLL_MS / 1000 + 15) as response:
            reply = json.load(response)
    except urllib.error.HTTPError as error:
        return None if error.code == 429 or error.code >= 500 else json.load(error)
    except (OSError, HTTPException):
        return None
    codes = [error["extensions"]["code"] for error in reply.get("errors", [])]
    return None if "UNAVAILABLE" in codes else reply


def ask(query, **variables):
    """Outlasts a server that is restarting. An answer that arrives twice counts once."""
    body = json.dumps({"query": query, "variables": variables}, allow_nan=False).encode()
    while (reply := post(body)) is None:
        print(f"{URL} is not available. Trying again.", file=sys.stderr)
        time.sleep(RETRY_S)
    if "errors" in reply:
        raise Refused(reply["errors"][0])
    return next(iter(reply["data"].values()))


def keep_claim(token, done):
    while not done.wait(HEARTBEAT_S) and ask(HEARTBEAT, token=token):
        pass


def answer(task, step):
    try:
        ask(COMPLETE, token=task["token"], output=step(task["context"]))
    except Exception as error:  # The step's own, or an output that is not JSON or is too large.
        ask(FAIL, token=task["token"], failure={"message": f"{type(error).__name__}: {error}"})


def work(task, step):
    done = threading.Event()
    threading.Thread(target=keep_claim, args=(task["token"], done), daemon=True).start()
    try:
        answer(task, step)
    except Refused as refusal:
        if refusal.code not in ("CONFLICT", "NOT_FOUND"):
            raise
        print(f"The task is no longer ours: {refusal}", file=sys.stderr)
    finally:
        done.set()


def main():
    if not TOKEN:
        sys.exit("Set REWEAVE_TOKEN to the output of: reweave token create --name python --role worker")
    try:
        while True:
            for task in ask(CLAIM, queue=QUEUE, waitMs=POLL_MS):
                work(task, count_words)
    except Refused as refusal:
        sys.exit(str(refusal))
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
