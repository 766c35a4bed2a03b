import pytest

from engine.errors import Stopped
from engine.parallel import map_with_progress
from engine.progress import report_progress


def test_map_with_progress_preserves_task_order():
    assert map_with_progress(lambda task, progress: -task, range(9), 3, None) == [-task for task in range(9)]


def test_map_with_progress_cancels_running_and_pending_tasks():
    started_tasks = []
    reported_fractions = []

    def run_forever(task, progress):
        started_tasks.append(task)
        while True:
            report_progress(progress, 0.5)

    def cancel_once_started(fraction):
        if fraction > 0:
            reported_fractions.append(fraction)
        return fraction == 0

    with pytest.raises(Stopped):
        map_with_progress(run_forever, range(5), 1, cancel_once_started)
    assert reported_fractions == [0.1]
    assert started_tasks == [0]
