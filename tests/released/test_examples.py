"""Each Python example in the docs of commit f337887 runs, and gives the outputs that it gave then."""

from importlib.util import find_spec

import pytest

from tests.released.cases import FROZEN_DIRECTORY, LDA_TOLERANCE, OPTIMIZER_TOLERANCE
from tests.released.examples import LDA_EXAMPLES, load_examples, run_page
from tests.released.serialization import find_differences, read_json

PAGES = load_examples()
EXPECTED_OUTPUTS = read_json(FROZEN_DIRECTORY / "example_outputs.json")
EXCLUDED_OUTPUTS = {
    # Positions differ between CPUs. test_outputs.py checks the layout.
    "api-1": ("positions",),
    # At f337887 a backtest's methods shared one random stream, so each method's figures depended on the others.
    "source-3": ("result.skilful", "result.held_out", "engine.locate(net, run.infected, doubt=result.doubt)"),
}


def find_example_differences(outputs):
    differences = []
    for name, actual in outputs.items():
        if name in LDA_EXAMPLES and not find_spec("gensim"):
            continue
        excluded = EXCLUDED_OUTPUTS.get(name, ())
        expected = {source: value for source, value in EXPECTED_OUTPUTS[name].items() if source not in excluded}
        tolerance = LDA_TOLERANCE if name in LDA_EXAMPLES else OPTIMIZER_TOLERANCE
        differences += find_differences(actual, expected, tolerance, name)
    return "\n".join(differences)


def test_api_page_outputs_are_unchanged(api_page):
    _, outputs = api_page
    differences = find_example_differences(outputs)
    assert not differences, differences


@pytest.mark.parametrize("page", [page for page in PAGES if page != "api"])
def test_page_outputs_are_unchanged(page, api_page):
    namespace, _ = api_page
    examples = {
        name: code for name, code in PAGES[page].items() if "from distributed" not in code or find_spec("distributed")
    }
    differences = find_example_differences(run_page(examples, dict(namespace)))
    assert not differences, differences
