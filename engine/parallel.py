"""Parallel execution of tasks, with progress reporting."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack
from threading import Event

from engine.parameters import validate_integer
from engine.progress import Progress, report_progress

_POLL_INTERVAL_SECONDS = 0.2


def get_thread_count(workers: int | None) -> int:
    """Validate `workers`, and return it. None means one thread per core."""
    return (os.cpu_count() or 1) if workers is None else validate_integer("workers", workers, low=1)


def map_parallel[Task, Result](
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    workers: int | None,
    progress: Progress = None,
    *,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """Yield `function(task)` for each of `tasks`, in order. `progress` is called on the caller's thread.

    With an `executor`, which may run on other machines, `function` and `tasks` must be picklable.
    """
    thread_count = min(get_thread_count(workers), len(tasks))
    with ExitStack() as stack:
        results: Iterator[Result] = map(function, tasks)
        if executor is not None:
            futures = [executor.submit(function, task) for task in tasks]
            stack.callback(lambda: [future.cancel() for future in futures])
            results = (future.result() for future in futures)
        elif thread_count > 1:
            pool = ThreadPoolExecutor(thread_count)
            stack.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(function, tasks)
        for completed_count, result in enumerate(results, start=1):
            report_progress(progress, completed_count / len(tasks))
            yield result


def map_with_progress[Task, Result](
    function: Callable[[Task, Progress], Result], tasks: Sequence[Task], workers: int | None, progress: Progress
) -> list[Result]:
    """Return `function(task, task_progress)` for each of `tasks`, computed on threads.

    `progress` receives the mean of the tasks' fractions, on the caller's thread. Unlike in `map_parallel`, a
    cancellation also reaches the running tasks, through their callbacks.
    """
    fractions = [0.0] * len(tasks)
    cancel_event = Event()

    def run_task(index: int) -> Result:
        def record_fraction(fraction: float) -> bool:
            fractions[index] = max(fraction, fractions[index])
            return not cancel_event.is_set()

        result = function(tasks[index], record_fraction)
        fractions[index] = 1
        return result

    pool = ThreadPoolExecutor(get_thread_count(workers))
    results = []
    try:
        for future in [pool.submit(run_task, index) for index in range(len(tasks))]:
            is_done = False
            while not is_done:
                is_done = bool(wait([future], _POLL_INTERVAL_SECONDS).done)
                report_progress(progress, sum(fractions) / len(tasks))
            results.append(future.result())
    finally:
        # Pending tasks are canceled first, so that none starts when a running task returns.
        pool.shutdown(wait=False, cancel_futures=True)
        cancel_event.set()
        pool.shutdown()
    return results
