import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread, current_thread, main_thread
from typing import TypeVar

from .claim import RETRY_S, Claim, Step, log
from .connection import Connection
from .errors import ReweaveError

CLAIM = """mutation($queue: String!, $waitMs: Int) {
    claimTasks(queue: $queue, waitMs: $waitMs) { token context expiresAt }
}"""

# Short, because a stop waits for it: to hang up could drop a task that has just been claimed.
POLL_MS = 2000

StepT = TypeVar("StepT", bound=Step)


class Worker:
    """Does the steps of `worker:` nodes. `url` and `token` default to REWEAVE_URL and REWEAVE_TOKEN."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self._connection = Connection(url, token)
        self._steps: dict[str, tuple[Step, int]] = {}
        self._stopping = Event()
        self._errors: list[Exception] = []

    def step(self, queue: str, *, concurrency: int = 1) -> Callable[[StepT], StepT]:
        """Makes a function, plain or async, do the tasks of a queue, each in one of `concurrency` threads."""
        if not isinstance(queue, str):
            raise TypeError('Name the queue, as in @worker.step("words").')
        if concurrency < 1:
            raise ValueError("concurrency must be at least 1.")

        def register(step: StepT) -> StepT:
            if queue in self._steps:
                raise ValueError(f'The queue "{queue}" already has a step.')
            self._steps[queue] = (step, concurrency)
            return step

        return register

    def run(self) -> None:
        """Works until `stop`, Ctrl-C or SIGTERM, and outlasts a server that is down. A refused token raises."""
        if not self._steps:
            raise ValueError('This worker has no step. Add one with @worker.step("queue").')
        threads = [
            Thread(target=self._serve, args=(queue, step), daemon=True)
            for queue, (step, concurrency) in self._steps.items()
            for _ in range(concurrency)
        ]
        with self._stop_on_signal():
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        if self._errors:
            raise self._errors[0]

    def stop(self) -> None:
        """Takes no more tasks. `run` returns once those in hand are answered."""
        self._stopping.set()

    def _serve(self, queue: str, step: Step) -> None:
        while not self._stopping.is_set():
            try:
                for fields in self._connection.request(CLAIM, {"queue": queue, "waitMs": POLL_MS})["claimTasks"]:
                    Claim(self._connection, fields).carry_out(step)
            except Exception as error:
                if isinstance(error, ReweaveError) and error.code in ("UNAVAILABLE", "INTERNAL_SERVER_ERROR"):
                    log.warning("%s Trying again.", error)
                    self._stopping.wait(RETRY_S)
                else:
                    self._errors.append(error)
                    self.stop()

    @contextmanager
    def _stop_on_signal(self) -> Iterator[None]:
        """The first signal stops cleanly, and a second has its usual effect."""
        numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
        earlier = {number: signal.getsignal(number) for number in numbers}

        def restore() -> None:
            for number, handler in earlier.items():
                signal.signal(number, handler)

        def on_signal(*_: object) -> None:
            restore()
            self.stop()

        for number in numbers:
            signal.signal(number, on_signal)
        try:
            yield
        finally:
            restore()
