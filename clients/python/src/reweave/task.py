from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Event
from typing import Any


@dataclass(frozen=True)
class Task:
    """One attempt at a step. Its values may hold secrets, so they stay out of its repr."""

    run_id: str
    node_id: str
    attempt: int
    idempotency_key: str
    """The same for every try of the same work. Pass it on to whatever has a side effect."""
    input: Any = field(repr=False)
    needs: dict[str, Any] = field(repr=False)
    args: dict[str, Any] = field(repr=False)
    """The node's `with`."""
    feedback: str | None = field(repr=False)
    """Why the last output was rejected."""
    context: dict[str, Any] = field(repr=False)
    """The whole context, with `item`, `output`, `parts` and the rest."""
    token: str = field(repr=False)
    """For the header `Reweave-Task`, with which a step downloads its run's files and uploads its own."""
    cancelled: Event = field(default_factory=Event, repr=False)
    """Set once the answer is no longer wanted. A long step should look at it, and return."""


def read_task(context: dict[str, Any], token: str) -> Task:
    return Task(
        run_id=context["runId"],
        node_id=context["nodeId"],
        attempt=context["attempt"],
        idempotency_key=context["idempotencyKey"],
        input=context["input"],
        needs=context["needs"],
        args=context["with"],
        feedback=context["feedback"],
        context=context,
        token=token,
    )


@dataclass(frozen=True)
class Scored:
    """An output with named scores from 0 to 1, for the node's `minScores`."""

    output: object
    scores: Mapping[str, float]


class StepFailure(Exception):
    """A failure with hints for its repair: its `kind`, a node it is `blocked_on` or would `blame`, and a `topic`."""

    def __init__(
        self,
        message: str,
        *,
        kind: str | None = None,
        blocked_on: str | None = None,
        blame: str | None = None,
        topic: str | None = None,
    ) -> None:
        super().__init__(message)
        hints = {"kind": kind, "blockedOn": blocked_on, "blame": blame, "topic": topic}
        # The server reads only texts, and another value may keep the failure from being sent at all.
        self.hints = {name: hint for name, hint in hints.items() if isinstance(hint, str)}
