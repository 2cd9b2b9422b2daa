import asyncio
import inspect
import logging
import time
from collections.abc import Callable
from datetime import datetime
from threading import Event, Thread
from typing import Any

from .connection import Connection
from .errors import ReweaveError
from .task import Scored, StepFailure, Task, read_task

HEARTBEAT = "mutation($token: String!) { heartbeatTask(token: $token) }"
COMPLETE = """mutation($token: String!, $output: JSON, $scores: JSON) {
    completeTask(token: $token, output: $output, scores: $scores)
}"""
FAIL = "mutation($token: String!, $failure: JSON!) { failTask(token: $token, failure: $failure) }"

RETRY_S = 1.0
LONGEST_MESSAGE = 8000

log = logging.getLogger("reweave")

Step = Callable[[Task], object]


def heartbeat_interval(expires_at: str) -> float:
    """A third of the claim, within bounds that hold if this machine's clock is off."""
    left = datetime.fromisoformat(expires_at.replace("Z", "+00:00")).timestamp() - time.time()
    return min(max(left / 3, 0.25), 5.0)


def failure_of(error: BaseException) -> dict[str, str]:
    try:
        if isinstance(error, StepFailure):
            return {"message": str(error)[:LONGEST_MESSAGE], **error.hints}
        return {"message": f"{type(error).__name__}: {error}"[:LONGEST_MESSAGE]}
    except Exception:  # An exception's own __str__ may raise.
        return {"message": type(error).__name__}


class Claim:
    """A task that this worker holds, from its first heartbeat to its answer."""

    def __init__(self, connection: Connection, fields: dict[str, Any]) -> None:
        self._connection = connection
        self._interval = heartbeat_interval(fields["expiresAt"])
        self._task = read_task(fields["context"], fields["token"])
        self._answered = Event()

    def carry_out(self, step: Step) -> None:
        Thread(target=self._send_heartbeats, daemon=True).start()
        try:
            self._answer(step)
        except ReweaveError as error:
            if error.code not in ("CONFLICT", "NOT_FOUND"):
                raise
            log.warning("The answer to %r was not taken. %s", self._task, error)
        finally:
            self._answered.set()

    def _answer(self, step: Step) -> None:
        try:
            result = step(self._task)
            if inspect.iscoroutine(result):
                result = asyncio.run(result)
            output, scores = (result.output, dict(result.scores)) if isinstance(result, Scored) else (result, None)
        except BaseException as error:  # sys.exit() in a step, too, must be answered.
            return self._send(FAIL, failure=failure_of(error))
        try:
            self._send(COMPLETE, output=output, scores=scores)
        except ReweaveError as error:
            if error.code not in ("BAD_USER_INPUT", "LIMIT_EXCEEDED"):
                raise
            self._send(FAIL, failure={"message": f"The step's output was refused. {error}"})

    def _send(self, mutation: str, **variables: object) -> None:
        """Until the server has it: the work is done, and an answer that arrives twice counts once."""
        while True:
            try:
                self._connection.request(mutation, {"token": self._task.token, **variables})
                return
            except ReweaveError as error:
                # A fault of the server may never pass, so it is outwaited only while the answer is wanted.
                may_pass = error.code == "INTERNAL_SERVER_ERROR" and not self._task.cancelled.is_set()
                if error.code != "UNAVAILABLE" and not may_pass:
                    raise
                log.warning("%s Trying again.", error)
                time.sleep(RETRY_S)

    def _send_heartbeats(self) -> None:
        while not self._answered.wait(self._interval):
            try:
                if not self._connection.request(HEARTBEAT, {"token": self._task.token})["heartbeatTask"]:
                    break
            except ReweaveError as error:
                if error.code in ("UNAUTHENTICATED", "FORBIDDEN"):
                    break
        if not self._answered.is_set():
            self._task.cancelled.set()
