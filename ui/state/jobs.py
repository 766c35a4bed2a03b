"""Background jobs that report their progress, can be cancelled, and can be shared between visitors."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from weakref import WeakSet

from engine.errors import Stopped

_MAX_RECENT_JOBS = 100
_POLL_SECONDS = 0.2


class Job[Result]:
    """A computation on its own thread, so that it survives a rerun of the page.

    It is cancelled at its next progress report once no `JobHandle` refers to it.
    """

    def __init__(self, label: str, inputs: object) -> None:
        self.label = label
        self.inputs = inputs
        self.progress = 0.0
        self.is_cancelled = False
        self.future: Future[Result] = Future()
        self.handles: WeakSet[JobHandle[Result]] = WeakSet()

    def start(self, function: Callable[..., Result]) -> None:
        threading.Thread(target=self._execute, args=(function,), daemon=True).start()

    def _execute(self, function: Callable[..., Result]) -> None:
        try:
            self.future.set_result(function(progress=self._report_progress))
        except Exception as error:
            self.is_cancelled = True  # no later visitor joins a failed job
            # The traceback would keep every array of the cancelled call alive.
            self.future.set_exception(error.with_traceback(None) if isinstance(error, Stopped) else error)

    def _report_progress(self, fraction: float) -> bool:
        with _lock:
            self.progress = min(fraction, 1.0)
            self.is_cancelled = self.is_cancelled or not self.handles
        return not self.is_cancelled


_lock = threading.Lock()
# Strong references to the shared jobs that were requested last, in LRU order.
_recent_jobs: deque[Job[Any]] = deque(maxlen=_MAX_RECENT_JOBS)
# Includes evicted jobs that a workspace still holds, so that many small jobs do not cause a common one to run again.
_shared_jobs: WeakSet[Job[Any]] = WeakSet()


def _find_shared_job(label: str, inputs: object) -> Job[Any] | None:
    matches = (job for job in _shared_jobs if not job.is_cancelled and (job.label, job.inputs) == (label, inputs))
    return next(matches, None)


class JobHandle[Result]:
    """One visitor's reference to a job, which it starts.

    `function` takes `progress=`. If `shared` is true, handles with an equal `label` and equal `inputs` share one job.
    """

    def __init__(self, label: str, inputs: object, function: Callable[..., Result], shared: bool = False) -> None:
        self.is_stopped = False
        with _lock:
            existing_job = _find_shared_job(label, inputs) if shared else None
            self.job: Job[Result] = existing_job or Job(label, inputs)
            self.job.handles.add(self)
            if self.job in _recent_jobs:
                _recent_jobs.remove(self.job)
            if shared:
                _shared_jobs.add(self.job)
                _recent_jobs.append(self.job)
        if existing_job is None:
            self.job.start(function)

    @property
    def is_finished(self) -> bool:
        return self.job.future.done() and not self.is_stopped

    @property
    def has_result(self) -> bool:
        return self.is_finished and self.job.future.exception() is None

    def stop(self) -> None:
        """Release the job. It continues if another handle refers to it."""
        self.is_stopped = True
        self.job.handles.discard(self)

    def wait(self, timeout: float = _POLL_SECONDS) -> bool:
        """Wait up to `timeout` seconds, and return whether the job is finished or this handle is stopped."""
        return self.is_stopped or bool(wait([self.job.future], timeout).done)

    def get_result(self) -> Result:
        """Block until the job ends and return its result. Raise its exception, or `Stopped` after `stop`."""
        if (monitor := _job_monitor.get()) is not None:
            monitor(self)
        while not self.wait():
            pass
        if self.is_stopped:
            raise Stopped(self.job.label)
        return self.job.future.result()


type JobMonitor = Callable[[JobHandle[Any]], None]

_job_monitor: ContextVar[JobMonitor | None] = ContextVar("job_monitor", default=None)


@contextmanager
def monitor_jobs(monitor: JobMonitor) -> Iterator[None]:
    """Within this context, call `monitor` with each handle whose result is requested, for example to show progress."""
    token = _job_monitor.set(monitor)
    try:
        yield
    finally:
        _job_monitor.reset(token)
