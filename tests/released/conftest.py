import shutil

import pytest

from headwater import SAMPLES
from tests.released.examples import load_examples, run_page

collect_ignore = ["generate.py"]  # It imports internal names of commit f337887, and runs only against that commit.


@pytest.fixture(scope="module")
def town_directory(tmp_path_factory):
    """Change to a copy of the town sample, whose files the examples open by relative path."""
    working_directory = shutil.copytree(SAMPLES / "town", tmp_path_factory.mktemp("examples") / "town")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(working_directory)
        yield working_directory


@pytest.fixture(scope="module")
def api_page(town_directory):
    """The namespace that the API page's examples define, and their outputs. The other pages continue from it."""
    namespace = {}
    outputs = run_page(load_examples()["api"], namespace)
    return namespace, outputs
