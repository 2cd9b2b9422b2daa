"""A client and a worker for a Reweave server."""

from .client import Client
from .errors import ReweaveError
from .records import Escalation, Run, RunStatus
from .task import Scored, StepFailure, Task
from .worker import Worker

__all__ = ["Client", "Escalation", "ReweaveError", "Run", "RunStatus", "Scored", "StepFailure", "Task", "Worker"]
