import threading

from streamlit.testing.v1 import AppTest

from sample_data.catalog import DEFAULT_SAMPLE
from ui.state.dataset import load_sample_dataset
from ui.state.jobs import JobHandle
from ui.state.workspace import Workspace


def render_job_page():
    import streamlit as st

    from ui.components.errors import handle_user_errors

    workspace = st.session_state.workspace
    with handle_user_errors(workspace):
        st.text(workspace.compute("Working", st.session_state.inputs, st.session_state.function))


def create_job_app(function):
    app = AppTest.from_function(render_job_page, default_timeout=60)
    app.session_state.workspace = Workspace(load_sample_dataset(DEFAULT_SAMPLE))
    app.session_state.function = function
    app.session_state.inputs = "first"
    return app


def test_job_runs_once_until_inputs_change():
    call_numbers = iter(range(1, 10))
    app = create_job_app(lambda progress: next(call_numbers))
    assert [app.run().text[0].value for _ in range(2)] == ["1", "1"]
    app.session_state.inputs = "second"
    assert [app.run().text[0].value for _ in range(2)] == ["2", "2"]


def test_stopped_job_is_cancelled_and_runs_again_only_on_restart():
    calls = []
    was_cancelled = threading.Event()

    def stop_first_call(progress):
        calls.append(progress)
        if len(calls) == 1:
            (handle,) = progress.__self__.handles
            handle.stop()
            if progress(0.5) is False:
                was_cancelled.set()
        return len(calls)

    app = create_job_app(stop_first_call)
    for _ in range(2):
        assert not app.run().text
        assert [button.key for button in app.button] == ["restart Working"]
    assert was_cancelled.wait(60)
    assert app.button(key="restart Working").click().run().text[0].value == "2"
    assert app.session_state.workspace.compute("Working", "first", stop_first_call) == 2


def test_shared_job_continues_when_one_handle_stops():
    release = threading.Event()
    calls = []

    def report_after_release(progress):
        calls.append(1)
        release.wait()
        return progress(1)

    first, second = (JobHandle("Sharing", "same", report_after_release, shared=True) for _ in range(2))
    first.stop()
    release.set()
    assert second.get_result() is True
    assert JobHandle("Sharing", "same", report_after_release, shared=True).job is second.job
    assert len(calls) == 1
    assert JobHandle("Sharing", "same", report_after_release).job is not second.job


def test_shared_job_is_evicted_only_without_handles():
    def start_job(inputs):
        return JobHandle("Evicting", inputs, lambda progress: object(), shared=True)

    held_handle = start_job("held")
    released_result = start_job("released").get_result()
    for index in range(300):
        start_job(index).get_result()
    assert start_job("held").get_result() is held_handle.get_result()
    assert start_job("released").get_result() is not released_result
