from dataclasses import dataclass
from typing import Any, Literal

RunStatus = Literal["EXECUTING", "VERIFYING", "WAITING", "PAUSED", "COMPENSATING", "COMPLETED", "FAILED", "CANCELLED"]
Action = Literal["APPROVE", "REJECT", "RETRY", "SKIP", "PROVIDE_OUTPUT", "APPLY_PATCH", "RAISE_BUDGET", "ABORT"]

RUN_FIELDS = "id workflow title status output failureReason degraded costUsd costKnown"
ESCALATION_FIELDS = "id runId nodeId kind status summary actions pendingAction"


@dataclass(frozen=True)
class Escalation:
    """Something that waits for a person."""

    id: str
    run_id: str
    node_id: str | None
    kind: str
    summary: str
    actions: list[Action]
    pending_action: Any


@dataclass(frozen=True)
class Run:
    id: str
    workflow: str
    title: str | None
    status: RunStatus
    output: Any
    failure_reason: str | None
    degraded: bool
    cost_usd: float
    cost_known: bool
    escalations: list[Escalation]
    """Those that are open."""


def read_escalation(fields: dict[str, Any]) -> Escalation:
    return Escalation(
        id=fields["id"],
        run_id=fields["runId"],
        node_id=fields["nodeId"],
        kind=fields["kind"],
        summary=fields["summary"],
        actions=fields["actions"],
        pending_action=fields["pendingAction"],
    )


def read_run(fields: dict[str, Any]) -> Run:
    return Run(
        id=fields["id"],
        workflow=fields["workflow"],
        title=fields["title"],
        status=fields["status"],
        output=fields["output"],
        failure_reason=fields["failureReason"],
        degraded=fields["degraded"],
        cost_usd=fields["costUsd"],
        cost_known=fields["costKnown"],
        escalations=[read_escalation(each) for each in fields["escalations"] if each["status"] == "OPEN"],
    )
