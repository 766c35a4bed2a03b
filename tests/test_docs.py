"""The Python examples in the docs run, and relative links resolve."""

import re
import shutil

import pytest

from headwater import SAMPLES
from tests.support.paths import REPOSITORY_ROOT

API_PAGE = REPOSITORY_ROOT / "docs/api.md"
PAGES = [REPOSITORY_ROOT / "README.md", *sorted(API_PAGE.parent.glob("*.md"))]


def extract_examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def run_examples(page, namespace):
    for example in extract_examples(page):
        exec(example, namespace)
    return namespace


@pytest.fixture(scope="module")
def api_namespace(tmp_path_factory):
    """The names that the API page defines. The working directory is a copy of the town sample."""
    directory = shutil.copytree(SAMPLES / "town", tmp_path_factory.mktemp("docs") / "town")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        yield run_examples(API_PAGE, {})


def test_api_page_examples_run(api_namespace):
    assert api_namespace["estimate"].probability.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != API_PAGE and extract_examples(page)], ids=lambda page: page.name
)
def test_page_examples_run_after_api_page(page, api_namespace):
    run_examples(page, dict(api_namespace))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    targets = re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
