import subprocess
import sys

from streamlit.testing.v1 import AppTest

from tests.support.paths import REPOSITORY_ROOT


def get_component_protos(app):
    return [element.proto for element in app.get("bidi_component")]


def test_new_scene_does_not_resend_graph():
    for _ in range(2):  # the second app finds the components already registered in this process
        app = AppTest.from_file(REPOSITORY_ROOT / "tests" / "browser" / "player_app.py", default_timeout=60).run()
        graph, scene, _ = get_component_protos(app)
        app.checkbox("longer_cascade").check().run()
        new_graph, new_scene, _ = get_component_protos(app)
        assert not app.exception
        assert new_graph == graph
        assert new_scene != scene
        assert new_scene.ByteSize() < 5_000


def test_import_loads_no_slow_library():
    code = "import sys, ui.components.graph_view; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY_ROOT, text=True).split()
    assert {"numba", "gensim", "pyvis", "networkx", "sklearn"} & set(modules) == set()
