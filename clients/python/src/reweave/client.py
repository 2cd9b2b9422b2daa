import json
import math
import time
from collections.abc import Collection, Mapping
from typing import Any

from .connection import Connection
from .errors import ReweaveError
from .records import ESCALATION_FIELDS, RUN_FIELDS, Action, Run, RunStatus, read_run

ENDED: tuple[RunStatus, ...] = ("COMPLETED", "FAILED", "CANCELLED")
FIRST_PAUSE_S = 0.05
LONGEST_PAUSE_S = 2.0
LARGEST_PAGE = 1000
NO_OUTPUT: Any = object()


def given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


class Client:
    """Starts and steers runs. `url` and `token` default to REWEAVE_URL and REWEAVE_TOKEN.

    Whatever is refused raises ReweaveError. Nothing that changes a run is sent twice by itself: after `UNAVAILABLE`,
    repeat `start` or `send` with the same `idempotency_key`.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._connection = Connection(url, token)

    def graphql(self, query: str, variables: Mapping[str, object] | None = None) -> dict[str, Any]:
        """Any other query or mutation of the API."""
        return self._connection.request(query, variables or {})

    def start(self, workflow: str, input: object = None, *, idempotency_key: str | None = None) -> str:
        """Gives the run's id once it is stored."""
        request = given(workflow=workflow, input=input, idempotencyKey=idempotency_key)
        data = self.graphql("mutation($input: StartRunInput!) { startRun(input: $input) { id } }", {"input": request})
        return str(data["startRun"]["id"])

    def get(self, run_id: str) -> Run:
        try:
            return read_run(self._read(run_id, f"{RUN_FIELDS} escalations {{ {ESCALATION_FIELDS} }}"))
        except ReweaveError as error:
            if error.code != "LIMIT_EXCEEDED":
                raise
        return read_run({**self._read(run_id, RUN_FIELDS), "escalations": self._read_escalations(run_id)})

    def wait(self, run_id: str, *, until: Collection[RunStatus] | None = None, timeout: float | None = None) -> Run:
        """Gives the run once it has ended or needs a person, or with `until`, once it has ended or has such a status.

        It outlasts a restart of the server. After `timeout` seconds it raises TimeoutError, and the run goes on.
        """
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        pause, was_reached = FIRST_PAUSE_S, False
        while True:
            try:
                now, was_reached = self._read(run_id, "status atRest"), True
                status = now["status"]
                # A run is also PAUSED while a step outwaits a service, and then needs nobody.
                is_done = status == "PAUSED" and now["atRest"] if until is None else status in until
                if status in ENDED or is_done:
                    run = self.get(run_id)
                    if run.status == status:
                        return run
            except ReweaveError as error:
                # A server that has never answered is more likely a wrong address.
                if error.code != "UNAVAILABLE" or not was_reached:
                    raise
            left = deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError(f"Run {run_id} was last seen {status}, after {timeout} s.")
            time.sleep(min(pause, left))
            pause = min(pause * 1.5, LONGEST_PAUSE_S)

    def send(
        self, name: str, *, key: str | int | None = None, data: object = None, idempotency_key: str | None = None
    ) -> bool:
        """Sends an event to the runs that wait for it. False if it repeats an earlier one."""
        event = given(name=name, key=None if key is None else str(key), data=data, idempotencyKey=idempotency_key)
        query = "mutation($input: SendEventInput!) { sendEvent(input: $input) }"
        return bool(self.graphql(query, {"input": event})["sendEvent"])

    def decide(
        self,
        escalation_id: str,
        action: Action,
        *,
        output: object = NO_OUTPUT,
        edits: Mapping[str, object] | None = None,
        patch: object = None,
        budget: Mapping[str, object] | None = None,
        note: str | None = None,
        remember: bool = False,
    ) -> None:
        """The first decision wins, and a later one raises `CONFLICT`. `edits` are an approver's values for `with`."""
        decision = given(id=escalation_id, action=action, patch=patch, budget=budget, note=note, remember=remember)
        if edits is not None:
            decision["with"] = dict(edits)
        if output is not NO_OUTPUT:
            decision["output"] = output
        query = "mutation($input: ResolveEscalationInput!) { resolveEscalation(input: $input) { id } }"
        self.graphql(query, {"input": decision})

    def cancel(self, run_id: str, *, reason: str | None = None) -> None:
        """Stops the run, and undoes its side effects."""
        query = "mutation($id: ID!, $reason: String) { cancelRun(id: $id, reason: $reason) { id } }"
        self.graphql(query, {"id": run_id, "reason": reason})

    def _read_escalations(self, run_id: str) -> list[dict[str, Any]]:
        """In pages, which are halved until the server can give them."""
        escalations: list[dict[str, Any]] = []
        first = LARGEST_PAGE
        while True:
            after = json.dumps(escalations[-1]["id"] if escalations else None)
            fields = f"page: escalations(first: {first}, after: {after}) {{ {ESCALATION_FIELDS} }}"
            try:
                page = self._read(run_id, fields)["page"]
            except ReweaveError as error:
                if error.code != "LIMIT_EXCEEDED" or first == 1:
                    raise
                first //= 2
                continue
            escalations += page
            if len(page) < first:
                return escalations

    def _read(self, run_id: str, fields: str) -> dict[str, Any]:
        run = self.graphql(f"query($id: ID!) {{ run(id: $id) {{ {fields} }} }}", {"id": run_id})["run"]
        if run is None:
            raise ReweaveError("NOT_FOUND", f"There is no run {run_id}. Check its id and the token's tenant.")
        return dict(run)
